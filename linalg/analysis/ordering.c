#include "linalg/analysis/ordering.h"

#include <amd.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "linalg/analysis/elimination.h"
#include "linalg/analysis/landmarks.h"
#include "linalg/analysis/metis_call.h"

/* In the time of one of the factorisation's operations: storing and reading an entry of L and U,
 * and METIS's work for each end of an edge. */
static const double ENTRY_COST = 100.0, METIS_COST = 6e4;

static pileus_status amd_order_graph(const lu_graph *graph, int *order, pileus_error *error) {
    const int64_t n = graph->n, ends = graph->start[n];
    SuiteSparse_long *start = NULL;
    TRY(ALLOCATE_UNSET(start, 2 * n + 1 + ends, error));
    SuiteSparse_long *found = start + n + 1, *neighbour = found + n;
    /* The graph's transpose is the graph, with each list sorted, which spares AMD a copy. */
    for (int v = 0; v < n; v++)
        found[v] = start[v] = graph->start[v];
    start[n] = ends;
    for (int v = 0; v < n; v++)
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            neighbour[found[graph->neighbour[e]]++] = v;
    const SuiteSparse_long result = amd_l_order(n, start, neighbour, found, NULL, NULL);
    for (int k = 0; k < n; k++)
        order[k] = (int)found[k];
    free(start);
    return result >= AMD_OK ? PILEUS_OK
                            : FAIL(error, PILEUS_ERROR_MEMORY, "out of memory in the AMD ordering");
}

static pileus_status order_by(pileus_ordering method, const lu_graph *graph, int *order,
                              pileus_error *error) {
    if (method == PILEUS_ORDERING_LANDMARKS || graph->start[graph->n] == 0)
        return landmarks_order(graph, order, error);
    return method == PILEUS_ORDERING_AMD ? amd_order_graph(graph, order, error)
                                         : metis_order_graph(graph, order, error);
}

typedef struct contest {
    const lu_graph *graph;
    int *order, *scratch;
    pileus_ordering winner;
    double cost;
} contest;

static pileus_status enter(contest *field, pileus_ordering method, pileus_error *error) {
    TRY(order_by(method, field->graph, field->scratch, error));
    elimination_tree tree;
    const pileus_status status = elimination_build(field->graph, field->scratch, &tree, error);
    double cost = 0.0;
    for (int j = 0; j < tree.n && status == PILEUS_OK; j++)
        cost += tree.length[j] * (2.0 * tree.length[j] + ENTRY_COST);
    elimination_free(&tree);
    if (status == PILEUS_OK && cost < field->cost) {
        memcpy(field->order, field->scratch, (size_t)field->graph->n * sizeof *field->order);
        field->winner = method;
        field->cost = cost;
    }
    return status;
}

/* METIS may halve the work that minimum degree leaves, but seldom gains much where landmarks win.
 */
static pileus_status run_contest(contest *field, pileus_error *error) {
    TRY(ALLOCATE_UNSET(field->scratch, field->graph->n, error));
    TRY(enter(field, PILEUS_ORDERING_AMD, error));
    TRY(enter(field, PILEUS_ORDERING_LANDMARKS, error));
    const double hoped_gain = field->cost / (field->winner == PILEUS_ORDERING_AMD ? 2.0 : 6.0);
    if (hoped_gain > METIS_COST * (double)field->graph->start[field->graph->n] &&
        metis_suits(field->graph))
        TRY(enter(field, PILEUS_ORDERING_METIS, error));
    return PILEUS_OK;
}

static pileus_status order_sparse(const lu_graph *graph, int *order, pileus_ordering *method,
                                  pileus_error *error) {
    if (*method != PILEUS_ORDERING_AUTO)
        return order_by(*method, graph, order, error);
    contest field = {.graph = graph, .order = order, .cost = INFINITY};
    const pileus_status status = run_contest(&field, error);
    free(field.scratch);
    *method = field.winner;
    return status;
}

/* A dense row would slow every method and shorten every distance, and it belongs at the end. */
static bool is_dense(const lu_graph *graph, int v) {
    const double degree = (double)(graph->start[v + 1] - graph->start[v]);
    return degree * degree > 100.0 * graph->n;
}

static pileus_status remove_dense(const lu_graph *graph, int *renamed, lu_graph *rest,
                                  pileus_error *error) {
    TRY(ALLOCATE(rest->start, graph->n + 1, error));
    TRY(ALLOCATE_UNSET(rest->neighbour, graph->start[graph->n], error));
    for (int v = 0; v < graph->n; v++)
        renamed[v] = is_dense(graph, v) ? -1 : rest->n++;
    int64_t ends = 0;
    for (int v = 0; v < graph->n; v++) {
        if (renamed[v] < 0)
            continue;
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            if (renamed[graph->neighbour[e]] >= 0)
                rest->neighbour[ends++] = renamed[graph->neighbour[e]];
        rest->start[renamed[v] + 1] = ends;
    }
    return PILEUS_OK;
}

static pileus_status order_dense_last(const lu_graph *graph, int *order, pileus_ordering *method,
                                      pileus_error *error) {
    lu_graph rest = {0};
    int *names = NULL;
    TRY(ALLOCATE_UNSET(names, graph->n, error));
    pileus_status status = remove_dense(graph, names, &rest, error);
    THEN(status, order_sparse(&rest, order, method, error));
    if (status == PILEUS_OK) {
        for (int v = 0, sparse = 0, dense = rest.n; v < graph->n; v++)
            names[is_dense(graph, v) ? dense++ : sparse++] = v;
        for (int k = 0; k < graph->n; k++)
            order[k] = names[k < rest.n ? order[k] : k];
    }
    graph_free(&rest);
    free(names);
    return status;
}

static pileus_status take_given(int n, const int32_t *given, int *order, pileus_error *error) {
    if (!given)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "the ordering is to be given, and the order is NULL");
    memset(order, 0, (size_t)n * sizeof *order);
    for (int k = 0; k < n; k++)
        if (given[k] < 0 || given[k] >= n || order[given[k]]++)
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "the given order must hold each of 0 to %d once, and has %d at place %d",
                        n - 1, given[k], k);
    memcpy(order, given, (size_t)n * sizeof *order);
    return PILEUS_OK;
}

pileus_status ordering_find(const lu_graph *graph, ordering_request request, int *order,
                            pileus_ordering *used, pileus_error *error) {
    *used = request.method;
    if ((unsigned)request.method > PILEUS_ORDERING_GIVEN)
        return FAIL(error, PILEUS_ERROR_INPUT, "the ordering is %d, which is no pileus_ordering",
                    (int)request.method);
    if (request.method == PILEUS_ORDERING_GIVEN)
        return take_given(graph->n, request.given, order, error);
    for (int v = 0; v < graph->n; v++)
        if (is_dense(graph, v))
            return order_dense_last(graph, order, used, error);
    return order_sparse(graph, order, used, error);
}
