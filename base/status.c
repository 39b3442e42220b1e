#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *pileus_version(void) {
    return PILEUS_VERSION;
}

void error_set(pileus_error *error, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_append(pileus_error *error, const char *format, ...) {
    if (!error)
        return;
    const size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}
