/* Runs the microphysics on all ranks, in rounds of steps, and moves columns between the ranks when
 * the balancer says so. */
#ifndef RUN_STEPPER_H
#define RUN_STEPPER_H

#include "src/balance/timeline.h"
#include "src/device/engine.h"
#include "src/fields/patch.h"

typedef struct stepping_request {
    microphysics_settings settings;
    int steps;
    bool balance;
    bool is_added[MOST_MP_ARRAYS]; /* to the patch: rates before the steps, diagnostics after */
} stepping_request;

typedef struct stepping_report {
    double seconds;    /* by the wall clock: steps, transfers, moves and diagnostics */
    double work_share; /* this rank's, at the end, with cloud counted at what it costs rank 0 */
    run_timeline timeline;
} stepping_report;

/* Collective. The patches come in the even split. Free the timeline's pool whatever happens. */
pileus_status stepper_run(rank_engine *engine, model_patch *patch, const stepping_request *request,
                          stepping_report *report, pileus_error *error);

#endif
