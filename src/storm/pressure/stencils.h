/* The tables from which a pass of multigrid builds its operator, its interpolation and that one's
 * transpose. Each grid's operator is the flat one on its own cells. */
#ifndef PRESSURE_STENCILS_H
#define PRESSURE_STENCILS_H

#include "physics/dynamics/multigrid/call.h"
#include "src/case/case.h"
#include "src/executor/executor.h"

/* A rank's cells along one axis of a grid. */
typedef struct axis_part {
    const case_axis *axis, *coarser;
    int first, cells;
    bool is_y;
} axis_part;

/* A failure is also left with the executor. Release the buffer whatever happens. */
pileus_status stencils_create(gpu_buffer *buffer, multigrid_axis *made, executor *place,
                              axis_part part);

#endif
