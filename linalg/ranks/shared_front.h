/* Factors the fronts at the top of the tree, each on a group of ranks. */
#ifndef RANKS_SHARED_FRONT_H
#define RANKS_SHARED_FRONT_H

#include "linalg/factor/job.h"
#include "linalg/ranks/group.h"
#include "linalg/ranks/mapping.h"

int shared_panel_width(int ranks, int own);

/* Collective, even for a job that has failed. A failure goes to the job. */
void shared_fronts_factor(lu_job *job, const lu_ranks *ranks, const lu_mapping *mapping);

#endif
