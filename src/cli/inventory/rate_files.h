/* The job's rates as a folder of StarPU models, FOLDER/codelets/45/pileus_KERNEL.HOST, and back. */
#ifndef INVENTORY_RATE_FILES_H
#define INVENTORY_RATE_FILES_H

#include "src/cli/inventory/inventory.h"
#include "src/device/rates/starpu.h"

pileus_status rate_files_export(const device_inventory *inventory, const char *folder,
                                pileus_error *error);

/* Writes one model into such a folder, under the file name `name`. */
pileus_status rate_files_write(const starpu_model *model, const char *folder, const char *name,
                               pileus_error *error);

/* One node's devices, from such a folder, or from one model of any kernel, which then stands for
 * clear and cloudy air alike. There is one CPU among them at most. Free `items` whatever happens.
 */
pileus_status rate_files_import(const char *path, device_inventory *inventory, pileus_error *error);

#endif
