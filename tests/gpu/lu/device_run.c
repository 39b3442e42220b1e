#include "tests/gpu/lu/device_run.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "gpu/lu/state.h"
#include "linalg/analysis/ordering.h"

static void analyse(const pileus_sparse *matrix, pileus_ordering method, lu_analysis *analysis) {
    lu_graph graph;
    int *order = NULL;
    double *ones = NULL;
    MUST(ALLOCATE(order, matrix->n, &test_error));
    MUST(ALLOCATE(ones, matrix->n, &test_error));
    MUST(graph_of_matrix(matrix, NULL, &graph, &test_error));
    for (int k = 0; k < matrix->n; k++) {
        order[k] = k;
        ones[k] = 1.0;
    }
    if (method != PILEUS_ORDERING_GIVEN)
        MUST(ordering_find(&graph, (ordering_request){.method = method}, order, &method,
                           &test_error));
    MUST(tree_build(&graph, order, (merging_rule){0}, &analysis->tree, &test_error));
    analysis->numbering = (lu_numbering){.row_scale = ones, .column_scale = ones};
    MUST(entries_place(matrix, &analysis->tree, analysis->tree.vertex, UPPER_KEPT,
                       &analysis->entries, &test_error));
    graph_free(&graph);
    free(order);
}

void open_device(device_run *run, bool uses_cublas) {
    *run = (device_run){.context = open_context((pileus_options){.device = PILEUS_DEVICE_GPU})};
    const pileus_lu_options options = {.rates = rates_with_cublas(uses_cublas)};
    MUST(lu_device_create(run->context, &options, &run->device, &test_error));
    REQUIRE(run->device.begin(run->device.state));
}

void factor_on_device(device_run *run, const pileus_sparse *matrix, pileus_ordering method) {
    analyse(matrix, method, &run->analysis);
    const int nodes = run->analysis.tree.count;
    run->progress = (lu_progress){
        &run->analysis, matrix->value, THRESHOLD, NULL, calloc((size_t)nodes, sizeof(lu_update *)),
        &run->factors,  run->by_size};
    MUST(ALLOCATE(run->progress.is_pending, nodes, &test_error));
    memset(run->progress.is_pending, true, (size_t)nodes);
    MUST(run->device.factor_subtrees(run->device.state, &run->progress, &test_error));
}

void close_device(device_run *run) {
    bool redo = true;
    MUST(run->device.end(run->device.state, &redo, &test_error));
    CHECK(!redo, "the device failed");
    run->device.destroy(run->device.state);
    CHECK(run->context->device_bytes == 0, "%zu bytes leaked", run->context->device_bytes);
    pileus_context_destroy(run->context);
    for (int node = 0; node < run->analysis.tree.count; node++)
        free(run->progress.updates[node]);
    factors_free(&run->factors);
    tree_free(&run->analysis.tree);
    free(run->analysis.numbering.row_scale);
    entries_free(&run->analysis.entries);
    free(run->progress.updates);
    free(run->progress.is_pending);
}
