/* The program's process: the start and the end of MPI, signals, and the GPU's watchdog. */
#ifndef PROCESS_SESSION_H
#define PROCESS_SESSION_H

#include <signal.h>

#include "src/io/netcdf_output.h"

/* mpi.c. The second is pileus_mpi_start() with that level of threads. */
bool team_has_launcher(void);
void process_start_mpi(int thread_level);

/* All the job's ranks, whose messages go to the console. */
rank_team team_start(void);
void team_finish(rank_team *team);

/* Removes the file, prints the error, and ends the job with status 1. */
_Noreturn void team_abandon(const netcdf_output *output, const pileus_error *error);

/* signals.c. These signals ask a run to write a checkpoint and stop. Any other command is ended by
 * them, and then removes its pending file.
 *
 * SIGTERM and SIGUSR1 always stop a run. SIGHUP, SIGPIPE, SIGUSR2 and SIGXCPU do unless they are
 * ignored, so a run under nohup outlives its terminal. */
sigset_t stop_signals(void);

/* Catches those signals, and also the first SIGINT, so that a second Ctrl-C kills the process. Call
 * it before MPI starts. */
void stop_listen(void);
bool stop_is_asked(void *unused);

/* watchdog.c. Waits for a GPU have their own deadline, but a driver that has seized up blocks any
 * call, and nothing can interrupt that. A thread then ends the process, so that its job does not
 * idle. Start it before the first call to the driver. It does nothing without the CUDA module. */
pileus_status watchdog_start(pileus_error *error);

#endif
