/* METIS reports its errors to itself by raising SIGABRT (for memory) or SIGTERM, and catches both
 * while it runs. It puts the old handlers back without their flags and masks, and leaves a signal
 * that it caught blocked. */
#include "linalg/analysis/metis_call.h"

#include <metis.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "base/memory.h"

enum { MOST_ATTEMPTS = 8 };

/* Two calls at once would each take the other's handlers for the program's. */
static pthread_mutex_t handlers_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct metis_arrays {
    idx_t count;
    idx_t *start, *neighbour, *order, *inverse;
} metis_arrays;

bool metis_suits(const lu_graph *graph) {
    return graph->start[graph->n] < IDX_MAX;
}

/* With a valid graph and the default options, METIS_ERROR means that a SIGTERM came from outside.
 * It is passed on to the program. */
static int call_metis(metis_arrays arrays) {
    struct sigaction on_term, on_abort;
    sigset_t blocked;
    pthread_mutex_lock(&handlers_lock);
    sigaction(SIGTERM, NULL, &on_term);
    sigaction(SIGABRT, NULL, &on_abort);
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    const int result = METIS_NodeND(&arrays.count, arrays.start, arrays.neighbour, NULL, NULL,
                                    arrays.order, arrays.inverse);
    sigaction(SIGTERM, &on_term, NULL);
    sigaction(SIGABRT, &on_abort, NULL);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    if (result == METIS_ERROR)
        raise(SIGTERM);
    pthread_mutex_unlock(&handlers_lock);
    return result;
}

pileus_status metis_order_graph(const lu_graph *graph, int *order, pileus_error *error) {
    const int64_t n = graph->n, ends = graph->start[n];
    if (!metis_suits(graph))
        return FAIL(
            error, PILEUS_ERROR_INPUT,
            "the matrix's graph has %lld edges, and METIS takes %lld; choose another ordering",
            (long long)ends / 2, (long long)IDX_MAX / 2);
    idx_t *room = NULL;
    TRY(ALLOCATE_UNSET(room, 3 * n + 1 + ends, error));
    const metis_arrays arrays = {.count = graph->n,
                                 .start = room,
                                 .order = room + n + 1,
                                 .inverse = room + 2 * n + 1,
                                 .neighbour = room + 3 * n + 1};
    for (int v = 0; v <= n; v++)
        arrays.start[v] = (idx_t)graph->start[v];
    for (int64_t e = 0; e < ends; e++)
        arrays.neighbour[e] = graph->neighbour[e];
    int result = METIS_ERROR;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && result == METIS_ERROR; attempt++)
        result = call_metis(arrays);
    for (int k = 0; k < n && result == METIS_OK; k++)
        order[k] = (int)arrays.order[k];
    free(room);
    if (result == METIS_ERROR_MEMORY)
        return FAIL(error, PILEUS_ERROR_MEMORY, "out of memory in the METIS ordering");
    return result == METIS_OK
               ? PILEUS_OK
               : FAIL(error, PILEUS_ERROR_RESULT,
                      "METIS failed with the status %d; choose another ordering", result);
}
