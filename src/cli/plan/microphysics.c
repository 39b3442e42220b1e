/* The split, time and memory of the microphysics on a file, from rates alone. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/timer.h"
#include "src/balance/partition.h"
#include "src/cli/input.h"
#include "src/cli/plan/nodes.h"

typedef struct file_plan {
    const cli_options *options;
    const plan_nodes *nodes;
    wrf_input input;
    cloud_map of_input, map;
    int substeps;
    int per_node, ranks;
    worker_model *workers;
    column_box *even, *balanced;
} file_plan;

static pileus_status survey_file(file_plan *plan, pileus_error *error) {
    const rank_team *team = plan->nodes->team;
    wrf_input *input = &plan->input;
    microphysics_call call;
    TRY(input_open(input, plan->options, team, error));
    TRY(input_read(input, &plan->nodes->hardware, 1.0, error));
    TRY(team_agree(team, patch_call(&input->patch, &input->settings, &call, error), error));
    plan->substeps = call.substeps;
    TRY(team_agree(team, cloud_map_create(&plan->of_input, input->file.size, error), error));
    TRY(team_agree(team, cloud_map_create(&plan->map, input->tiled, error), error));
    cloud_map_survey(&plan->of_input, &input->patch.fields, team);
    cloud_map_repeat(&plan->map, &plan->of_input);
    return PILEUS_OK;
}

static pileus_status split_file(file_plan *plan, pileus_error *error) {
    plan->per_node = plan->nodes->inventory.count;
    plan->ranks = plan->nodes->ranks;
    TRY(ALLOCATE(plan->workers, plan->ranks, error));
    TRY(ALLOCATE(plan->even, plan->ranks, error));
    TRY(ALLOCATE(plan->balanced, plan->ranks, error));
    const double cells = domain_cells(plan->map.size) / plan->ranks;
    for (int r = 0; r < plan->ranks; r++)
        plan->workers[r] =
            r < plan->per_node
                ? worker_from_record(&plan_device(plan->nodes, r)->record, cells, plan->substeps)
                : plan->workers[r - plan->per_node];
    partition_even(plan->map.size, plan->ranks, plan->even);
    return partition_balanced(&plan->map, plan->workers, plan->ranks, plan->balanced, error);
}

typedef struct split_summary {
    double step_seconds, lost, latency_share; /* the last is of the slowest rank's time */
    double rank_bytes, node_bytes, gpu_bytes; /* the most of any */
    int idle, overfull;
} split_summary;

static split_summary summarise(const file_plan *plan, const column_box *boxes) {
    split_summary s = {.step_seconds =
                           partition_makespan(&plan->map, plan->workers, plan->ranks, boxes)};
    const double gpu_cell_bytes =
        (double)sizeof(float) * patch_count_arrays(plan->options->scheme, AT_CELLS);
    double busy = 0.0, on_node = 0.0;
    for (int r = 0; r < plan->ranks; r++) {
        const work_load load = load_of_box(&plan->map, boxes[r]);
        const inventory_item *device = plan_device(plan->nodes, r);
        const double seconds = worker_seconds(&plan->workers[r], load);
        const double bytes = patch_peak_bytes(plan->options->scheme, (double)box_columns(boxes[r]),
                                              plan->map.size.nz);
        const double gpu_bytes = device->gpu == NO_GPU ? 0.0 : gpu_cell_bytes * load.cells;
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

static json_t *report_ranks(const file_plan *plan, const column_box *boxes) {
    json_t *devices = json_array();
    printf("\n%6s %5s  %-8s %27s %8s %12s  %s\n", "rank", "node", "device", "columns, from x and y",
           "share", "step s", "name");
    for (int r = 0; r < plan->ranks; r++) {
        const inventory_item *device = plan_device(plan->nodes, r);
        const column_box box = boxes[r];
        const double share = (double)box_columns(box) / plan->map.size.nx / plan->map.size.ny;
        const double seconds = worker_seconds(&plan->workers[r], load_of_box(&plan->map, box));

        if (r < PLAN_ROWS)
            printf("%6d %5d  %-8s %5d x %-5d at %5d %4d %7.2f%% %12.4g  %s\n", r,
                   r / plan->per_node, device->name, box.nx, box.ny, box.x, box.y, 100.0 * share,
                   seconds, device->record.identity.name);
        if (plan->options->json)
            json_array_append_new(devices,
                                  json_pack("{ss si sI sf sf s[iiii]}", "name", device->name,
                                            "node", r / plan->per_node, "tasks",
                                            (json_int_t)box_columns(box), "share", share, "step_s",
                                            seconds, "box", box.x, box.y, box.nx, box.ny));
    }
    if (plan->ranks > PLAN_ROWS)
        printf("   ...  (--json lists all %d)\n", plan->ranks);
    return devices;
}

static pileus_status report_file(file_plan *plan, json_t *report, pileus_error *error) {
    const double start = timer_now();
    TRY(split_file(plan, error));
    const double planning_seconds = timer_now() - start;
    const int steps = plan->options->steps < 0 ? 1 : plan->options->steps;
    const domain_size size = plan->map.size;
    const split_summary even = summarise(plan, plan->even),
                        balanced = summarise(plan, plan->balanced);
    const split_summary chosen = plan->options->balance ? balanced : even;
    plan_print_heading(plan->nodes, plan->input.file.path, size, steps);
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
                                     input_to_json(&plan->input), "steps", steps, "nodes",
                                     plan->options->nodes, "makespan_s",
                                     chosen.step_seconds * steps, "even_makespan_s",
                                     even.step_seconds * steps, "planning_s", planning_seconds));
    return PILEUS_OK;
}

pileus_status plan_microphysics(plan_nodes *nodes, json_t *report, pileus_error *error) {
    file_plan plan = {.options = nodes->options, .nodes = nodes};
    pileus_status status = survey_file(&plan, error);
    THEN(status, plan_nodes_find(nodes, error));
    if (nodes->team->rank == 0)
        THEN(status, report_file(&plan, report, error));
    free(plan.workers);
    free(plan.even);
    free(plan.balanced);
    cloud_map_free(&plan.of_input);
    cloud_map_free(&plan.map);
    input_close(&plan.input);
    return status;
}
