/* The assembly tree: a node for each front, from the graph and an order of elimination.
 *
 * An unknown's *id* is its place in the final order. A node's front is a dense square whose rows
 * and columns are the node's own ids, which are consecutive, and then its *border*: the later ids
 * that they touch. Eliminating the own ids leaves an *update* on the border, for the parent. */
#ifndef ANALYSIS_TREE_H
#define ANALYSIS_TREE_H

#include "linalg/analysis/graph.h"

enum { NO_NODE = -1 };

typedef struct lu_node {
    int first, own; /* the ids first to first + own - 1 */
    int border;     /* how many */
    int parent;
    int first_child, next_sibling; /* in rising order */
    int first_descendant;          /* the subtree is the nodes from that one to this one */
    int64_t border_at;             /* in the tree's `border` and `place`, which may have gaps */
} lu_node;

/* The nodes are in postorder, and there may be many roots. */
typedef struct lu_tree {
    int n, count;
    lu_node *nodes;
    int *vertex; /* of each id */
    int *border; /* ids, rising within a node */
    int *place;  /* of each of those in the parent's front, so also rising */
} lu_tree;

/* The order of a node's own unknowns, which does not change the size of any front. */
typedef enum own_order {
    OWN_AS_GIVEN,
    OWN_BY_CONTACT, /* as the descendants first touch them, so that updates fall in long runs */
    OWN_SHUFFLED    /* which breaks the patterns that make partial pivoting unstable */
} own_order;

/* A child joins its parent if that stores at most `free_zeros` more zeros in L, or leaves zeros
 * as at most `zero_share` of the joint node's L and adds fewer operations than the child's update
 * would cost to assemble. All zeros give exact supernodes. */
typedef struct merging_rule {
    int free_zeros;
    double zero_share;
    own_order own;
} merging_rule;

/* With OWN_AS_GIVEN the final order is equivalent to `order`. Free the tree even after a failure.
 */
pileus_status tree_build(const lu_graph *graph, const int *order, merging_rule rule, lu_tree *tree,
                         pileus_error *error);
void tree_free(lu_tree *tree);

static inline int node_id_at(const lu_tree *tree, const lu_node *node, int place) {
    return place < node->own ? node->first + place
                             : tree->border[node->border_at + place - node->own];
}

/* Of eliminating `pivots` unknowns from a front of that order: in L and U together. */
static inline int64_t front_entries(int64_t order, int64_t pivots) {
    return pivots * (2 * order - pivots);
}

static inline double front_flops(double order, double pivots) {
    return pivots * (2.0 * order * (order - pivots) + pivots * pivots * (2.0 / 3.0));
}

#endif
