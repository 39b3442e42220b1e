/* Puts large entries on the diagonal, so that few pivots need to be delayed. */
#ifndef ANALYSIS_MATCHING_H
#define ANALYSIS_MATCHING_H

#include "base/status.h"
#include "pileus/sparse.h"

/* Finds the matching with the largest product, and weights for the columns (powers of two) under
 * which each matched entry is the largest of its row, within a factor of two. It keeps the diagonal
 * if that is nearly as good. Where the search would take too long, it settles for any matching and
 * even weights. The values may be NULL. */
pileus_status matching_find(const pileus_sparse *matrix, int *row_of_column, double *column_weight,
                            pileus_error *error);

#endif
