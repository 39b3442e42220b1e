/* The signals that ask a run to write a checkpoint and stop. Any other command is ended by them,
 * and then removes its pending file. */
#ifndef PROCESS_SIGNALS_H
#define PROCESS_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* SIGTERM and SIGUSR1 always stop a run. SIGHUP, SIGPIPE, SIGUSR2 and SIGXCPU do unless they are
 * ignored, so a run under nohup outlives its terminal. */
sigset_t stop_signals(void);

/* Catches those signals, and also the first SIGINT, so that a second Ctrl-C kills the process. Call
 * it before MPI starts. */
void stop_listen(void);
bool stop_is_asked(void *unused);

#endif
