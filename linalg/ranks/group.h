/* The ranks that share a solver. They are halved again and again: the group of depth 0 is all of
 * them, and one of `size` ranks holds two of the next depth, the first with size / 2.
 *
 * A shared segment (linalg/factors.h) concerns the group of its depth. Each of that group's ranks
 * has it, in the same order among their shared segments, with the same depth, owner (a rank within
 * the group) and pivots' ids. Only the owner has its blocks. Deeper segments come first. */
#ifndef RANKS_GROUP_H
#define RANKS_GROUP_H

#include <mpi.h>
#include <stddef.h>

#include "base/status.h"

/* With a size of 1 there is no communicator, and nothing here calls MPI. */
typedef struct lu_group {
    MPI_Comm comm;
    int rank, size;
} lu_group;

/* This rank's group at each depth, down to itself. */
typedef struct lu_ranks {
    int depths;
    lu_group at[33];
} lu_ranks;

lu_ranks ranks_alone(void);

/* These two, and all below, are collective. */
lu_ranks ranks_join(MPI_Comm comm);
void ranks_leave(lu_ranks *ranks);

/* Gives every rank the status and message of the lowest rank that failed, if any did. */
pileus_status group_first_failure(const lu_group *group, pileus_status status, pileus_error *error);

/* The same, in a form that shows a static analyser that a rank's own failure never turns to OK. */
static inline pileus_status group_agree(const lu_group *group, pileus_status status,
                                        pileus_error *error) {
    const pileus_status first = group_first_failure(group, status, error);
    return first != PILEUS_OK ? first : status;
}

double group_max(const lu_group *group, double value);

/* The rest take any count, even past MPI's 2^31. */
enum { EVERY_RANK = -1 };

/* In place, for `root` or EVERY_RANK. */
void group_sum(const lu_group *group, double *values, size_t count, int root);
void group_broadcast(const lu_group *group, void *data, size_t bytes, int root);

typedef struct group_message {
    void *data;
    size_t bytes;
    int rank;
} group_message;

/* Not collective: the two other ranks make the matching calls. Either message may be empty. */
void group_swap(const lu_group *group, group_message sent, group_message received);

#endif
