/* The elimination tree of an order, and how many entries each column of L will have. */
#ifndef ANALYSIS_ELIMINATION_H
#define ANALYSIS_ELIMINATION_H

#include "linalg/analysis/graph.h"

/* Indexed by place in a postorder, which has the same fill as the order that was given. */
typedef struct elimination_tree {
    int n;
    int *vertex;
    int *parent; /* -1 for a root */
    int *length; /* of the column, with its diagonal */
} elimination_tree;

/* Nearly linear in the graph's size, whatever the fill. Free the tree even after a failure. */
pileus_status elimination_build(const lu_graph *graph, const int *order, elimination_tree *tree,
                                pileus_error *error);
void elimination_free(elimination_tree *tree);

#endif
