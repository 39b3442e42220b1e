/* The three kinds of plan, and the devices that a plan is for: this job's or those of --rates, on
 * each of --nodes. */
#ifndef CLI_PLAN_NODES_H
#define CLI_PLAN_NODES_H

#include "src/cli/inventory/inventory.h"
#include "src/fields/patch.h"
#include "src/storm/placement/forecast.h"

/* In GB/s. The options have no defaults, so that a plan with no storm can tell that they were
 * given. The second is about half of what an H100's NVLink offers each way. */
static const double USUAL_LINK = 10.0, USUAL_NVLINK = 200.0;

typedef struct plan_nodes {
    const cli_options *options;
    const rank_team *team;
    rank_hardware hardware;
    bool for_storm;

    device_inventory inventory; /* a node's workers, and no other device */
    int ranks;
    bool rates_are_assumed; /* some are guessed, or come from a model that is marked so */

    forecast_request request; /* the caller sets what is stepped, and plan_report() the rest */
    step_forecast split[SPLITS];
    const step_forecast *chosen; /* by --balance */
    memory_pool pool;
} plan_nodes;

/* Collective. The caller sets the first four members. Devices of this job that lack the rates are
 * calibrated. Free the inventory's `items` and the pool whatever happens. */
pileus_status plan_nodes_find(plan_nodes *nodes, pileus_error *error);

/* Calibrates the item's device, and times the storm model on it for about so many seconds, if any.
 * The rates go into `fresh`, and into the item's record. */
pileus_status plan_time_device(const rank_hardware *hardware, inventory_item *item, double seconds,
                               device_record *fresh, pileus_error *error);

/* For rank 0. Makes the forecasts, prints their tables, and adds them to the report. It leaves its
 * last line open. */
pileus_status plan_report(plan_nodes *nodes, const char *input, int64_t steps, json_t *report,
                          pileus_error *error);

/* Collective. Rank 0 then prints the plan and adds it to the report, and may fail alone. */
pileus_status plan_storm(plan_nodes *nodes, json_t *report, pileus_error *error);
pileus_status plan_microphysics(plan_nodes *nodes, json_t *report, pileus_error *error);

/* Equal tasks on the devices of a StarPU model. For rank 0 alone. */
pileus_status plan_tasks(plan_nodes *nodes, json_t *report, pileus_error *error);

#endif
