/* Checks on every index that a file gives, before a solve uses any. */
#ifndef SAVED_CHECK_H
#define SAVED_CHECK_H

#include "linalg/saved/outline.h"

/* Segment s of this rank's factors, if it has one, must be run s of the outline. `pivot_ids` has
 * all the runs' pivots in their order, for each side. */
pileus_status check_indices(const saved_factors *saved, const saved_outline *outline,
                            int *const *pivot_ids, pileus_error *error);

#endif
