/* Applies a panel to the rest of its front, on the host's threads or on the device. The columns of
 * the next panel come first, so that it can be factored while the others are updated. */
#ifndef FACTOR_TRAILING_H
#define FACTOR_TRAILING_H

#include <mpi.h>

#include "linalg/factor/assembly.h"

typedef struct trailing_update {
    open_front *open;
    const lu_panel *panel; /* retired already */
    double *upper;         /* U's rectangle, for this rank's columns that are left */
    int ahead;             /* untried columns for the next panel */
    MPI_Request *requests; /* to keep moving in the meantime */
    int request_count;
} trailing_update;

/* Hands the front to the device, if there is one and it wants it. */
void trailing_try_device(open_front *open);

/* Takes it back, if it is there. */
void trailing_leave_device(open_front *open);

/* After the first, the columns ahead are ready on the host; after the second, all is done. */
void trailing_begin(const trailing_update *update);
void trailing_finish(const trailing_update *update);

/* Counts a front's operations on this rank, and its time if fronts are timed. */
void trailing_tally(const open_front *open, double flops, double started);

#endif
