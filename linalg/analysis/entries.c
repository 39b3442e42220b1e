#include "linalg/analysis/entries.h"

#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"

typedef struct dealer {
    const pileus_sparse *matrix;
    const lu_tree *tree;
    upper_rule rule;
    int *id_of_row, *node_of_id;
} dealer;

void entries_free(node_entries *entries) {
    free(entries->start);
    free(entries->list);
    *entries = (node_entries){0};
}

/* With no list yet, counts each node's entries into `start`. With it, and `start` at the nodes'
 * ends, fills them in backward, with ids for places. */
static void deal(dealer work, node_entries entries) {
    const pileus_sparse *matrix = work.matrix;
    for (int id = matrix->n - 1; id >= 0; id--) {
        const int j = work.tree->vertex[id];
        for (int64_t k = matrix->column_start[j + 1] - 1; k >= matrix->column_start[j]; k--) {
            const int row = work.id_of_row[matrix->row[k]];
            if (work.rule == UPPER_DROPPED && row < id)
                continue;
            int64_t *start = &entries.start[work.node_of_id[LESSER(row, id)]];
            if (!entries.list)
                ++*start;
            else if (work.rule == UPPER_MIRRORED && row < id)
                entries.list[--*start] = (lu_entry){k, id, row};
            else
                entries.list[--*start] = (lu_entry){k, row, id};
        }
    }
}

static void turn_ids_to_places(const lu_tree *tree, node_entries entries, int *place_of) {
    for (int f = 0; f < tree->count; f++) {
        const lu_node *node = &tree->nodes[f];
        for (int place = 0; place < node->own + node->border; place++)
            place_of[node_id_at(tree, node, place)] = place;
        for (int64_t k = entries.start[f]; k < entries.start[f + 1]; k++) {
            lu_entry *entry = &entries.list[k];
            *entry = (lu_entry){entry->source, place_of[entry->row], place_of[entry->column]};
        }
    }
}

static pileus_status count_and_deal(dealer work, node_entries *entries, pileus_error *error) {
    const int nodes = work.tree->count;
    TRY(ALLOCATE(entries->start, nodes + 1, error));
    deal(work, *entries);
    for (int f = 0; f < nodes; f++)
        entries->start[f + 1] += entries->start[f];
    TRY(ALLOCATE_UNSET(entries->list, entries->start[nodes], error));
    deal(work, *entries);
    turn_ids_to_places(work.tree, *entries, work.id_of_row);
    return PILEUS_OK;
}

pileus_status entries_place(const pileus_sparse *matrix, const lu_tree *tree, const int *row_of_id,
                            upper_rule rule, node_entries *entries, pileus_error *error) {
    dealer work = {.matrix = matrix, .tree = tree, .rule = rule};
    *entries = (node_entries){0};
    TRY(ALLOCATE_UNSET(work.id_of_row, 2 * (int64_t)tree->n, error));
    work.node_of_id = work.id_of_row + tree->n;
    for (int f = 0, id = 0; f < tree->count; f++)
        for (int k = 0; k < tree->nodes[f].own; k++, id++) {
            work.node_of_id[id] = f;
            work.id_of_row[row_of_id[id]] = id;
        }
    const pileus_status status = count_and_deal(work, entries, error);
    free(work.id_of_row);
    return status;
}
