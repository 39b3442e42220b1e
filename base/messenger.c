#include "base/messenger.h"

#include <stdarg.h>
#include <stdio.h>

void tell(const messenger *messages, pileus_message message) {
    if (messages && messages->listener &&
        (messages->speaks || message.kind == PILEUS_MESSAGE_ALERT))
        messages->listener(&message, messages->data);
}

void tell_line(const messenger *messages, pileus_message_kind kind, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tell(messages, (pileus_message){.kind = kind, .text = text});
}
