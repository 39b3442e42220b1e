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

/* The same for a call that rank 0 makes alone. */
#define ON_FIRST_RANK(team, call, error)                                                           \
    team_agree(team, (team)->rank == 0 ? (call) : PILEUS_OK, error)

double team_max(const rank_team *team, double value);
double team_sum(const rank_team *team, double value);
#define team_any(team, condition) (team_max(team, (condition) != 0) > 0.0)

/* Puts each rank's `bytes` of plain data into `all`, in the order of the ranks. */
void team_gather(const rank_team *team, const void *own, void *all, size_t bytes);

/* Any number of items of plain data. */
typedef struct item_list {
    void *items;
    int count;
} item_list;

void item_list_free(const item_list *list);

/* Joins the ranks' lists in their order, on rank 0 or on every rank. The others get an empty list.
 * Every rank frees the items, whatever happens. */
typedef enum list_receiver { TO_FIRST_RANK, TO_ALL_RANKS } list_receiver;
pileus_status team_join_lists(const rank_team *team, list_receiver to, item_list own,
                              size_t item_bytes, item_list *all, pileus_error *error);

/* Gives every rank a copy of the text, which one rank at most has, with the zero that ends it. */
pileus_status team_share_text(const rank_team *team, char *text, item_list *copy,
                              pileus_error *error);

#endif
