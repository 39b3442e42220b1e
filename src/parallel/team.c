#include "src/parallel/team.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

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

void item_list_free(const item_list *list) {
    free(list->items);
}

pileus_status team_join_lists(const rank_team *team, list_receiver to, item_list own,
                              size_t item_bytes, item_list *all, pileus_error *error) {
    const int total = (int)team_sum(team, own.count);
    AUTO_FREE int *counts = NULL;
    all->count = to == TO_ALL_RANKS || team->rank == 0 ? total : 0;
    all->items = memory_allocate((size_t)all->count, item_bytes, error);
    TRY(team_agree(team, all->items ? ALLOCATE(counts, 2 * team->size, error) : PILEUS_ERROR_MEMORY,
                   error));
    int *starts = counts + team->size;
    team_gather(team, &own.count, counts, sizeof *counts);
    for (int r = 1; r < team->size; r++)
        starts[r] = starts[r - 1] + counts[r - 1];
    MPI_Datatype item;
    MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    if (to == TO_ALL_RANKS)
        MPI_Allgatherv(own.items, own.count, item, all->items, counts, starts, item, team->all);
    else
        MPI_Gatherv(own.items, own.count, item, all->items, counts, starts, item, 0, team->all);
    MPI_Type_free(&item);
    return PILEUS_OK;
}

pileus_status team_share_text(const rank_team *team, char *text, item_list *copy,
                              pileus_error *error) {
    const item_list own = {text, text ? (int)strnlen(text, INT_MAX - 1) + 1 : 0};
    return team_join_lists(team, TO_ALL_RANKS, own, 1, copy, error);
}
