/* The sparse solver's rates as a device's record keeps them. A CPU's has the host's rates, and a
 * GPU's has the rest. What was not measured is zero.
 *
 * lu_fronts decides whether the host or the GPU takes a subtree or a large front, and each rank's
 * share. lu_cublas gives the order above which cuBLAS is used, and lu_sweep decides where to solve.
 * lu_transfer and lu_launch are the cost of using the GPU at all. */
#ifndef RATES_SOLVER_RATES_H
#define RATES_SOLVER_RATES_H

#include <stdbool.h>
#include <stddef.h>

#include "pileus/lu_rates.h"

/* Raise it when the solver's speed changes, so that stored rates are passed over. */
enum { SOLVER_RATES_VERSION = 1 };

/* The order at which a class is measured: the middle of its range. */
static inline int solver_rates_order(int size_class) {
    return 12 << size_class;
}

typedef struct rate_field {
    const char *key, *kernel, *unit;
    size_t offset;
    int count;
    double scale; /* to the unit */
} rate_field;

enum { SOLVER_RATE_COUNT = 7 };
extern const rate_field SOLVER_RATES[SOLVER_RATE_COUNT];

static inline double *rate_values(const pileus_lu_rates *rates, const rate_field *field) {
    return (double *)((const char *)rates + field->offset);
}

/* Takes each rate that `fresh` has. */
void solver_rates_merge(pileus_lu_rates *stored, const pileus_lu_rates *fresh);
bool solver_rates_has_fronts(const pileus_lu_rates *rates, bool of_gpu);

/* Fills in the rest from the defaults. A class's is scaled as the nearest measured class's is. */
pileus_lu_rates solver_rates_complete(const pileus_lu_rates *measured, int threads);

#endif
