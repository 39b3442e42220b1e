/* Shares a rank's own fronts out over its threads. */
#ifndef FACTOR_SCHEDULE_H
#define FACTOR_SCHEDULE_H

#include "linalg/factor/job.h"

/* Factors the pending nodes. A failure goes to the job. */
void schedule_factor_pending(lu_job *job);

#endif
