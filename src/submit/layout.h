/* The ranks and cores of a job, wherever its options for sbatch leave them open. */
#ifndef SUBMIT_LAYOUT_H
#define SUBMIT_LAYOUT_H

#include "src/submit/words.h"

bool layout_has_gpus(const word_list *options);

/* With GPUs: a rank for each, with that GPU's share of the node's cores. Without: whole nodes, in
 * ranks of up to 8 cores that do not straddle a socket. It asks sinfo what the nodes have. */
pileus_status layout_choose(word_list *options, pileus_error *error);

/* What the options come to, once the layout is chosen. */
typedef struct job_shape {
    int ranks;      /* the fewest, if Slurm may give more nodes */
    int node_ranks; /* the most on one; 0 if that is left to Slurm */
    int rank_cpus;
    int gpus; /* in all, on those fewest nodes */
} job_shape;

job_shape layout_shape(const word_list *options);

/* One core, for a command that cannot use more. */
pileus_status layout_choose_serial(word_list *options, pileus_error *error);

#endif
