/* Notices and progress, on standard error. Only one rank speaks. */
#ifndef IO_CONSOLE_H
#define IO_CONSOLE_H

#include <stdbool.h>

/* `quiet` silences progress and notices. */
void console_configure(bool speaks, bool quiet);

void console_notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Of a result that is in doubt, so even when quiet. */
void console_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These two speak on whichever rank calls them, and even when quiet. */
void console_alert(const char *notice);
void console_error(const char *message);

typedef struct progress_meter {
    const char *unit;
    double total;
    double started, shown;
    double first; /* what was done before it started */
} progress_meter;

/* A bar with the time left on a terminal, and a line now and then in a log. */
progress_meter progress_start(const char *unit, double total);
void progress_show(progress_meter *meter, double done);

/* A plain line of progress. */
void progress_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
