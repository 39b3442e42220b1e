/* Chooses a job's ranks and cores from what sinfo says of the nodes, where its options for sbatch
 * leave them open. */
#ifndef SUBMIT_LAYOUT_H
#define SUBMIT_LAYOUT_H

#include "base/common.h"
#include "src/submit/sbatch_options.h"

typedef struct node_shape {
    int cpus, sockets, cores_per_socket, threads_per_core, gpus;
    double bytes; /* 0 if sinfo does not say */
} node_shape;

static inline int cores_of(node_shape node) {
    return LESSER(node.sockets * node.cores_per_socket, node.cpus);
}

enum { MOST_NODE_KINDS = 1024 };

typedef struct node_list {
    int count;
    node_shape kind[MOST_NODE_KINDS];
} node_list;

/* The nodes of the job's partition. The list is empty if sinfo cannot be run. */
void nodes_ask(const word_list *options, node_list *nodes);

typedef struct node_kinds {
    node_shape smallest; /* has the fewest cores, or the fewest for each GPU */
    double most_bytes;   /* the memory of the largest */
} node_kinds;

/* Sums up the nodes that have at least that many GPUs. All is zero if there are none. */
node_kinds nodes_with(const node_list *nodes, int gpus);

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
