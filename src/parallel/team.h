/* The MPI ranks of a job. Every function here is collective. */
#ifndef PARALLEL_TEAM_H
#define PARALLEL_TEAM_H

#include <mpi.h>

#include "base/messenger.h"
#include "base/status.h"

typedef struct rank_team {
    MPI_Comm all, node; /* `node` holds the ranks that share this one's memory */
    int rank, size;
    int node_rank, node_size;
    const messenger *messages;
} rank_team;

/* This rank by itself, with no messenger. */
extern const rank_team TEAM_ALONE;

/* On a duplicate of the communicator, so that no message of another team's can be mistaken. */
rank_team team_open(MPI_Comm ranks, const messenger *messages);
void team_close(rank_team *team);

/* Gives every rank the status and message of the lowest rank that failed, if any did. */
pileus_status team_first_failure(const rank_team *team, pileus_status status, pileus_error *error);

/* The same, in a form that shows a static analyser that a rank's own failure never turns to OK. */
static inline pileus_status team_agree(const rank_team *team, pileus_status status,
                                       pileus_error *error) {
    const pileus_status first = team_first_failure(team, status, error);
    return first != PILEUS_OK ? first : status;
}

double team_max(const rank_team *team, double value);
double team_sum(const rank_team *team, double value);

/* Puts each rank's `bytes` of plain data into `all`, in the order of the ranks. */
void team_gather(const rank_team *team, const void *own, void *all, size_t bytes);

/* The same for any number of items from each rank. Every rank frees *all. */
pileus_status team_gather_lists(const rank_team *team, const void *own, int count,
                                size_t item_bytes, void **all, int *total, pileus_error *error);

#endif
