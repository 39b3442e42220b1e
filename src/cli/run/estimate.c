#include "src/cli/run/estimate.h"

#include <stdlib.h>

#include "src/cli/plan/nodes.h"
#include "src/cli/process/console.h"
#include "src/run/run.h"

static const double TIMING_SECONDS = 1.0;

pileus_status devices_bind(job_devices *devices, const cli_options *options, const rank_team *team,
                           pileus_error *error) {
    *devices = (job_devices){.options = options};
    TRY(hardware_bind(&devices->hardware, team, options->hardware, error));
    devices->room = study_find_room(team, &devices->hardware);
    return PILEUS_OK;
}

/* Real runs may have been of far smaller grids, so their times do not correct a fresh timing. */
static pileus_status find_rates(const rank_hardware *hardware, int gpu, inventory_item *item,
                                pileus_error *error) {
    const rate_store store = store_locate();
    *item = (inventory_item){.gpu = gpu,
                             .gpu_memory = gpu == NO_GPU ? 0.0 : (double)hardware->gpus[gpu].memory,
                             .record.identity = hardware_identity(hardware, gpu)};
    engine_load(&store, &item->record, &item->settings, error);
    if (record_has_storm_rates(&item->record))
        return PILEUS_OK;
    device_record fresh = item->record = (device_record){.identity = item->record.identity};
    return plan_time_device(hardware, item, TIMING_SECONDS, &fresh, error);
}

static pileus_status find_own_item(const rank_hardware *hardware, inventory_item *item,
                                   pileus_error *error) {
    const pileus_status status = find_rates(hardware, hardware->gpu, item, error);
    if (status == PILEUS_OK || hardware->gpu == NO_GPU ||
        hardware->request.device == PILEUS_DEVICE_GPU)
        return status;
    error_append(error, "; the run would use the CPU");
    console_alert(error->message);
    return find_rates(hardware, NO_GPU, item, error);
}

pileus_status devices_measure(job_devices *devices, const rank_team *team, int crews,
                              pileus_error *error) {
    inventory_item own;
    AUTO_FREE int *crew_of = NULL;
    TRY(team_agree(team, find_own_item(&devices->hardware, &own, error), error));
    TRY(team_join_lists(team, TO_FIRST_RANK, (item_list){&own, 1}, sizeof own, &devices->items,
                        error));
    TRY(study_deal_ranks(team, &devices->hardware, crews, &crew_of, error));
    TRY(team_agree(team, ALLOCATE(devices->crew, team->size, error), error));
    const inventory_item *items = devices->items.items;
    for (int r = 0; r < devices->items.count; r++)
        if (crew_of[r] == crew_of[0]) {
            devices->crew[devices->crew_size++] =
                (forecast_device){&items[r].record, items[r].gpu_memory};
            devices->crew_gpus += items[r].gpu != NO_GPU;
        }
    return PILEUS_OK;
}

void devices_free(job_devices *devices) {
    item_list_free(&devices->items);
    free(devices->crew);
}

static void find_misfit(const job_devices *devices, const storm_case *storm,
                        run_estimate *estimate) {
    int workers = 0;
    if (study_least_workers(&devices->room, storm, &workers, &estimate->misfit) == PILEUS_OK &&
        estimate->gpu_bytes > devices->room.gpu_bytes)
        error_set(&estimate->misfit,
                  "it needs %.3g GB on each GPU, and one has room for %.3g GB; use more GPUs",
                  1e-9 * estimate->gpu_bytes, 1e-9 * devices->room.gpu_bytes);
}

pileus_status estimate_run(const job_devices *devices, const storm_case *storm, const char *resumed,
                           run_estimate *estimate, pileus_error *error) {
    const int ranks = devices->crew_size, gpus = devices->crew_gpus;
    const forecast_request request = {.storm = storm,
                                      .size = storm_domain(storm, WORK_COLUMNS),
                                      .node = devices->crew,
                                      .per_node = ranks,
                                      .ranks = ranks,
                                      .link_speed = 1e9 * USUAL_LINK,
                                      .node_link_speed = 1e9 * USUAL_LINK};
    AUTO(pool_free) memory_pool pool = {0};
    step_forecast split[SPLITS] = {{0}};
    TRY(forecast_make(&request, split, &pool, error));
    const bool has_begun = resumed && checkpoint_step(resumed) >= 0;
    const run_size size = run_size_after(
        storm, has_begun ? clock_ticks(&storm->clock, run_last_output(resumed)) : -1);
    *estimate = (run_estimate){
        .size = size,
        .host_bytes =
            run_host_bytes(storm, ranks, gpus > 0, gpus > 0 && !devices->room.insists_on_gpus),
        .gpu_bytes = gpus > 0 ? run_device_bytes(storm, gpus) : 0.0,
        .seconds = (double)size.steps *
                   split[devices->options->balance ? BALANCED_SPLIT : EVEN_SPLIT].step_seconds};
    find_misfit(devices, storm, estimate);
    return PILEUS_OK;
}
