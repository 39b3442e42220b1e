/* The signals that ask a run to write a checkpoint and stop. */
#ifndef RUN_STOP_H
#define RUN_STOP_H

#include <signal.h>
#include <stdbool.h>

#include "base/status.h"

/* What a command returns when it has stopped so, with the message to show. It is also the exit
 * status, EX_TEMPFAIL. */
#define RUN_STOPPED ((pileus_status)75)

/* SIGTERM and SIGUSR1; and of SIGHUP, SIGPIPE, SIGUSR2 and SIGXCPU those that would kill the
 * process. So a run under nohup outlives its terminal. */
sigset_t stop_signals(void);

/* For those, any number of times; and for SIGINT once, so that a second Ctrl-C kills. Call it
 * before MPI starts. */
void stop_listen(void);
bool stop_is_asked(void);

#endif
