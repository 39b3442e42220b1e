/* Most rows of a condensate or a tracer hold nothing, and the host is quicker if it does not even
 * read them. So each row of y ends with a byte for each level, which is set while that row of x is
 * known to be all zeros. No result depends on them. */
#ifndef DYNAMICS_CLEAR_ROWS_H
#define DYNAMICS_CLEAR_ROWS_H

#include "physics/dynamics/call.h"

enum { MOST_CLEAR_LEVELS = 1024 };

typedef void (*dynamics_sweep)(const dynamics_call *call, cell_box part);

/* Does what `sweep` would, for a call on a sparse scalar and on whole rows of y. */
void clear_rows_sweep(dynamics_sweep sweep, const dynamics_call *call, cell_box part);

/* After anything else has written the field in the call's range. */
void clear_rows_find(const dynamics_call *call, float *field, int threads);

#endif
