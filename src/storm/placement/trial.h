/* A small cloudy storm with a run's own options, whose first steps the host has worked out. A GPU
 * takes them before it is given any work, and again whenever its results are about to be kept. A
 * GPU that has gone wrong stays wrong, so the right bits here vouch for what came before. */
#ifndef PLACEMENT_TRIAL_H
#define PLACEMENT_TRIAL_H

#include "gpu/context.h"
#include "src/case/case.h"

enum { TRIAL_STEPS = 2 };

typedef struct storm_trial storm_trial;

/* Both arguments outlive the trial. Destroy it whatever happens. */
pileus_status trial_create(const storm_case *storm, pileus_context *gpu, storm_trial **made,
                           pileus_error *error);
void trial_destroy(storm_trial *trial); /* accepts NULL */

/* Takes the steps from the start, and then finds the statistics and the reflectivity. Any
 * difference from the host's bits is PILEUS_ERROR_DEVICE. */
pileus_status trial_run(storm_trial *trial, int steps, pileus_error *error);

#endif
