#include "src/cli/process/console.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/timer.h"

enum { BAR_WIDTH = 30 };

static void print_message(const pileus_message *message, void *unused);

static messenger console = {.listener = print_message, .speaks = true};
static bool is_quiet, bar_is_drawn;

static struct {
    double first; /* what was done before it started; infinite between two pieces of work */
    double started, shown;
} meter = {.first = INFINITY};

void console_configure(bool speaks, bool quiet) {
    console.speaks = speaks;
    is_quiet = quiet;
}

const messenger *console_messenger(void) {
    return &console;
}

static void erase_bar(void) {
    if (bar_is_drawn)
        fputs("\r\033[K", stderr);
    bar_is_drawn = false;
}

/* In one write, so that a launcher cannot mix it with another line. */
static void print_line(const char *prefix, const char *text) {
    erase_bar();
    fprintf(stderr, "%s%s\n", prefix, text);
}

void console_alert(const char *notice) {
    print_line("pileus: notice: ", notice);
}

void console_error(const char *message) {
    print_line("pileus: error: ", message);
}

/* A bar with the time left on a terminal, and a line now and then in a log. */
static void print_progress(const char *unit, double done, double total) {
    const double now = timer_now();
    if (done >= total) {
        erase_bar();
        meter.first = INFINITY;
    } else if (done <= meter.first) {
        meter.first = done;
        meter.started = meter.shown = now;
    }
    if (done <= meter.first || now - meter.shown < 0.2)
        return;
    const bool terminal = isatty(STDERR_FILENO);
    if (!terminal && now - meter.shown < 5.0)
        return;
    meter.shown = now;
    const double left = (now - meter.started) * (total - done) / (done - meter.first);
    if (terminal) {
        const int filled = (int)(BAR_WIDTH * done / total);
        fprintf(stderr, "\r[%.*s%*s] ", filled, "##############################",
                BAR_WIDTH - filled, "");
    }
    fprintf(stderr, "%s %.0f of %.0f, %.0f s left%s", unit, done, total, left,
            terminal ? "\033[K" : "\n");
    bar_is_drawn = terminal;
}

static void print_message(const pileus_message *message, void *unused) {
    static const char *const PREFIXES[] = {[PILEUS_MESSAGE_INFO] = "",
                                           [PILEUS_MESSAGE_NOTICE] = "pileus: notice: ",
                                           [PILEUS_MESSAGE_WARNING] = "pileus: warning: ",
                                           [PILEUS_MESSAGE_ALERT] = "pileus: notice: ",
                                           [PILEUS_MESSAGE_ERROR] = "pileus: error: "};
    (void)unused;
    if (is_quiet && message->kind < PILEUS_MESSAGE_WARNING)
        return;
    if (message->kind == PILEUS_MESSAGE_PROGRESS)
        print_progress(message->text, message->done, message->total);
    else
        print_line(PREFIXES[message->kind], message->text);
}
