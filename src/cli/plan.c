/* pileus plan: the split, time and memory of a case, from rates alone. A node is this job's
 * devices, or those of --rates. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/timer.h"
#include "src/balance/partition.h"
#include "src/cli/commands.h"
#include "src/cli/input.h"
#include "src/cli/plan_tasks.h"
#include "src/cli/rate_files.h"
#include "src/cli/report.h"
#include "src/io/console.h"

enum { MOST_RANKS = 1 << 18, MOST_ROWS = 32 };

static const double GPU_BYTES_PER_CELL = 40.0;

typedef struct case_plan {
    const cli_options *options;
    const rank_team *team;
    rank_hardware hardware;
    device_inventory inventory;
    wrf_file input;
    model_patch patch;
    cloud_map of_input, map;
    int substeps;
    int per_node, ranks; /* the node's workers are the first items of the inventory */
    worker_model *workers;
    column_box *even, *balanced;
} case_plan;

static pileus_status calibrate_item(const case_plan *plan, inventory_item *item,
                                    pileus_error *error) {
    const rate_store store = store_locate();
    device_record fresh = {.identity = item->record.identity};
    TRY(engine_calibrate_device(&plan->hardware, item->gpu, &fresh, error));
    record_merge(&item->record, &fresh);
    if (!item->is_repeat && store_add(&store, &fresh, error) != PILEUS_OK)
        console_notice("%s", error->message);
    return PILEUS_OK;
}

/* A rank's cores come before its GPUs. They are calibrated last, to take over if no GPU works. */
static pileus_status calibrate_own_items(case_plan *plan, pileus_error *error) {
    bool has_worker = false;
    for (int i = plan->inventory.count - 1; i >= 0; i--) {
        inventory_item *item = &plan->inventory.items[i];
        if (item->rank != plan->team->rank)
            continue;
        item->is_worker |= item->gpu == NO_GPU && !has_worker && plan->hardware.gpu_users < 2;
        const bool needs_rates = item->is_worker && !record_is_calibrated(&item->record);
        const pileus_status status = needs_rates ? calibrate_item(plan, item, error) : PILEUS_OK;
        if (status != PILEUS_OK &&
            (item->gpu == NO_GPU || plan->options->hardware.device == PILEUS_DEVICE_GPU))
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

static pileus_status find_devices(case_plan *plan, pileus_error *error) {
    if (plan->options->rates)
        return team_agree(plan->team,
                          rate_files_import(plan->options->rates, &plan->inventory, error), error);
    TRY(inventory_take(&plan->inventory, &plan->hardware, plan->team, error));
    TRY(team_agree(plan->team, calibrate_own_items(plan, error), error));
    return inventory_share(&plan->inventory, plan->team, error);
}

static pileus_status survey_case(case_plan *plan, pileus_error *error) {
    const rank_team *team = plan->team;
    domain_size size;
    wsm5_call call;
    TRY(input_open(plan->options, team, &plan->input, error));
    TRY(input_tiled_size(plan->options, &plan->input, &size, error));
    TRY(input_read(&plan->input, team, &plan->hardware, 1.0, &plan->patch, error));
    const pileus_wsm5_settings settings = input_settings(plan->options, &plan->input);
    TRY(team_agree(team, patch_call(&plan->patch, &settings, &call, error), error));
    plan->substeps = call.substeps;
    TRY(team_agree(team, cloud_map_create(&plan->of_input, plan->input.size, error), error));
    TRY(team_agree(team, cloud_map_create(&plan->map, size, error), error));
    cloud_map_survey(&plan->of_input, &plan->patch, team);
    cloud_map_repeat(&plan->map, &plan->of_input);
    return PILEUS_OK;
}

static const inventory_item *device_of(const case_plan *plan, int rank) {
    return &plan->inventory.items[rank % plan->per_node];
}

static pileus_status split_case(case_plan *plan, pileus_error *error) {
    for (int i = 0; i < plan->inventory.count; i++)
        if (plan->inventory.items[i].is_worker)
            plan->inventory.items[plan->per_node++] = plan->inventory.items[i];
    if (plan->per_node == 0 || (double)plan->per_node * plan->options->nodes > MOST_RANKS)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--nodes %d of %d devices each are not 1 to %d ranks", plan->options->nodes,
                    plan->per_node, MOST_RANKS);
    plan->ranks = plan->per_node * plan->options->nodes;
    TRY(ALLOCATE(plan->workers, plan->ranks, error));
    TRY(ALLOCATE(plan->even, plan->ranks, error));
    TRY(ALLOCATE(plan->balanced, plan->ranks, error));
    const double cells = domain_cells(plan->map.size) / plan->ranks;
    for (int r = 0; r < plan->ranks; r++)
        plan->workers[r] = r < plan->per_node ? worker_from_record(&device_of(plan, r)->record,
                                                                   cells, plan->substeps)
                                              : plan->workers[r - plan->per_node];
    partition_even(plan->map.size, plan->ranks, plan->even);
    return partition_balanced(&plan->map, plan->workers, plan->ranks, plan->balanced, error);
}

typedef struct split_summary {
    double step_seconds, lost, latency_share; /* the last is of the slowest rank's time */
    double rank_bytes, node_bytes, gpu_bytes; /* the most of any */
    int idle, overfull;
} split_summary;

static split_summary summarise(const case_plan *plan, const column_box *boxes) {
    split_summary s = {.step_seconds =
                           partition_makespan(&plan->map, plan->workers, plan->ranks, boxes)};
    double busy = 0.0, on_node = 0.0;
    for (int r = 0; r < plan->ranks; r++) {
        const work_load load = load_of_box(&plan->map, boxes[r]);
        const inventory_item *device = device_of(plan, r);
        const double seconds = worker_seconds(&plan->workers[r], load);
        const double bytes = patch_peak_bytes((double)box_columns(boxes[r]), plan->map.size.nz);
        const double gpu_bytes = device->gpu == NO_GPU ? 0.0 : GPU_BYTES_PER_CELL * load.cells;
        busy += seconds;
        on_node = bytes + (r % plan->per_node ? on_node : 0.0);
        s.rank_bytes = fmax(s.rank_bytes, bytes);
        s.node_bytes = fmax(s.node_bytes, on_node);
        s.gpu_bytes = fmax(s.gpu_bytes, gpu_bytes);
        s.idle += load.cells == 0.0;
        s.overfull += device->gpu_memory > 0.0 && gpu_bytes > device->gpu_memory;
        if (seconds == s.step_seconds)
            s.latency_share = plan->workers[r].fixed / seconds;
    }
    s.lost = fmax(1.0 - busy / ((plan->ranks - s.idle) * s.step_seconds), 0.0);
    return s;
}

static json_t *report_split(const char *name, split_summary s, int steps) {
    printf("%-9s %12.4g %12.4g %10.1f%% %10d %12.4g %12.4g %12.4g\n", name, s.step_seconds,
           s.step_seconds * steps, 100.0 * s.lost, s.idle, 1e-9 * s.rank_bytes, 1e-9 * s.node_bytes,
           1e-9 * s.gpu_bytes);
    return json_pack("{sf sf sf si sf sf sf}", "step_s", s.step_seconds, "makespan_s",
                     s.step_seconds * steps, "imbalance", s.lost, "idle_ranks", s.idle,
                     "rank_memory_bytes", s.rank_bytes, "node_memory_bytes", s.node_bytes,
                     "gpu_memory_bytes", s.gpu_bytes);
}

static json_t *report_ranks(const case_plan *plan, const column_box *boxes) {
    json_t *devices = json_array();
    printf("\n%6s %5s  %-8s %27s %8s %12s  %s\n", "rank", "node", "device", "columns, from x and y",
           "share", "step s", "name");
    for (int r = 0; r < plan->ranks; r++) {
        char name[32];
        const column_box box = boxes[r];
        const double share = (double)box_columns(box) / plan->map.size.nx / plan->map.size.ny;
        const double seconds = worker_seconds(&plan->workers[r], load_of_box(&plan->map, box));
        inventory_name(device_of(plan, r), name, sizeof name);
        if (r < MOST_ROWS)
            printf("%6d %5d  %-8s %5d x %-5d at %5d %4d %7.2f%% %12.4g  %s\n", r,
                   r / plan->per_node, name, box.nx, box.ny, box.x, box.y, 100.0 * share, seconds,
                   device_of(plan, r)->record.identity.name);
        if (plan->options->json)
            json_array_append_new(devices,
                                  json_pack("{ss si sI sf sf s[iiii]}", "name", name, "node",
                                            r / plan->per_node, "tasks",
                                            (json_int_t)box_columns(box), "share", share, "step_s",
                                            seconds, "box", box.x, box.y, box.nx, box.ny));
    }
    if (plan->ranks > MOST_ROWS)
        printf("   ...  (--json lists all %d)\n", plan->ranks);
    return devices;
}

static pileus_status report_case(case_plan *plan, json_t *report, pileus_error *error) {
    const double start = timer_now();
    TRY(split_case(plan, error));
    const double planning_seconds = timer_now() - start;
    const int steps = plan->options->steps < 0 ? 1 : plan->options->steps;
    const domain_size size = plan->map.size;
    const split_summary even = summarise(plan, plan->even),
                        balanced = summarise(plan, plan->balanced);
    const split_summary chosen = plan->options->balance ? balanced : even;
    printf("Prediction, not a measurement, for %s: %d x %d x %d cells, %d step%s, %d rank%s on %d "
           "node%s\n",
           plan->input.path, size.nx, size.ny, size.nz, steps, steps == 1 ? "" : "s", plan->ranks,
           plan->ranks > 1 ? "s" : "", plan->options->nodes, plan->options->nodes > 1 ? "s" : "");
    json_object_set_new(report, "devices",
                        report_ranks(plan, plan->options->balance ? plan->balanced : plan->even));
    printf("\n%-9s %12s %12s %11s %10s %12s %12s %12s\n", "split", "step s", "all steps s",
           "imbalance", "idle ranks", "GB a rank", "GB a node", "GB a GPU");
    json_object_set_new(report, "even", report_split("even", even, steps));
    json_object_set_new(report, "balanced", report_split("balanced", balanced, steps));
    printf("\nBalancing makes it %.2f times as fast. Of the slowest rank's step, %.0f%% does not "
           "shrink with more ranks.\n",
           even.step_seconds / balanced.step_seconds, 100.0 * chosen.latency_share);
    if (chosen.overfull > 0)
        printf(
            "On %d GPUs the fields do not fit, so every step there would also pay for transfers.\n",
            chosen.overfull);
    json_object_update_new(report,
                           json_pack("{sb so si si sf sf sf}", "predicted", true, "input",
                                     input_to_json(plan->options, &plan->input), "steps", steps,
                                     "nodes", plan->options->nodes, "makespan_s",
                                     chosen.step_seconds * steps, "even_makespan_s",
                                     even.step_seconds * steps, "planning_s", planning_seconds));
    return PILEUS_OK;
}

static pileus_status make_plan(case_plan *plan, json_t *report, pileus_error *error) {
    const cli_options *options = plan->options;
    const rank_team *team = plan->team;
    if (team_max(team, options->tasks > 0 || options->size > 0.0) > 0.0)
        return team_agree(team, team->rank == 0 ? plan_tasks(options, report, error) : PILEUS_OK,
                          error);
    TRY(survey_case(plan, error));
    TRY(find_devices(plan, error));
    return team_agree(team, team->rank == 0 ? report_case(plan, report, error) : PILEUS_OK, error);
}

pileus_status command_plan(const cli_options *options, const rank_team *team, pileus_error *error) {
    case_plan plan = {.options = options, .team = team};
    TRY(hardware_bind(&plan.hardware, team, options->hardware, error));
    json_t *report = report_begin(team, &plan.hardware, plan.hardware.gpu, 1.0 / team->size);
    pileus_status status = make_plan(&plan, report, error);
    if (status == PILEUS_OK)
        status = report_finish(json_incref(report), options, team, error);
    json_decref(report);
    free(plan.inventory.items);
    free(plan.workers);
    free(plan.even);
    free(plan.balanced);
    cloud_map_free(&plan.of_input);
    cloud_map_free(&plan.map);
    patch_free(&plan.patch);
    wrf_close(&plan.input);
    return status;
}
