/* Checks the microphysics on arrays that stay in a GPU's executor: a few columns are copied out
 * before and after a call, and the host steps them again. */
#ifndef EXECUTOR_COLUMN_CHECK_H
#define EXECUTOR_COLUMN_CHECK_H

#include "src/executor/executor.h"

/* All zeros hold nothing. */
typedef struct column_check {
    gpu_buffer table, columns;       /* pinned */
    microphysics_call before, after; /* on `columns` */
    column_sample sample;
    bool is_pending;
} column_check;

/* executor_microphysics(), with a check on the columns from (x, y) on. The grid is the same each
 * time. */
void column_check_run(column_check *check, executor *place, const microphysics_call *call, int x,
                      int y);

/* After a wait, and before the next run. A mismatch is the executor's failure. */
void column_check_finish(column_check *check, executor *place);
void column_check_free(column_check *check, executor *place);

#endif
