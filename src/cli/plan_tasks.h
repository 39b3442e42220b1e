/* pileus plan --tasks: places equal tasks on the devices of a StarPU model. */
#ifndef CLI_PLAN_TASKS_H
#define CLI_PLAN_TASKS_H

#include <jansson.h>

#include "src/cli/options.h"

/* For one rank: prints the plan, and adds it to the report. */
pileus_status plan_tasks(const cli_options *options, json_t *report, pileus_error *error);

#endif
