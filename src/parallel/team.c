#include "src/parallel/team.h"

#include <stdlib.h>

#include "base/memory.h"

const rank_team TEAM_ALONE = {MPI_COMM_SELF, MPI_COMM_SELF, .size = 1, .node_size = 1};

rank_team team_open(MPI_Comm ranks, const messenger *messages) {
    rank_team team = {.messages = messages};
    MPI_Comm_dup(ranks, &team.all);
    MPI_Comm_rank(team.all, &team.rank);
    MPI_Comm_size(team.all, &team.size);
    MPI_Comm_split_type(team.all, MPI_COMM_TYPE_SHARED, team.rank, MPI_INFO_NULL, &team.node);
    MPI_Comm_rank(team.node, &team.node_rank);
    MPI_Comm_size(team.node, &team.node_size);
    return team;
}

void team_close(rank_team *team) {
    MPI_Comm_free(&team->node);
    MPI_Comm_free(&team->all);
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
