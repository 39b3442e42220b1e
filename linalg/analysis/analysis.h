/* All that is known of a matrix before it is factored. The matrix that is factored has entry
 * (i, j) = row_scale[i] A(row[i], column[j]) column_scale[j], for ids i and j. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "linalg/analysis/entries.h"

/* By id. The scales are powers of two, so scaling rounds nothing. */
typedef struct lu_numbering {
    int n;
    int *row, *column;
    double *row_scale, *column_scale;
} lu_numbering;

typedef struct lu_analysis {
    lu_tree tree;
    lu_numbering numbering;
    node_entries entries;
    double *column_weight;
} lu_analysis;

static inline double entry_scaled(const lu_analysis *analysis, const lu_node *node,
                                  const lu_entry *entry, const double *values) {
    return values[entry->source] *
           analysis->numbering.row_scale[node_id_at(&analysis->tree, node, entry->row)] *
           analysis->numbering.column_scale[node_id_at(&analysis->tree, node, entry->column)];
}

/* What is chosen by the values or by heuristics, so that one rank must choose it for all. */
typedef struct lu_choices {
    int *row_of_column;    /* the matching */
    int *order;            /* of the columns */
    double *column_weight; /* powers of two, from which each factorisation's scales start */
    pileus_ordering ordering;
} lu_choices;

/* Free each of these even after a failure. */
pileus_status numbering_create(lu_numbering *numbering, int n, pileus_error *error);
void numbering_free(lu_numbering *numbering);

/* Allocates the columns' scales, by the matrix's own columns. */
pileus_status numbering_weights(const lu_numbering *numbering, double **weights,
                                pileus_error *error);

pileus_status choices_create(lu_choices *choices, int n, pileus_error *error);
void choices_free(lu_choices *choices);

pileus_status analysis_build(const pileus_sparse *matrix, const lu_graph *graph,
                             const lu_choices *choices, own_order own, lu_analysis *analysis,
                             pileus_error *error);
void analysis_free(lu_analysis *analysis);

/* The graph whose vertex j is column j with its matched row. */
pileus_status graph_of_matched(const pileus_sparse *matrix, const int *row_of_column,
                               lu_graph *graph, pileus_error *error);

/* Sets the numbering's scales for these values. */
pileus_status analysis_rescale(lu_analysis *analysis, const pileus_sparse *matrix,
                               pileus_error *error);

double analysis_bytes(const lu_analysis *analysis);

#endif
