/* Checks on the caller's matrix. */
#ifndef LINALG_MATRIX_H
#define LINALG_MATRIX_H

#include "base/status.h"
#include "pileus/sparse.h"

/* Refuses anything that pileus_sparse does not allow. It does not read the values. */
pileus_status matrix_check_pattern(const pileus_sparse *matrix, pileus_error *error);

/* Refuses values that are missing or not finite. */
pileus_status matrix_check_values(const pileus_sparse *matrix, pileus_error *error);

/* Of the arrays as they lie, so a column's entries in another order have another hash. Saved
 * factors hold these, so they must never change. */
uint64_t matrix_pattern_hash(const pileus_sparse *matrix);
uint64_t matrix_value_hash(const pileus_sparse *matrix);

#endif
