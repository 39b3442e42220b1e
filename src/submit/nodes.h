/* What sinfo says of the nodes on which a job may run. */
#ifndef SUBMIT_NODES_H
#define SUBMIT_NODES_H

#include "base/common.h"
#include "src/submit/words.h"

typedef struct node_shape {
    int cpus, sockets, cores_per_socket, threads_per_core, gpus;
    double bytes; /* 0 if sinfo does not say */
} node_shape;

static inline int cores_of(node_shape node) {
    return LESSER(node.sockets * node.cores_per_socket, node.cpus);
}

typedef struct node_kinds {
    node_shape smallest; /* has the fewest cores, or the fewest for each GPU */
    double most_bytes;   /* of any */
} node_kinds;

/* Of the partition's nodes with that many GPUs. All is zero if there are none, or no sinfo. */
node_kinds nodes_ask(const word_list *options, int gpus);

#endif
