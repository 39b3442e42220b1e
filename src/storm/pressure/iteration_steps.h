/* The arrays of the conjugate gradients, and the work on them. iteration.c decides what is done.
 * The functions only queue work, unless they say otherwise. */
#ifndef PRESSURE_ITERATION_STEPS_H
#define PRESSURE_ITERATION_STEPS_H

#include "physics/dynamics/pressure/reduction.h"
#include "src/storm/pressure/iteration.h"

typedef struct pressure_iteration {
    grid_array change, step, image_step; /* the first is the sum of the steps */
    grid_array partial[REDUCED_VALUES];
    gpu_buffer totals, running, lengths, lengths_on_host;
    box_exchange ground_ring;
    MPI_Datatype totals_type;
    MPI_Op merge;

    double tolerance;
    iteration_counts counts;
    plane_peak unsolved;
} pressure_iteration;

/* A step is `fresh` times the flat solver's answer, plus `old` times the step before. */
typedef struct step_lengths {
    float fresh, old;
} step_lengths;

void find_true_residual(subdomain *sub, const field_set *winds);

/* The flat solver's answer to the residual. */
void precondition(subdomain *sub);

/* What that answer would add to the residual, and the sums. `winds` only place the open sides. */
void find_image_of_answer(subdomain *sub, const field_set *winds);

/* Adds a step to the change and the residual. The change starts afresh with step 0. */
void take_step(subdomain *sub, step_lengths lengths, int step);
pressure_change change_so_far(const subdomain *sub);

/* Restores the zeros above the lid of the scratch arrays, which are the eddy fields next. */
void leave_scratch(subdomain *sub);

/* Runs the queue, and gives every rank the whole domain's values from `first` on. If any executor
 * has failed, the greatest residual is WILD_VALUE. */
reduction_totals reduce_over_domain(subdomain *sub, reduced_value first);

/* Runs the queue too. The result is where kernels can read it, until the next take_step(). */
const float *share_mean_of_first_column(subdomain *sub, const float *field);

#endif
