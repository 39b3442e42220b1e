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
    THEN(status, ordering_find(&graph, request, order, &plan->ordering, error));
    THEN(status, tree_build(&graph, order, FEW_ZEROS, &plan->tree, error));
    graph_free(&graph);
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
    const upper_rule rule = !plan->symmetric     ? UPPER_KEPT
                            : plan->one_triangle ? UPPER_MIRRORED
                                                 : UPPER_DROPPED;
    TRY(entries_place(pattern, &plan->tree, plan->tree.vertex, rule, &plan->entries, error));
    return plan_find_stages(plan, error);
}

void plan_free(batch_plan *plan) {
    free((void *)plan->pattern.column_start);
    free((void *)plan->pattern.row);
    tree_free(&plan->tree);
    entries_free(&plan->entries);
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
