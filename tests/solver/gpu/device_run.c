#include "tests/solver/gpu/device_run.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "gpu/lu/state.h"
#include "linalg/analysis/ordering.h"

static int place_in(const lu_tree *tree, const lu_node *node, int id) {
    int place = id < node->first + node->own ? id - node->first : node->own;
    while (node_id_at(tree, node, place) != id)
        place++;
    return place;
}

static void list_entries(const pileus_sparse *matrix, lu_analysis *analysis) {
    const lu_tree *tree = &analysis->tree;
    int *id_of = NULL, *node_of = NULL;
    MUST(ALLOCATE(id_of, 2 * tree->n, &test_error));
    MUST(ALLOCATE(analysis->entry_start, tree->count + 1, &test_error));
    MUST(ALLOCATE(analysis->entries, matrix_entries(matrix), &test_error));
    node_of = id_of + tree->n;
    for (int id = 0, node = 0; id < tree->n; id++) {
        node += id == tree->nodes[node].first + tree->nodes[node].own;
        id_of[tree->vertex[id]] = id;
        node_of[id] = node;
    }
    for (int fills = 0; fills < 2; fills++) {
        for (int j = 0; j < matrix->n; j++)
            for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++) {
                const int row = id_of[matrix->row[k]], node = node_of[LESSER(row, id_of[j])];
                analysis->entry_start[node] += fills ? -1 : 1;
                if (fills)
                    analysis->entries[analysis->entry_start[node]] =
                        (lu_entry){k, place_in(tree, &tree->nodes[node], row),
                                   place_in(tree, &tree->nodes[node], id_of[j])};
            }
        for (int node = 0; node < tree->count && !fills; node++)
            analysis->entry_start[node + 1] += analysis->entry_start[node];
    }
    free(id_of);
}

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
    list_entries(matrix, analysis);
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
    free(run->analysis.entry_start);
    free(run->analysis.entries);
    free(run->progress.updates);
    free(run->progress.is_pending);
}
