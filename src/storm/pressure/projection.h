/* What the direct solve and the iteration share of a projection. These only queue work. */
#ifndef STORM_PRESSURE_PROJECTION_H
#define STORM_PRESSURE_PROJECTION_H

#include "src/storm/processes.h"

/* The arguments of project(). A change that is large is no guess for the next step. */
typedef struct projection_request {
    const field_set *winds;
    float dt;
    bool is_large;
} projection_request;

/* dt times a change of the pressure: `levels`, plus level 0 of `mean`. Both have a ring. */
typedef struct pressure_change {
    float *levels, *mean;
} pressure_change;

/* Where flat_solve() leaves its result. */
static inline pressure_change flat_answer(const subdomain *sub) {
    return (pressure_change){sub->scratch[SCRATCH_LEVELS].at, sub->scratch[SCRATCH_MODES].at};
}

/* guess.c. The last change of the pressure in the stage that predicts those winds. Flat ground has
 * none, and gives NULL. */
float *guess_for(const subdomain *sub, const field_set *winds);

/* Applies the change to the winds, the pressure, its guess and the budget of w. */
void correct_winds(subdomain *sub, projection_request request, pressure_change change);

column_mean mean_of_change(const subdomain *sub, pressure_change change);

/* The calls that relieve_at_open_sides() would queue. Returns how many. */
int relief_calls(const subdomain *sub, const field_set *winds, column_mean mean,
                 dynamics_call *calls);

/* On the call's levels, in the rank's columns and one more all around. */
void queue_with_ring(subdomain *sub, dynamics_call *call);

#endif
