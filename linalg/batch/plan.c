#include "linalg/batch/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/analysis/ordering.h"
#include "linalg/matrix.h"

enum { LINE_BYTES = 256 }; /* whole cache lines, on a GPU too */

/* A stored zero costs a solve as much as any other entry. */
static const merging_rule FEW_ZEROS = {.free_zeros = 0, .zero_share = 0.0};

static pileus_status copy_pattern(const pileus_sparse *from, pileus_sparse *to,
                                  pileus_error *error) {
    const size_t starts = (size_t)from->n + 1, entries = (size_t)from->column_start[from->n];
    int64_t *column_start = NULL;
    int32_t *row = NULL;
    to->n = from->n;
    TRY(ALLOCATE_UNSET(column_start, starts, error));
    to->column_start = memcpy(column_start, from->column_start, starts * sizeof *column_start);
    TRY(ALLOCATE_UNSET(row, entries, error));
    to->row = entries ? memcpy(row, from->row, entries * sizeof *row) : row;
    return PILEUS_OK;
}

static bool is_triangle(const pileus_sparse *pattern) {
    bool above = false, below = false;
    for (int j = 0; j < pattern->n; j++)
        for (int64_t e = pattern->column_start[j]; e < pattern->column_start[j + 1]; e++) {
            above |= pattern->row[e] < j;
            below |= pattern->row[e] > j;
        }
    return !(above && below);
}

static pileus_status build_tree(batch_plan *plan, const pileus_batch_options *options,
                                pileus_error *error) {
    const ordering_request request = {options->ordering, options->given_order};
    lu_graph graph = {0};
    int *order = plan->index.id; /* free until the tree is known */
    pileus_status status = graph_of_matrix(&plan->pattern, NULL, &graph, error);
    status = status ? status : ordering_find(&graph, request, order, &plan->ordering, error);
    status = status ? status : tree_build(&graph, order, FEW_ZEROS, &plan->tree, error);
    graph_free(&graph);
    return status;
}

int place_of_id(int id, int first, int own, const int *border, int border_count) {
    if (id < first + own)
        return id - first;
    int low = 0;
    for (int high = border_count - 1; low < high;) {
        const int middle = low + (high - low) / 2;
        if (border[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return own + low;
}

static int place_in_node(const lu_tree *tree, const lu_node *node, int id) {
    return place_of_id(id, node->first, node->own, tree->border + node->border_at, node->border);
}

/* Counts each node's entries if there is no list yet, and otherwise lists them. */
static void deal_entries(batch_plan *plan, const int *node_of_id) {
    const pileus_sparse *pattern = &plan->pattern;
    for (int j = 0; j < pattern->n; j++)
        for (int64_t e = pattern->column_start[j]; e < pattern->column_start[j + 1]; e++) {
            const int row = plan->index.id[pattern->row[e]], column = plan->index.id[j];
            const bool mirrored = plan->symmetric && row < column;
            if (mirrored && !plan->one_triangle)
                continue;
            const int home = node_of_id[LESSER(row, column)];
            if (!plan->entries) {
                plan->entry_start[home]++;
                continue;
            }
            const lu_node *node = &plan->tree.nodes[home];
            plan->entries[--plan->entry_start[home]] =
                (lu_entry){e, place_in_node(&plan->tree, node, mirrored ? column : row),
                           place_in_node(&plan->tree, node, mirrored ? row : column)};
        }
}

static pileus_status list_entries(batch_plan *plan, pileus_error *error) {
    const lu_tree *tree = &plan->tree;
    int *node_of_id = NULL;
    TRY(ALLOCATE(plan->entry_start, tree->count + 1, error));
    TRY(ALLOCATE(node_of_id, tree->n, error));
    for (int v = 0; v < tree->count; v++)
        for (int k = 0; k < tree->nodes[v].own; k++)
            node_of_id[tree->nodes[v].first + k] = v;
    deal_entries(plan, node_of_id);
    for (int v = 0; v < tree->count; v++)
        plan->entry_start[v + 1] += plan->entry_start[v];
    const pileus_status status =
        ALLOCATE_UNSET(plan->entries, plan->entry_start[tree->count], error);
    if (status == PILEUS_OK)
        deal_entries(plan, node_of_id);
    free(node_of_id);
    return status;
}

pileus_status plan_build(const pileus_sparse *pattern, const pileus_batch_options *options,
                         batch_plan *plan, pileus_error *error) {
    *plan = (batch_plan){.symmetric = options->symmetric};
    TRY(matrix_check_pattern(pattern, error));
    TRY(copy_pattern(pattern, &plan->pattern, error));
    plan->one_triangle = options->symmetric && is_triangle(pattern);
    plan->index.n = pattern->n;
    TRY(ALLOCATE(plan->index.id, pattern->n, error));
    TRY(build_tree(plan, options, error));
    for (int id = 0; id < pattern->n; id++)
        plan->index.id[plan->tree.vertex[id]] = id;
    TRY(list_entries(plan, error));
    return plan_find_stages(plan, error);
}

void plan_free(batch_plan *plan) {
    free((void *)plan->pattern.column_start);
    free((void *)plan->pattern.row);
    tree_free(&plan->tree);
    free(plan->entry_start);
    free(plan->entries);
    free(plan->index.stages);
    free(plan->index.steps);
    free(plan->index.step_place);
    free(plan->index.border);
    free(plan->index.place);
    free(plan->index.id);
}

static size_t take(size_t *used, int64_t count, size_t size) {
    const size_t at = *used;
    *used += ROUND_UP((size_t)count * size, LINE_BYTES);
    return at;
}

batch_parts plan_parts(const batch_plan *plan, size_t pack_bytes) {
    const batch_stage *totals = plan_totals(plan);
    batch_parts parts = {.bytes = 0};
    parts.inverse_pivot = take(&parts.bytes, plan->index.n, pack_bytes);
    for (int side = 0; side < 2; side++) {
        const bool shared = side == 1 && plan->symmetric;
        parts.w[side] = shared ? parts.w[0] : take(&parts.bytes, totals->value_at, pack_bytes);
        parts.scale[side] = shared ? parts.scale[0] : take(&parts.bytes, plan->index.n, pack_bytes);
        parts.live[side] = shared ? parts.live[0] : take(&parts.bytes, totals->tile_at, 1);
    }
    return parts;
}
