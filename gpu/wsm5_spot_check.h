/* Checks WSM5 on arrays that stay in a GPU's workplace: a few columns are copied out before and
 * after a call, and the host steps them again. */
#ifndef GPU_WSM5_SPOT_CHECK_H
#define GPU_WSM5_SPOT_CHECK_H

#include "gpu/workplace.h"

/* All zeros hold nothing. */
typedef struct spot_check {
    gpu_buffer table, columns; /* pinned */
    wsm5_call before, after;   /* on `columns` */
    wsm5_sample sample;
    bool is_pending;
} spot_check;

/* workplace_wsm5(), with a check on the columns from (x, y) on. The grid is the same each time. */
void spot_check_run(spot_check *check, workplace *place, const wsm5_call *call, int x, int y);

/* After a wait, and before the next run. A mismatch is the workplace's failure. */
void spot_check_finish(spot_check *check, workplace *place);
void spot_check_free(spot_check *check, workplace *place);

#endif
