/* The factors as the device sweeps them: blocks of any origin, in levels that are found from their
 * ids alone. One order serves both sides and both directions. */
#ifndef GPU_LU_SWEEP_PLAN_H
#define GPU_LU_SWEEP_PLAN_H

#include "gpu/lu/state.h"

struct sweep_plan {
    int level_count;
    sweep_level *levels;
    gpu_buffer memory;
    sweep_pass pass[SIDES]; /* for each forward side, without the vectors */
    int products;
    const int *outer_ids[SIDES]; /* on the device: those that no block pivots on */
    int outer_count;

    gpu_buffer vectors; /* y, x and the products */
    double *results;    /* on the host, until they are known to be whole */
    size_t result_count;
};

/* Sets the state's plan, unless the host is faster or the factors do not fit. A failure of the
 * device is PILEUS_ERROR_DEVICE. */
pileus_status sweep_plan_create(lu_device_state *state, const lu_factors *factors, int n,
                                pileus_error *error);

#endif
