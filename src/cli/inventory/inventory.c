#include "src/cli/inventory/inventory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "gpu/lu/rates.h"
#include "src/cli/process/console.h"
#include "src/device/rates/record_json.h"
#include "src/device/rates/solver_rates.h"

static pileus_status gather(device_inventory *inventory, const inventory_item *own, int count,
                            const rank_team *team, pileus_error *error) {
    void *all = NULL;
    const pileus_status status =
        team_gather_lists(team, own, count, sizeof *own, &all, &inventory->count, error);
    free(inventory->items);
    inventory->items = all;
    return status;
}

static void number_items(device_inventory *inventory) {
    int counts[2] = {0, 0};
    for (inventory_item *item = inventory->items; item < inventory->items + inventory->count;
         item++) {
        item->number = counts[item->gpu != NO_GPU]++;
        for (const inventory_item *earlier = inventory->items; earlier < item && !item->is_repeat;
             earlier++)
            item->is_repeat = identity_equal(&earlier->record.identity, &item->record.identity);
    }
}

pileus_status inventory_take(device_inventory *inventory, const rank_hardware *hardware,
                             const rank_team *team, pileus_error *error) {
    const rate_store store = store_locate();
    inventory_item *own = NULL;
    pileus_error trouble;
    pileus_status stored = PILEUS_OK,
                  status = team_agree(team, ALLOCATE(own, hardware->visible + 1, error), error);
    int count = 0;
    for (int gpu = NO_GPU; gpu < hardware->visible && status == PILEUS_OK; gpu++) {
        if (gpu != NO_GPU && !hardware->looks_after[gpu])
            continue;
        inventory_item *item = &own[count++];
        *item =
            (inventory_item){.rank = team->rank,
                             .gpu = gpu,
                             .is_worker = gpu != NO_GPU || hardware->gpu == NO_GPU,
                             .gpu_memory = gpu == NO_GPU ? 0.0 : (double)hardware->gpus[gpu].memory,
                             .record.identity = hardware_identity(hardware, gpu)};
        if (engine_load(&store, &item->record, &item->settings, &trouble) != PILEUS_OK)
            stored = PILEUS_ERROR_INPUT;
    }
    if (team_first_failure(team, stored, &trouble) != PILEUS_OK)
        console_notice("%s", trouble.message);
    THEN(status, gather(inventory, own, count, team, error));
    if (status == PILEUS_OK)
        number_items(inventory);
    free(own);
    return status;
}

pileus_status inventory_share(device_inventory *inventory, const rank_team *team,
                              pileus_error *error) {
    int first = 0, count = 0;
    for (int i = 0; i < inventory->count; i++) {
        first += inventory->items[i].rank < team->rank;
        count += inventory->items[i].rank == team->rank;
    }
    return gather(inventory, inventory->items + first, count, team, error);
}

void inventory_name(const inventory_item *item, char *name, size_t size) {
    snprintf(name, size, "%s%d", item->gpu == NO_GPU ? "cpu" : "cuda", item->number);
}

static void print_curve(int kernel, const rate_curve *curve) {
    for (const measured_rate *rate = curve->at; rate < curve->at + curve->sizes; rate++) {
        printf("  %-15s %10.0f %s %7.0f %13.1f %12.1f", kernel_names[kernel], rate->size,
               kernel_is_copy(kernel) ? "bytes" : "cells", rate->count, 1e6 * rate->mean,
               1e6 * rate->deviation);
        if (kernel_is_copy(kernel))
            printf(" %10.4g GB/s\n", 1e-9 * rate->size / rate->mean);
        else
            printf(" %10.4g ns/cell\n", 1e9 * rate->mean / rate->size);
    }
}

static void print_settings(const inventory_item *item) {
    pileus_tuning tuning = item->settings.tuning;
    const device_record *record = &item->record;
    for (int knob = 0; knob < KNOBS; knob++)
        if (tuning_knobs[knob].for_gpu == record->identity.is_gpu)
            printf("  setting %s = %d (level: %s)\n", tuning_knobs[knob].name,
                   *knob_value(&tuning, knob), settings_level_name(item->settings.level[knob]));
    if (!record->has_crossover)
        return;
    printf("  crossover: with transfers counted, the host is faster ");
    if (isinf(record->crossover_cells) || record->crossover_cells == 0.0)
        puts(record->crossover_cells == 0.0 ? "never" : "always");
    else
        printf("below %.0f cells\n", record->crossover_cells);
}

static void print_solver_rates(const pileus_lu_rates *rates, bool of_gpu) {
    if (!solver_rates_has_fronts(rates, of_gpu)) {
        puts("  the solver's rates are defaults, unmeasured: pileus tune measures them");
        return;
    }
    for (const rate_field *field = SOLVER_RATES; field < SOLVER_RATES + SOLVER_RATE_COUNT; field++)
        for (int i = 0; i < field->count; i++) {
            char size[32] = "";
            if (field->count > 1)
                snprintf(size, sizeof size, "%d order", solver_rates_order(i));
            if (rate_values(rates, field)[i] > 0.0)
                printf("  %-14s %17s %45.4g %s\n", field->kernel, size,
                       field->scale * rate_values(rates, field)[i], field->unit);
        }
    if (!of_gpu)
        return;
    const pileus_lu_rates whole = solver_rates_complete(rates, 1);
    const int first = rates_first_cublas_class(&whole);
    if (first == PILEUS_LU_RATE_CLASSES)
        puts("  the solver never uses cuBLAS");
    else
        printf("  the solver uses cuBLAS above order %d%s\n", 8 << first,
               rates->cublas_flops_per_second[first] > 0.0 ? "" : " (unmeasured)");
}

void inventory_print(const device_inventory *inventory) {
    for (const inventory_item *item = inventory->items; item < inventory->items + inventory->count;
         item++) {
        if (item->is_repeat)
            continue;
        char name[32];
        inventory_name(item, name, sizeof name);
        printf("\n%s: %s %s\n", name, item->record.identity.name, item->record.identity.uuid);
        print_settings(item);
        if (record_is_calibrated(&item->record))
            printf("  %-15s %16s %7s %13s %12s %10s\n", "kernel", "size", "count", "mean us",
                   "deviation us", "rate");
        else
            puts("  no rates yet: pileus tune, or any run, measures them");
        for (int kernel = 0; kernel < KERNELS; kernel++)
            print_curve(kernel, &item->record.curve[kernel]);
        print_solver_rates(&item->record.solver, item->gpu != NO_GPU);
    }
}

static json_t *item_to_json(const inventory_item *item) {
    pileus_tuning tuning = item->settings.tuning;
    json_t *json = record_to_json(&item->record), *settings = json_object();
    for (int knob = 0; knob < KNOBS; knob++)
        if (tuning_knobs[knob].for_gpu == item->record.identity.is_gpu)
            json_object_set_new(settings, tuning_knobs[knob].name,
                                json_pack("{si ss}", "value", *knob_value(&tuning, knob), "level",
                                          settings_level_name(item->settings.level[knob])));
    char name[32];
    inventory_name(item, name, sizeof name);
    json_object_update_new(
        json, json_pack("{ss si so}", "id", name, "rank", item->rank, "settings", settings));
    return json;
}

json_t *inventory_to_json(const device_inventory *inventory) {
    json_t *list = json_array();
    for (int i = 0; i < inventory->count; i++)
        if (!inventory->items[i].is_repeat)
            json_array_append_new(list, item_to_json(&inventory->items[i]));
    return list;
}
