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

#endif
