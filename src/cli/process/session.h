/* Starts and ends MPI for the program. */
#ifndef PROCESS_SESSION_H
#define PROCESS_SESSION_H

#include "src/io/netcdf_output.h"

/* All the job's ranks, whose messages go to the console. */
rank_team team_start(void);
void team_finish(rank_team *team);

/* Removes the file, prints the error, and ends the job with status 1. */
_Noreturn void team_abandon(const netcdf_output *output, const pileus_error *error);

#endif
