/* Chooses a job's ranks and cores, where its options for sbatch leave them open. */
#ifndef SUBMIT_LAYOUT_H
#define SUBMIT_LAYOUT_H

#include "src/submit/nodes.h"

bool layout_has_gpus(const word_list *options);

/* With GPUs: a rank for each, with that GPU's share of the node's cores. Without: whole nodes, in
 * ranks of up to 8 cores that do not straddle a socket.  */
pileus_status layout_choose(word_list *options, const node_list *nodes, pileus_error *error);

/* The job that the options describe, once its layout is chosen. */
typedef struct job_shape {
    int ranks;      /* the fewest, if Slurm may give more nodes */
    int node_ranks; /* the most on one node; 0 if that is left to Slurm */
    int rank_cpus;
    int gpus; /* in all, on those fewest nodes */
} job_shape;

job_shape layout_shape(const word_list *options);

/* One core, for a command that cannot use more. */
pileus_status layout_choose_serial(word_list *options, pileus_error *error);

#endif
