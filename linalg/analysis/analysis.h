/* All that is known of a matrix before it is factored. The matrix that is factored has entry
 * (i, j) = row_scale[i] A(row[i], column[j]) column_scale[j], for ids i and j. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "linalg/analysis/tree.h"

/* By id. The scales are powers of two, so scaling rounds nothing. */
typedef struct lu_numbering {
    int n;
    int *row, *column;
    double *row_scale, *column_scale;
} lu_numbering;

/* An entry of A, in the front of whichever of its row and column comes first. */
typedef struct lu_entry {
    int64_t source;  /* in the caller's values */
    int row, column; /* places in the front: among the own ids, and then in the border */
} lu_entry;

typedef struct lu_analysis {
    lu_tree tree;
    lu_numbering numbering;
    int64_t *entry_start; /* for each node, and one more */
    lu_entry *entries;    /* no two of a node share a place */
} lu_analysis;

static inline int node_id_at(const lu_tree *tree, const lu_node *node, int place) {
    return place < node->own ? node->first + place
                             : tree->border[node->border_at + place - node->own];
}

static inline double entry_scaled(const lu_analysis *analysis, const lu_node *node,
                                  const lu_entry *entry, const double *values) {
    return values[entry->source] *
           analysis->numbering.row_scale[node_id_at(&analysis->tree, node, entry->row)] *
           analysis->numbering.column_scale[node_id_at(&analysis->tree, node, entry->column)];
}

/* Free them even after a failure. */
pileus_status numbering_create(lu_numbering *numbering, int n, pileus_error *error);
void numbering_free(lu_numbering *numbering);

#endif
