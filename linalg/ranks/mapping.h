/* Which ranks factor which fronts. Every rank works out the same. */
#ifndef RANKS_MAPPING_H
#define RANKS_MAPPING_H

#include <stdbool.h>

#include "linalg/analysis/tree.h"

/* One rank, or a group (linalg/ranks/group.h) that shares the front. It holds its children's. */
typedef struct node_home {
    int first_rank, ranks;
    int depth; /* of a group */
} node_home;

typedef struct lu_mapping {
    int ranks;
    double *rate;     /* of each rank, above 0 */
    node_home *homes; /* of each node */
} lu_mapping;

static inline bool home_has(node_home home, int rank) {
    return rank >= home.first_rank && rank < home.first_rank + home.ranks;
}

/* Given the ranks and their rates, makes the homes. A forest with fewer than `least_shared_flops`
 * stays on one rank. */
pileus_status mapping_find(lu_mapping *mapping, const lu_tree *tree, double least_shared_flops,
                           pileus_error *error);
void mapping_free(lu_mapping *mapping);

double mapping_rate(const lu_mapping *mapping, node_home home);

#endif
