#include "src/cli/process/session.h"

#include <unistd.h>

#include "pileus/storm.h"
#include "src/cli/process/console.h"

rank_team team_start(void) {
    process_start_mpi(MPI_THREAD_FUNNELED);
    const rank_team team = team_open(MPI_COMM_WORLD, console_messenger());
    console_configure(team.rank == 0, false);
    return team;
}

void team_finish(rank_team *team) {
    team_close(team);
    pileus_mpi_finish();
}

/* Several ranks may fail at once. The one that removes the file speaks, and the rest wait. */
void team_abandon(const netcdf_output *output, const pileus_error *error) {
    if (!pending_discard(&output->file) && output->team->size > 1)
        sleep(5);
    console_error(error->message);
    if (output->team->size > 1) {
        usleep(300000); /* Open MPI 5 drops the output that it has not passed on by the abort */
        MPI_Abort(output->team->all, 1);
    }
    _exit(1);
}
