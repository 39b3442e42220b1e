/* Proportional mapping (Pothen and Sun, 1993), by halves. A group's forest is dealt to its two
 * halves by their rates. Where that comes out uneven, the heaviest root is shared by the whole
 * group and its children join the forest, as far as that shortens the predicted time. */
#include "linalg/ranks/mapping.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

enum { MOST_SHARED_ROOTS = 64 }; /* for one group */

/* A shared front takes this much longer than its operations, and its messages' latency is worth
 * this part of the least work that is split at all. */
static const double SHARING_COST = 1.25, LATENCY_SHARE = 0.005;

typedef struct subtree {
    double flops;
    int root, half;
} subtree;

typedef struct mapper {
    lu_mapping *mapping;
    const lu_node *nodes;
    double *flops; /* of each node's subtree */
    double least_shared_flops;
    pileus_error *error;
} mapper;

void mapping_free(lu_mapping *mapping) {
    free(mapping->rate);
    free(mapping->homes);
    *mapping = (lu_mapping){0};
}

double mapping_rate(const lu_mapping *mapping, node_home home) {
    double sum = 0.0;
    for (int r = 0; r < home.ranks; r++)
        sum += mapping->rate[home.first_rank + r];
    return sum;
}

static node_home half_of(node_home group, int half) {
    const int lower = group.ranks / 2;
    return (node_home){group.first_rank + half * lower, half ? group.ranks - lower : lower,
                       group.depth + 1};
}

static int heavier_first(const void *a, const void *b) {
    const subtree *x = a, *y = b;
    return x->flops != y->flops ? (x->flops < y->flops) - (x->flops > y->flops) : x->root - y->root;
}

/* Each subtree, from the heaviest, goes where it would end sooner. Gives the later end. */
static double deal(const mapper *work, node_home group, subtree *forest, int count) {
    const double rate[2] = {mapping_rate(work->mapping, half_of(group, 0)),
                            mapping_rate(work->mapping, half_of(group, 1))};
    double load[2] = {0.0, 0.0};
    qsort(forest, (size_t)count, sizeof *forest, heavier_first);
    for (int t = 0; t < count; t++) {
        forest[t].half =
            (load[1] + forest[t].flops) / rate[1] < (load[0] + forest[t].flops) / rate[0];
        load[forest[t].half] += forest[t].flops;
    }
    return GREATER(load[0] / rate[0], load[1] / rate[1]);
}

/* Puts the first root's children in its place. Gives the new count. */
static int open_first(const mapper *work, subtree *forest, int count) {
    const int root = forest[0].root;
    forest[0] = forest[--count];
    for (int c = work->nodes[root].first_child; c != NO_NODE; c = work->nodes[c].next_sibling)
        forest[count++] = (subtree){work->flops[c], c, 0};
    return count;
}

/* It spoils the forest. */
static int best_shared_roots(const mapper *work, node_home group, subtree *forest, int count) {
    const double rate = mapping_rate(work->mapping, group);
    double shared_time = 0.0, best_time = INFINITY;
    int best = 0;
    for (int opened = 0; opened <= MOST_SHARED_ROOTS && shared_time < best_time; opened++) {
        const double time = shared_time + deal(work, group, forest, count);
        if (time < best_time) {
            best_time = time;
            best = opened;
        }
        if (count == 0)
            break;
        const lu_node *node = &work->nodes[forest[0].root];
        shared_time += (SHARING_COST * front_flops(node->own + node->border, node->own) +
                        LATENCY_SHARE * work->least_shared_flops) /
                       rate;
        count = open_first(work, forest, count);
    }
    return best;
}

/* Rank 0 keeps it unless another is clearly faster, so that noise in the rates moves nothing. */
static void give_to_fastest(const mapper *work, node_home group, const subtree *forest, int count) {
    const double *rate = work->mapping->rate;
    int fastest = group.first_rank;
    for (int r = fastest; r < group.first_rank + group.ranks; r++)
        fastest = rate[r] > 1.25 * rate[fastest] ? r : fastest;
    for (int t = 0; t < count; t++)
        for (int f = work->nodes[forest[t].root].first_descendant; f <= forest[t].root; f++)
            work->mapping->homes[f] = (node_home){fastest, 1, 0};
}

static pileus_status map_forest(const mapper *work, node_home group, const subtree *given,
                                int count) {
    double flops = 0.0;
    int most = 0;
    for (int t = 0; t < count; t++) {
        flops += given[t].flops;
        most += given[t].root - work->nodes[given[t].root].first_descendant + 1;
    }
    if (group.ranks == 1 || count == 0 || flops < work->least_shared_flops) {
        give_to_fastest(work, group, given, count);
        return PILEUS_OK;
    }
    subtree *forest = NULL;
    TRY(ALLOCATE_UNSET(forest, most, work->error));
    memcpy(forest, given, (size_t)count * sizeof *forest);
    const int shared_roots = best_shared_roots(work, group, forest, count);
    memcpy(forest, given, (size_t)count * sizeof *forest);
    deal(work, group, forest, count);
    for (int opened = 0; opened < shared_roots; opened++) {
        work->mapping->homes[forest[0].root] = group;
        count = open_first(work, forest, count);
        deal(work, group, forest, count);
    }
    int lower = 0;
    for (int t = 0; t < count; t++)
        if (forest[t].half == 0) {
            SWAP(subtree, forest[t], forest[lower]);
            lower++;
        }
    pileus_status status = map_forest(work, half_of(group, 0), forest, lower);
    THEN(status, map_forest(work, half_of(group, 1), forest + lower, count - lower));
    free(forest);
    return status;
}

pileus_status mapping_find(lu_mapping *mapping, const lu_tree *tree, double least_shared_flops,
                           pileus_error *error) {
    mapper work = {mapping, tree->nodes, NULL, least_shared_flops, error};
    subtree *roots = NULL;
    int count = 0;
    pileus_status status = ALLOCATE(mapping->homes, tree->count, error);
    THEN(status, ALLOCATE(work.flops, tree->count, error));
    THEN(status, ALLOCATE_UNSET(roots, tree->count, error));
    for (int f = 0; f < tree->count && status == PILEUS_OK; f++) {
        const lu_node *node = &tree->nodes[f];
        work.flops[f] += front_flops(node->own + node->border, node->own);
        if (node->parent == NO_NODE)
            roots[count++] = (subtree){work.flops[f], f, 0};
        else
            work.flops[node->parent] += work.flops[f];
    }
    THEN(status, map_forest(&work, (node_home){0, mapping->ranks, 0}, roots, count));
    free(work.flops);
    free(roots);
    return status;
}
