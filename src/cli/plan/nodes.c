#include "src/cli/plan/nodes.h"

#include "base/memory.h"
#include "src/cli/process/console.h"
#include "src/storm/placement/tuner.h"

#include <stdlib.h>

enum { MOST_RANKS = 1 << 18 };

static const double STORM_CALIBRATION_SECONDS = 2.0;

pileus_status plan_time_device(const rank_hardware *hardware, inventory_item *item, double seconds,
                               device_record *fresh, pileus_error *error) {
    TRY(engine_calibrate_device(hardware, item->gpu, fresh, error));
    if (seconds > 0.0) {
        AUTO(close_context) pileus_context *context = NULL;
        progress_say("Timing the storm model on %s; pileus tune is more thorough",
                     fresh->identity.name);
        TRY(hardware_open(hardware, item->gpu, &context, error));
        context->options.tuning = item->settings.tuning;
        TRY(storm_tune(context, fresh, seconds, NULL, error));
    }
    record_merge(&item->record, fresh);
    return PILEUS_OK;
}

static pileus_status calibrate_item(const plan_nodes *nodes, inventory_item *item,
                                    pileus_error *error) {
    const rate_store store = store_locate();
    device_record fresh = {.identity = item->record.identity};
    TRY(plan_time_device(&nodes->hardware, item, nodes->for_storm ? STORM_CALIBRATION_SECONDS : 0.0,
                         &fresh, error));
    if (!item->is_repeat && store_add(&store, &fresh, error) != PILEUS_OK)
        console_notice("%s", error->message);
    return PILEUS_OK;
}

/* A rank's cores come before its GPUs. They are calibrated last, to take over if no GPU works. */
static pileus_status calibrate_own_items(plan_nodes *nodes, pileus_error *error) {
    bool has_worker = false;
    for (int i = nodes->inventory.count - 1; i >= 0; i--) {
        inventory_item *item = &nodes->inventory.items[i];
        if (item->rank != nodes->team->rank)
            continue;
        item->is_worker |= item->gpu == NO_GPU && !has_worker && nodes->hardware.gpu_users < 2;
        const bool needs_rates =
            item->is_worker &&
            !(nodes->for_storm ? record_has_storm_rates : record_is_calibrated)(&item->record);
        const pileus_status status = needs_rates ? calibrate_item(nodes, item, error) : PILEUS_OK;
        if (status != PILEUS_OK &&
            (item->gpu == NO_GPU || nodes->options->hardware.device == PILEUS_DEVICE_GPU))
            return status;
        if (status != PILEUS_OK) {
            error_append(error, "; planning without that GPU");
            console_alert(error->message);
            item->is_worker = false;
        }
        has_worker |= item->is_worker;
    }
    return PILEUS_OK;
}

/* For --gpus-per-node: the node gets that many GPUs, in turn like those that it has, and no other
 * worker. */
static pileus_status repeat_gpus(device_inventory *node, int wanted, pileus_error *error) {
    int gpus = 0;
    for (int i = 0; i < node->count; i++)
        if (node->items[i].gpu != NO_GPU)
            node->items[gpus++] = node->items[i];
    if (gpus == 0)
        return BAD_INPUT(error, "--gpus-per-node needs a GPU's rates, and there are none; plan "
                                "where there is a GPU, or give --rates, such as input/assumed-gpu");
    inventory_item *items = NULL;
    TRY(ALLOCATE(items, wanted, error));
    for (int g = 0; g < wanted; g++) {
        items[g] = node->items[g % gpus];
        snprintf(items[g].name, sizeof items[g].name, "cuda%d", g);
    }
    free(node->items);
    node->items = items;
    node->count = wanted;
    return PILEUS_OK;
}

pileus_status plan_nodes_find(plan_nodes *nodes, pileus_error *error) {
    const rank_team *team = nodes->team;
    if (nodes->options->rates) {
        TRY(team_agree(team, rate_files_import(nodes->options->rates, &nodes->inventory, error),
                       error));
    } else {
        TRY(inventory_take(&nodes->inventory, &nodes->hardware, team, error));
        TRY(team_agree(team, calibrate_own_items(nodes, error), error));
        TRY(inventory_share(&nodes->inventory, team, error));
    }
    inventory_item *items = nodes->inventory.items;
    int workers = 0, guessed = 0;
    for (int i = 0; i < nodes->inventory.count; i++) {
        const bool has_own = nodes->for_storm && record_has_storm_rates(&items[i].record);
        if (items[i].is_worker && (has_own || record_is_calibrated(&items[i].record))) {
            guessed += nodes->for_storm && !has_own;
            items[workers++] = items[i];
        }
    }
    nodes->inventory.count = workers;
    if (workers == 0)
        return BAD_INPUT(error, "no device has rates of the microphysics%s",
                         nodes->options->rates ? "; with those of a storm, give a case's folder"
                                               : "");
    if (nodes->options->gpus_per_node > 0)
        TRY(team_agree(team, repeat_gpus(&nodes->inventory, nodes->options->gpus_per_node, error),
                       error));
    if ((double)nodes->inventory.count * nodes->options->nodes > MOST_RANKS)
        return BAD_INPUT(error, "--nodes %d of %d devices each are not 1 to %d ranks",
                         nodes->options->nodes, nodes->inventory.count, MOST_RANKS);
    nodes->ranks = nodes->inventory.count * nodes->options->nodes;
    nodes->rates_are_assumed = nodes->inventory.is_assumed || guessed > 0;
    if (guessed > 0)
        console_warning("%d of a node's %d devices have no rates of the storm model, so theirs are "
                        "guessed from the microphysics; pileus tune measures them",
                        guessed, workers);
    return PILEUS_OK;
}
