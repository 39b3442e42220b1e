/* The start and the end of MPI, for the program and for callers of the storm library. */
#include <limits.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "pileus/storm.h"
#include "src/cli/process/session.h"

static char session_folder[PATH_MAX];
static bool has_session_folder, has_started_mpi;

bool team_has_launcher(void) {
    static const char *const SIGNS[] = {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_SIZE"};
    for (int s = 0; s < COUNT_OF(SIGNS); s++)
        if (getenv(SIGNS[s]))
            return true;
    return false;
}

static void start_mpi(int thread_level) {
    int provided = 0; /* which hardware_bind() checks */
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    has_started_mpi = true;
}

/* All of a user's lone ranks share a folder of Open MPI's in TMPDIR. One that ends removes it, and
 * another that is just starting then aborts. So each starts with a TMPDIR of its own. */
static void start_mpi_alone(int thread_level) {
    const char *named = getenv("TMPDIR");
    char *usual = named ? strdup(named) : NULL;
    snprintf(session_folder, sizeof session_folder, "%s/pileus.XXXXXX",
             named && *named ? named : P_tmpdir);
    has_session_folder = (usual || !named) && mkdtemp(session_folder);
    if (has_session_folder)
        setenv("TMPDIR", session_folder, 1);
    start_mpi(thread_level);
    if (usual)
        setenv("TMPDIR", usual, 1);
    else if (has_session_folder)
        unsetenv("TMPDIR");
    free(usual);
}

void process_start_mpi(int thread_level) {
    /* HDF5's locks fail on many clusters' disks, and Pileus writes only under its own names. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    int is_running = 0;
    MPI_Initialized(&is_running);
    if (is_running)
        return;
    /* Open MPI needs no daemon for a lone rank, and its ROMIO back end writes wrong values. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_io", "ompio", 1);
    if (team_has_launcher())
        start_mpi(thread_level);
    else
        start_mpi_alone(thread_level);
}

/* The caller may have threads of its own, and may go on to use MPI itself. */
void pileus_mpi_start(void) {
    process_start_mpi(MPI_THREAD_MULTIPLE);
}

void pileus_mpi_finish(void) {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_started_mpi && !has_ended) {
        /* HDF5 ends with MPI, and NetCDF would otherwise start it again at the exit. */
        nc_finalize();
        MPI_Finalize();
    }
    if (has_session_folder)
        remove_scratch(session_folder);
    has_session_folder = false;
}
