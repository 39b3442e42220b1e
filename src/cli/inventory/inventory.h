/* Every device of the job, each GPU once, with its record. For devices, tune and plan. */
#ifndef INVENTORY_INVENTORY_H
#define INVENTORY_INVENTORY_H

#include "src/device/engine.h"

typedef struct inventory_item {
    int rank, gpu;     /* the rank that looks after it, and its number there, or NO_GPU */
    int number;        /* among the job's CPUs, or among its GPUs */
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

/* "cpu0" or "cuda3" */
void inventory_name(const inventory_item *item, char *name, size_t size);

#endif
