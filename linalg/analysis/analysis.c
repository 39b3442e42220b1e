#include "linalg/analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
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
    free(analysis->entry_start);
    free(analysis->entries);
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

/* With no entries yet, counts each node's into entry_start. With them, and entry_start at the
 * nodes' ends, fills them in backward, with ids for places. */
static void deal_entries(const pileus_sparse *matrix, const int *id_of_row, const int *node_of,
                         lu_analysis *analysis) {
    for (int id = matrix->n - 1; id >= 0; id--) {
        const int j = analysis->numbering.column[id];
        for (int64_t k = matrix->column_start[j + 1] - 1; k >= matrix->column_start[j]; k--) {
            const int row = id_of_row[matrix->row[k]];
            int64_t *start = &analysis->entry_start[node_of[LESSER(row, id)]];
            if (analysis->entries)
                analysis->entries[--*start] = (lu_entry){k, row, id};
            else
                ++*start;
        }
    }
}

static void turn_ids_to_places(lu_analysis *analysis, int *place_of) {
    const lu_tree *tree = &analysis->tree;
    for (int f = 0; f < tree->count; f++) {
        const lu_node *node = &tree->nodes[f];
        for (int place = 0; place < node->own + node->border; place++)
            place_of[node_id_at(tree, node, place)] = place;
        for (int64_t k = analysis->entry_start[f]; k < analysis->entry_start[f + 1]; k++) {
            lu_entry *entry = &analysis->entries[k];
            *entry = (lu_entry){entry->source, place_of[entry->row], place_of[entry->column]};
        }
    }
}

static pileus_status place_entries(const pileus_sparse *matrix, lu_analysis *analysis, int *scratch,
                                   pileus_error *error) {
    const lu_tree *tree = &analysis->tree;
    int *id_of_row = scratch, *node_of = scratch + tree->n;
    for (int f = 0, id = 0; f < tree->count; f++)
        for (int k = 0; k < tree->nodes[f].own; k++, id++) {
            node_of[id] = f;
            id_of_row[analysis->numbering.row[id]] = id;
        }
    TRY(ALLOCATE(analysis->entry_start, tree->count + 1, error));
    deal_entries(matrix, id_of_row, node_of, analysis);
    for (int f = 0; f < tree->count; f++)
        analysis->entry_start[f + 1] += analysis->entry_start[f];
    TRY(ALLOCATE_UNSET(analysis->entries, matrix->column_start[matrix->n], error));
    deal_entries(matrix, id_of_row, node_of, analysis);
    turn_ids_to_places(analysis, scratch);
    return PILEUS_OK;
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
    int *scratch = NULL;
    TRY(ALLOCATE_UNSET(scratch, 2 * (int64_t)n, error));
    const pileus_status status = place_entries(matrix, analysis, scratch, error);
    free(scratch);
    return status;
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
           (double)analysis->entry_start[tree->count] * sizeof(lu_entry);
}
