/* The three kinds of plan. Rank 0 prints one, and adds it to the report. */
#ifndef CLI_PLAN_PLANS_H
#define CLI_PLAN_PLANS_H

#include <jansson.h>

#include "src/cli/plan/nodes.h"

/* These two are collective. */
pileus_status plan_storm(plan_nodes *nodes, json_t *report, pileus_error *error);
pileus_status plan_microphysics(plan_nodes *nodes, json_t *report, pileus_error *error);

/* Equal tasks on the devices of a StarPU model. For rank 0 alone. */
pileus_status plan_tasks(plan_nodes *nodes, json_t *report, pileus_error *error);

#endif
