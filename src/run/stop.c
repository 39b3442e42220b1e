#include "src/run/stop.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/common.h"

static atomic_bool is_asked; /* any thread may be the one that is told */

static void note_signal(int number) {
    (void)number;
    is_asked = true;
}

static bool would_kill(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

/* SIGPIPE comes when a terminal closes on `pileus run | tee`, at the next line that is printed. */
sigset_t stop_signals(void) {
    static const int UNLESS_IGNORED[] = {SIGHUP, SIGPIPE, SIGUSR2, SIGXCPU};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGUSR1);
    for (int s = 0; s < COUNT_OF(UNLESS_IGNORED); s++)
        if (would_kill(UNLESS_IGNORED[s]))
            sigaddset(&signals, UNLESS_IGNORED[s]);
    return signals;
}

void stop_listen(void) {
    setenv("UCX_DEBUG_SIGNO", "0", 0); /* or UCX, which MPI loads, takes SIGHUP for itself */
    const sigset_t signals = stop_signals();
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&signals, number) == 1)
            sigaction(number, &action, NULL);
    action.sa_flags |= (int)SA_RESETHAND;
    if (would_kill(SIGINT))
        sigaction(SIGINT, &action, NULL);
}

bool stop_is_asked(void) {
    return is_asked;
}
