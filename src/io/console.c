#include "src/io/console.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/timer.h"

enum { BAR_WIDTH = 30 };

static bool is_speaker = true, is_quiet, bar_is_drawn;

void console_configure(bool speaks, bool quiet) {
    is_speaker = speaks;
    is_quiet = quiet;
}

static void erase_bar(void) {
    if (bar_is_drawn)
        fputs("\r\033[K", stderr);
    bar_is_drawn = false;
}

/* In one write, so that a launcher cannot mix it with another line. */
static __attribute__((format(printf, 2, 0))) void print_line(const char *prefix, const char *format,
                                                             va_list arguments) {
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    erase_bar();
    fprintf(stderr, "%s%s\n", prefix, text);
}

void console_notice(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (is_speaker && !is_quiet)
        print_line("pileus: notice: ", format, arguments);
    va_end(arguments);
}

void console_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (is_speaker)
        print_line("pileus: warning: ", format, arguments);
    va_end(arguments);
}

void progress_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (is_speaker && !is_quiet)
        print_line("", format, arguments);
    va_end(arguments);
}

void console_alert(const char *notice) {
    erase_bar();
    fprintf(stderr, "pileus: notice: %s\n", notice);
}

void console_error(const char *message) {
    erase_bar();
    fprintf(stderr, "pileus: error: %s\n", message);
}

progress_meter progress_start(const char *unit, double total) {
    const double now = timer_now();
    return (progress_meter){unit, total, now, now, 0.0};
}

void progress_show(progress_meter *meter, double done) {
    const double now = timer_now();
    if (done >= meter->total)
        erase_bar();
    if (!is_speaker || is_quiet || done <= meter->first || done >= meter->total ||
        now - meter->shown < 0.2)
        return;
    const bool terminal = isatty(STDERR_FILENO);
    if (!terminal && now - meter->shown < 5.0)
        return;
    meter->shown = now;
    const double left = (now - meter->started) * (meter->total - done) / (done - meter->first);
    if (terminal) {
        const int filled = (int)(BAR_WIDTH * done / meter->total);
        fprintf(stderr, "\r[%.*s%*s] ", filled, "##############################",
                BAR_WIDTH - filled, "");
    }
    fprintf(stderr, "%s %.0f of %.0f, %.0f s left%s", meter->unit, done, meter->total, left,
            terminal ? "\033[K" : "\n");
    bar_is_drawn = terminal;
}
