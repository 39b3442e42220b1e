/* pileus plan CASE_FOLDER */
#ifndef CLI_PLAN_STORM_H
#define CLI_PLAN_STORM_H

#include "src/cli/plan_node.h"

/* Collective. Rank 0 prints the plan, and adds it to the report. */
pileus_status plan_storm(plan_nodes *nodes, json_t *report, pileus_error *error);

#endif
