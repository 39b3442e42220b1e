/* What pileus devices and pileus tune say about the job's devices. */
#ifndef INVENTORY_LISTING_H
#define INVENTORY_LISTING_H

#include "src/cli/inventory/inventory.h"
#include "src/cli/report.h"

/* For rank 0. Adds the devices to the report, exports their rates if that is asked for, and prints
 * each one's speed. It ends with what a run would use, and what the user should do next. */
pileus_status inventory_list(const device_inventory *inventory, const cli_options *options,
                             json_t *report, pileus_error *error);

#endif
