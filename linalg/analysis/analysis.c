#include "linalg/analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/analysis/scaling.h"

pileus_status numbering_create(lu_numbering *numbering, int n, pileus_error *error) {
    *numbering = (lu_numbering){.n = n};
    TRY(ALLOCATE_UNSET(numbering->row, n, error));
    TRY(ALLOCATE_UNSET(numbering->column, n, error));
    TRY(ALLOCATE_UNSET(numbering->row_scale, n, error));
    return ALLOCATE_UNSET(numbering->column_scale, n, error);
}

void numbering_free(lu_numbering *numbering) {
    free(numbering->row);
    free(numbering->column);
    free(numbering->row_scale);
    free(numbering->column_scale);
    *numbering = (lu_numbering){0};
}

pileus_status numbering_weights(const lu_numbering *numbering, double **weights,
                                pileus_error *error) {
    TRY(ALLOCATE_UNSET(*weights, numbering->n, error));
    for (int id = 0; id < numbering->n; id++)
        (*weights)[numbering->column[id]] = numbering->column_scale[id];
    return PILEUS_OK;
}

pileus_status choices_create(lu_choices *choices, int n, pileus_error *error) {
    *choices = (lu_choices){0};
    TRY(ALLOCATE_UNSET(choices->row_of_column, n, error));
    TRY(ALLOCATE_UNSET(choices->order, n, error));
    return ALLOCATE_UNSET(choices->column_weight, n, error);
}

void choices_free(lu_choices *choices) {
    free(choices->row_of_column);
    free(choices->order);
    free(choices->column_weight);
}

void analysis_free(lu_analysis *analysis) {
    tree_free(&analysis->tree);
    numbering_free(&analysis->numbering);
    entries_free(&analysis->entries);
    free(analysis->column_weight);
    *analysis = (lu_analysis){0};
}

pileus_status graph_of_matched(const pileus_sparse *matrix, const int *row_of_column,
                               lu_graph *graph, pileus_error *error) {
    int *column_of_row = NULL;
    TRY(ALLOCATE_UNSET(column_of_row, matrix->n, error));
    for (int j = 0; j < matrix->n; j++)
        column_of_row[row_of_column[j]] = j;
    const pileus_status status = graph_of_matrix(matrix, column_of_row, graph, error);
    free(column_of_row);
    return status;
}

pileus_status analysis_build(const pileus_sparse *matrix, const lu_graph *graph,
                             const lu_choices *choices, own_order own, lu_analysis *analysis,
                             pileus_error *error) {
    const int n = matrix->n;
    const merging_rule rule = {.free_zeros = 24, .zero_share = 0.05, .own = own};
    *analysis = (lu_analysis){0};
    TRY(tree_build(graph, choices->order, rule, &analysis->tree, error));
    TRY(numbering_create(&analysis->numbering, n, error));
    for (int id = 0; id < n; id++) {
        analysis->numbering.column[id] = analysis->tree.vertex[id];
        analysis->numbering.row[id] = choices->row_of_column[analysis->tree.vertex[id]];
    }
    TRY(ALLOCATE_UNSET(analysis->column_weight, n, error));
    memcpy(analysis->column_weight, choices->column_weight, (size_t)n * sizeof(double));
    return entries_place(matrix, &analysis->tree, analysis->numbering.row, UPPER_KEPT,
                         &analysis->entries, error);
}

pileus_status analysis_rescale(lu_analysis *analysis, const pileus_sparse *matrix,
                               pileus_error *error) {
    matrix_scales scales;
    TRY(scales_find(matrix, analysis->column_weight, &scales, error));
    lu_numbering *numbering = &analysis->numbering;
    for (int id = 0; id < matrix->n; id++) {
        numbering->row_scale[id] = scales.row[numbering->row[id]];
        numbering->column_scale[id] = scales.column[numbering->column[id]];
    }
    scales_free(&scales);
    return PILEUS_OK;
}

double analysis_bytes(const lu_analysis *analysis) {
    const lu_tree *tree = &analysis->tree;
    const double by_id = (double)analysis->numbering.n * (3 * sizeof(int) + 3 * sizeof(double));
    if (tree->count == 0)
        return by_id;
    return by_id + (double)tree->count * (sizeof(lu_node) + sizeof(int64_t)) +
           (double)tree->nodes[tree->count - 1].border_at * 2 * sizeof(int) +
           (double)analysis->entries.start[tree->count] * sizeof(lu_entry);
}
