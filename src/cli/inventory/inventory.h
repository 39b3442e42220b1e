/* Every device of the job, each GPU once, with its record. For devices, tune and plan. */
#ifndef INVENTORY_INVENTORY_H
#define INVENTORY_INVENTORY_H

#include "src/cli/report.h"
#include "src/device/engine.h"
#include "src/device/rates/starpu.h"

typedef struct inventory_item {
    int rank, gpu;     /* the rank that looks after it, and its number there, or NO_GPU */
    int number;        /* among the job's CPUs, or among its GPUs */
    char name[16];     /* such as "cpu0" or "cuda3" */
    bool is_worker;    /* a GPU, or the cores of a rank that has none */
    bool is_repeat;    /* of an earlier item: cores of the same kind */
    double gpu_memory; /* bytes */
    device_record record;
    chosen_settings settings;
} inventory_item;

typedef struct device_inventory {
    int count;
    inventory_item *items;
    bool is_assumed; /* some rates were imported from a model that says they are not measured */
} device_inventory;

/* Collective, and every rank gets all of it, from the store. Free `items` whatever happens. */
pileus_status inventory_take(device_inventory *inventory, const rank_hardware *hardware,
                             const rank_team *team, pileus_error *error);

/* Collective: passes on what each rank has changed in its own items. */
pileus_status inventory_share(device_inventory *inventory, const rank_team *team,
                              pileus_error *error);

/* For rank 0. Adds the devices to the report, exports their rates if that is asked for, and prints
 * each one's speed. It ends with what a run would use, and what the user should do next. */
pileus_status inventory_list(const device_inventory *inventory, const cli_options *options,
                             json_t *report, pileus_error *error);

/* Writes the rates as a folder of StarPU models, FOLDER/codelets/45/pileus_KERNEL.HOST. */
pileus_status rate_files_export(const device_inventory *inventory, const char *folder,
                                pileus_error *error);

/* Writes one model into such a folder, under the file name `name`. */
pileus_status rate_files_write(const starpu_model *model, const char *folder, const char *name,
                               pileus_error *error);

/* One node's devices, from such a folder, or from one model of any kernel, which then stands for
 * clear and cloudy air alike. It has one CPU at most. Free `items` whatever happens. */
pileus_status rate_files_import(const char *path, device_inventory *inventory, pileus_error *error);

#endif
