/* Where each of a matrix's entries is summed into a front. */
#ifndef ANALYSIS_ENTRIES_H
#define ANALYSIS_ENTRIES_H

#include "linalg/analysis/tree.h"

/* An entry of A, in the front of whichever of its row and column comes first. */
typedef struct lu_entry {
    int64_t source;  /* in the caller's values */
    int row, column; /* places in the front: among the own ids, and then in the border */
} lu_entry;

/* No two of a node share a place. */
typedef struct node_entries {
    int64_t *start; /* for each node, and one more */
    lu_entry *list;
} node_entries;

/* What becomes of an entry that the tree's order puts above the diagonal. */
typedef enum upper_rule { UPPER_KEPT, UPPER_DROPPED, UPPER_MIRRORED } upper_rule;

/* An id's column is its vertex, and its row is in `row_of_id`. Free them even after a failure. */
pileus_status entries_place(const pileus_sparse *matrix, const lu_tree *tree, const int *row_of_id,
                            upper_rule rule, node_entries *entries, pileus_error *error);
void entries_free(node_entries *entries);

#endif
