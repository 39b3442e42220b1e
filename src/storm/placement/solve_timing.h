/* The pressure's solver alone, for pileus bench pressure. */
#ifndef PLACEMENT_SOLVE_TIMING_H
#define PLACEMENT_SOLVE_TIMING_H

#include "src/device/engine.h"
#include "src/storm/model.h"

/* Of all ranks together. */
typedef struct solve_timing {
    int solves;
    double *us;        /* of each solve; the caller sets these two, and the next */
    bool is_by_device; /* the device's own clock counts, and not the wall's */

    double set_up_seconds; /* of the hosts' cores */
    double bytes;          /* that the solver holds where it works */
    int iterations;        /* of a solve; 0 for a direct one */
    double residual;       /* the greatest divergence that is left, over the greatest before */
    uint64_t digest;       /* of the winds after the last solve */
} solve_timing;

/* Collective. Each solve takes the divergence out of the same random winds of up to 1 m/s. */
pileus_status solve_timing_take(rank_engine *engine, const storm_case *storm, solve_timing *timing,
                                pileus_error *error);

#endif
