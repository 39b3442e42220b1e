#include "src/parallel/team.h"

#include <ftw.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

enum { OPEN_FOLDERS = 8 };

static char session_folder[PATH_MAX];
static bool has_session_folder;

static bool has_launcher(void) {
    static const char *const SIGNS[] = {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_SIZE"};
    for (int s = 0; s < COUNT_OF(SIGNS); s++)
        if (getenv(SIGNS[s]))
            return true;
    return false;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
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
    /* HDF5's locks fail on many a cluster's disks, and Pileus writes only under names of its own.
     */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
    if (has_launcher())
        start_mpi();
    else
        start_mpi_alone();
    rank_team team = {.all = MPI_COMM_WORLD};
    MPI_Comm_rank(team.all, &team.rank);
    MPI_Comm_size(team.all, &team.size);
    MPI_Comm_split_type(team.all, MPI_COMM_TYPE_SHARED, team.rank, MPI_INFO_NULL, &team.node);
    MPI_Comm_rank(team.node, &team.node_rank);
    MPI_Comm_size(team.node, &team.node_size);
    return team;
}

void team_finish(rank_team *team) {
    MPI_Comm_free(&team->node);
    MPI_Finalize();
    if (has_session_folder)
        nftw(session_folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

pileus_status team_first_failure(const rank_team *team, pileus_status status, pileus_error *error) {
    int first = status == PILEUS_OK ? team->size : team->rank, code = (int)status;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, team->all);
    if (first == team->size)
        return PILEUS_OK;
    MPI_Bcast(&code, 1, MPI_INT, first, team->all);
    MPI_Bcast(error->message, (int)sizeof error->message, MPI_CHAR, first, team->all);
    return (pileus_status)code;
}

double team_max(const rank_team *team, double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, team->all);
    return value;
}

double team_sum(const rank_team *team, double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, team->all);
    return value;
}

void team_gather(const rank_team *team, const void *own, void *all, size_t bytes) {
    MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, team->all);
}

pileus_status team_gather_lists(const rank_team *team, const void *own, int count,
                                size_t item_bytes, void **all, int *total, pileus_error *error) {
    int *counts = NULL;
    *total = (int)team_sum(team, count);
    *all = memory_allocate((size_t)*total, item_bytes, error);
    const pileus_status status = team_agree(
        team, *all ? ALLOCATE(counts, 2 * team->size, error) : PILEUS_ERROR_MEMORY, error);
    if (status == PILEUS_OK) {
        int *starts = counts + team->size;
        team_gather(team, &count, counts, sizeof count);
        for (int r = 1; r < team->size; r++)
            starts[r] = starts[r - 1] + counts[r - 1];
        MPI_Datatype item;
        MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item);
        MPI_Type_commit(&item);
        MPI_Allgatherv(own, count, item, *all, counts, starts, item, team->all);
        MPI_Type_free(&item);
    }
    free(counts);
    return status;
}
