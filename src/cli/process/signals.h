/* The signals that ask a run to write a checkpoint and stop. Any other command is ended by them,
 * and then removes its pending file. */
#ifndef PROCESS_SIGNALS_H
#define PROCESS_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* SIGTERM and SIGUSR1; and of SIGHUP, SIGPIPE, SIGUSR2 and SIGXCPU those that would kill the
 * process. So a run under nohup outlives its terminal. */
sigset_t stop_signals(void);

/* For those, any number of times; and for SIGINT once, so that a second Ctrl-C kills. Call it
 * before MPI starts. */
void stop_listen(void);
bool stop_is_asked(void *unused);

#endif
