#include "src/case/problems.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_PATH = 160, FRAME_BYTES = 64 };

static const char SEPARATOR[] = "\n  ";

/* The end of a long path says the most. */
static const char *shown_path(const problem_list *problems) {
    const size_t length = strlen(problems->path);
    return problems->path + (length > SHOWN_PATH ? length - SHOWN_PATH : 0);
}

void problem_add(problem_list *problems, int line, const char *format, ...) {
    char cause[512], place[32] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (char *c = cause; *c; c++) /* it may quote any bytes */
        *c = *c >= ' ' && *c <= '~' ? *c : '?';
    if (line != FROM_DEFAULT)
        snprintf(place, sizeof place, line > 0 ? "line %d: " : "--set: ", line);

    const size_t needed = FRAME_BYTES + strlen(shown_path(problems)) +
                          strlen(problems->lines.message) + strlen(place) + strlen(cause);
    if (problems->shown == problems->count++ && needed < sizeof problems->lines.message) {
        error_append(&problems->lines, "%s%s%s", problems->shown ? SEPARATOR : "", place, cause);
        problems->shown++;
    }
}

pileus_status problems_verdict(const problem_list *problems, pileus_error *error) {
    if (problems->count == 0)
        return PILEUS_OK;
    if (problems->count == 1)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s, %s", shown_path(problems),
                    problems->lines.message);
    error_set(error, "%s has %d problems:%s%s", shown_path(problems), problems->count, SEPARATOR,
              problems->lines.message);
    if (problems->shown < problems->count)
        error_append(error, "%sand %d more", SEPARATOR, problems->count - problems->shown);
    return PILEUS_ERROR_INPUT;
}
