#include "linalg/analysis/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void graph_free(lu_graph *graph) {
    free(graph->start);
    free(graph->neighbour);
    *graph = (lu_graph){0};
}

/* With no neighbours yet, counts each vertex's edges into `start`. With them, and `start` at the
 * lists' ends, fills the lists backward. */
static void visit_entries(const pileus_sparse *matrix, const int *column_of_row, lu_graph *graph) {
    for (int j = matrix->n - 1; j >= 0; j--)
        for (int64_t k = matrix->column_start[j + 1] - 1; k >= matrix->column_start[j]; k--) {
            const int i = column_of_row ? column_of_row[matrix->row[k]] : matrix->row[k];
            if (i != j && graph->neighbour) {
                graph->neighbour[--graph->start[j]] = i;
                graph->neighbour[--graph->start[i]] = j;
            } else if (i != j) {
                graph->start[i]++;
                graph->start[j]++;
            }
        }
}

static void drop_repeats(lu_graph *graph, int *last_seen_by) {
    memset(last_seen_by, -1, (size_t)graph->n * sizeof *last_seen_by);
    int64_t kept = 0;
    for (int v = 0; v < graph->n; v++) {
        const int64_t first = graph->start[v];
        graph->start[v] = kept;
        for (int64_t k = first; k < graph->start[v + 1]; k++) {
            const int other = graph->neighbour[k];
            graph->neighbour[kept] = other;
            kept += last_seen_by[other] != v;
            last_seen_by[other] = v;
        }
    }
    graph->start[graph->n] = kept;
}

pileus_status graph_of_matrix(const pileus_sparse *matrix, const int *column_of_row,
                              lu_graph *graph, pileus_error *error) {
    *graph = (lu_graph){.n = matrix->n};
    TRY(ALLOCATE(graph->start, graph->n + 1, error));
    visit_entries(matrix, column_of_row, graph);
    for (int v = 0; v < graph->n; v++)
        graph->start[v + 1] += graph->start[v];
    TRY(ALLOCATE_UNSET(graph->neighbour, graph->start[graph->n], error));
    visit_entries(matrix, column_of_row, graph);
    int *last_seen_by = NULL;
    TRY(ALLOCATE_UNSET(last_seen_by, graph->n, error));
    drop_repeats(graph, last_seen_by);
    free(last_seen_by);
    return PILEUS_OK;
}
