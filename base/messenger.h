/* Hands notices and progress to a listener. A messenger that is NULL, or has no listener, drops
 * them. pileus/message.h describes the kinds. */
#ifndef BASE_MESSENGER_H
#define BASE_MESSENGER_H

#include <stdbool.h>

#include "pileus/message.h"

typedef struct messenger {
    pileus_listener *listener;
    void *data;
    bool speaks; /* set on one rank; the others would repeat it, and pass on only alerts */
} messenger;

void tell(const messenger *messages, pileus_message message);
void tell_line(const messenger *messages, pileus_message_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define tell_info(messages, ...) tell_line(messages, PILEUS_MESSAGE_INFO, __VA_ARGS__)
#define tell_notice(messages, ...) tell_line(messages, PILEUS_MESSAGE_NOTICE, __VA_ARGS__)
#define tell_warning(messages, ...) tell_line(messages, PILEUS_MESSAGE_WARNING, __VA_ARGS__)

/* Call it once before the work begins too, so that a listener can work out the time left. */
static inline void tell_progress(const messenger *messages, const char *unit, double done,
                                 double total) {
    tell(messages, (pileus_message){PILEUS_MESSAGE_PROGRESS, unit, done, total});
}

#endif
