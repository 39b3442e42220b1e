#include "src/cli/process/session.h"

#include <limits.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "src/cli/process/console.h"

static char session_folder[PATH_MAX];
static bool has_session_folder;

bool team_has_launcher(void) {
    static const char *const SIGNS[] = {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_SIZE"};
    for (int s = 0; s < COUNT_OF(SIGNS); s++)
        if (getenv(SIGNS[s]))
            return true;
    return false;
}

static void start_mpi(void) {
    int provided = 0; /* which hardware_bind() checks */
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
}

/* All of a user's lone ranks share a folder of Open MPI's in TMPDIR. One that ends removes it, and
 * another that is just starting then aborts. So each starts with a TMPDIR of its own. */
static void start_mpi_alone(void) {
    const char *named = getenv("TMPDIR");
    char *usual = named ? strdup(named) : NULL;
    snprintf(session_folder, sizeof session_folder, "%s/pileus.XXXXXX",
             named && *named ? named : P_tmpdir);
    has_session_folder = (usual || !named) && mkdtemp(session_folder);
    if (has_session_folder)
        setenv("TMPDIR", session_folder, 1);
    start_mpi();
    if (usual)
        setenv("TMPDIR", usual, 1);
    else if (has_session_folder)
        unsetenv("TMPDIR");
    free(usual);
}

rank_team team_start(void) {
    /* Open MPI needs no daemon for a lone rank, and its ROMIO back end writes wrong values. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_io", "ompio", 1);
    /* HDF5's locks fail on many clusters' disks, and Pileus writes only under its own names. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    if (team_has_launcher())
        start_mpi();
    else
        start_mpi_alone();
    const rank_team team = team_open(MPI_COMM_WORLD, console_messenger());
    console_configure(team.rank == 0, false);
    return team;
}

void team_finish(rank_team *team) {
    team_close(team);
    nc_finalize(); /* HDF5 ends with MPI, and NetCDF would otherwise start it again at the exit */
    MPI_Finalize();
    if (has_session_folder)
        remove_scratch(session_folder);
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
