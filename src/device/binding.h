/* Which rank of a node takes which GPU. GPUs are told apart by UUID, because under Slurm every rank
 * may see its own as device 0. */
#ifndef DEVICE_BINDING_H
#define DEVICE_BINDING_H

#include <stdbool.h>

enum { MOST_VISIBLE_GPUS = 64, NO_GPU = -1 };

typedef struct gpu_claim {
    char uuid[MOST_VISIBLE_GPUS][48]; /* in the order of the rank's own device numbers */
    int distance[MOST_VISIBLE_GPUS];  /* from the rank's cores, in any unit */
    int visible;                      /* 0 for a rank that wants none */
    bool insists;                     /* it would share a GPU rather than use its cores */
    int taken;                        /* the result: a device number of its own, or NO_GPU */
    bool visited;                     /* by the search */
} gpu_claim;

/* Gives GPUs of their own to as many ranks as can have one, first to those that insist. Any of
 * those that are left then share the GPUs with the fewest users. Then ranks trade places
 * while that brings the GPUs nearer to their cores. */
void binding_assign(gpu_claim *claims, int ranks);

/* Ranks that have taken the same GPU as `rank`, itself included. */
int binding_users(const gpu_claim *claims, int ranks, int rank);

#endif
