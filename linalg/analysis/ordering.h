/* Chooses the order of elimination. */
#ifndef ANALYSIS_ORDERING_H
#define ANALYSIS_ORDERING_H

#include "linalg/analysis/graph.h"

typedef struct ordering_request {
    pileus_ordering method;
    const int32_t *given; /* for PILEUS_ORDERING_GIVEN */
} ordering_request;

/* Fills order[k], for k < n, with the k-th vertex to eliminate, and says which method won. No
 * timing enters the choice. */
pileus_status ordering_find(const lu_graph *graph, ordering_request request, int *order,
                            pileus_ordering *used, pileus_error *error);

#endif
