/* Matchings of rows to columns through non-zero entries, whatever their size. */
#ifndef ANALYSIS_TRANSVERSAL_H
#define ANALYSIS_TRANSVERSAL_H

#include "base/status.h"
#include "pileus/sparse.h"

enum { UNMATCHED = -1 };

typedef struct lu_matching {
    int *row_of_column, *column_of_row;
} lu_matching;

static inline void matching_join(const lu_matching *matching, int row, int column) {
    matching->row_of_column[column] = row;
    matching->column_of_row[row] = column;
}

/* Extends the matching to every column. If that cannot be done, it is PILEUS_ERROR_SINGULAR. */
pileus_status transversal_complete(const pileus_sparse *matrix, const lu_matching *matching,
                                   pileus_error *error);

#endif
