/* The undirected graph of a matrix's pattern plus its transpose. */
#ifndef ANALYSIS_GRAPH_H
#define ANALYSIS_GRAPH_H

#include "base/status.h"
#include "pileus/sparse.h"

/* Each edge is listed at both ends, once, in no special order. There are no loops. */
typedef struct lu_graph {
    int n;
    int64_t *start; /* n + 1 of them */
    int *neighbour;
} lu_graph;

/* Vertex j is column j. Row i counts as vertex column_of_row[i], or as vertex i if that is NULL.
 * Free the graph even after a failure. */
pileus_status graph_of_matrix(const pileus_sparse *matrix, const int *column_of_row,
                              lu_graph *graph, pileus_error *error);
void graph_free(lu_graph *graph);

#endif
