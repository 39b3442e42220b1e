/* Runs the dynamics' kernels on the host's cores. */
#ifndef DYNAMICS_HOST_H
#define DYNAMICS_HOST_H

#include "physics/dynamics/clear_rows.h"
#include "physics/dynamics/copies.h"
#include "pileus/context.h"

/* Each kernel on a part of a call's range. They are built once for each instruction set. */
typedef struct dynamics_sweeps {
    dynamics_sweep of[DYNAMICS_KERNEL_COUNT];
} dynamics_sweeps;

extern const dynamics_sweeps dynamics_sweeps_portable, dynamics_sweeps_avx2, dynamics_sweeps_avx512;

/* The calls take turns on a few rows of y at a time, so that what they share stays in the cache. So
 * one may use what another writes only in the same row of y. `isa` is one that this processor has.
 */
void dynamics_host_run(pileus_isa isa, int threads, const dynamics_call *calls, int count);

void dynamics_host_copy(int threads, const copy_call *call);

#endif
