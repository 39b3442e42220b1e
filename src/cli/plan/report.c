/* The tables of a plan: each rank's share, and the step with the even and the balanced split. Only
 * a storm has modes and messages. */
#include "src/cli/report.h"
#include "base/timer.h"
#include "src/cli/plan/nodes.h"

enum { MOST_PRINTED_RANKS = 32 };

static const char *const PART_NAMES[FORECAST_PARTS] = {"columns",    "modes",     "halos",
                                                       "transposes", "multigrid", "iteration"};

static bool has_part(const plan_nodes *nodes, int part) {
    const storm_case *storm = nodes->request.storm;
    if (!storm)
        return false;
    if (part == FORECAST_ITERATION)
        return case_iterates(storm);
    return part != (storm->pressure_depth > 0 ? FORECAST_TRANSPOSES : FORECAST_MULTIGRID);
}

static pileus_status make_forecasts(plan_nodes *nodes, pileus_error *error) {
    const device_inventory *node = &nodes->inventory;
    forecast_request *request = &nodes->request;
    forecast_device *devices = NULL;
    TRY(ALLOCATE_IN(&nodes->pool, devices, node->count, error));
    for (int d = 0; d < node->count; d++) {
        devices[d] = (forecast_device){&node->items[d].record, node->items[d].gpu_memory};
        request->may_go_back |=
            node->items[d].gpu != NO_GPU && nodes->options->hardware.device == PILEUS_DEVICE_AUTO;
    }
    request->node = devices;
    request->per_node = node->count;
    request->ranks = nodes->ranks;
    nodes->chosen = &nodes->split[nodes->options->balance ? BALANCED_SPLIT : EVEN_SPLIT];
    return forecast_make(request, nodes->split, &nodes->pool, error);
}

static void report_rank(const plan_nodes *nodes, int r, json_t *devices) {
    const rank_forecast *rank = &nodes->chosen->rank[r];
    const inventory_item *device = &nodes->inventory.items[r % nodes->inventory.count];
    const column_box box = rank->box[WORK_COLUMNS], modes = rank->box[WORK_MODES];
    const double share = (double)box_columns(box) / nodes->request.size.nx / nodes->request.size.ny,
                 *seconds = rank->seconds;
    const int node = r / nodes->inventory.count;
    if (r < MOST_PRINTED_RANKS) {
        printf("%6d %5d  %-8s %5d x %-5d at %5d %4d %7.2f%%", r, node, device->name, box.nx, box.ny,
               box.x, box.y, 100.0 * share);
        printf(nodes->for_storm ? " %10.3g %6d %10.3g" : " %10.3g", seconds[FORECAST_COLUMNS],
               modes.ny, seconds[FORECAST_MODES]);
        printf(" %8.3g %8.3g  %s\n", 1e-9 * rank->host_bytes, 1e-9 * rank->gpu_bytes,
               device->record.identity.name);
    }
    if (!nodes->options->json)
        return;
    json_t *json =
        json_pack("{ss si sI sf s[iiii] sf sf sf}", "name", device->name, "node", node, "tasks",
                  (json_int_t)box_columns(box), "share", share, "box", box.x, box.y, box.nx, box.ny,
                  nodes->for_storm ? "columns_s" : "step_s", seconds[FORECAST_COLUMNS],
                  "memory_bytes", rank->host_bytes, "gpu_memory_bytes", rank->gpu_bytes);
    if (nodes->for_storm)
        ADD_MEMBERS(json, "{si si sf}", "first_mode", modes.y, "modes", modes.ny, "modes_s",
                    seconds[FORECAST_MODES]);
    json_array_append_new(devices, json);
}

static json_t *report_split(const plan_nodes *nodes, int split, int64_t steps) {
    const step_forecast *f = &nodes->split[split];
    const double makespan = f->step_seconds * (double)steps;
    json_t *json =
        json_pack("{sf sf sf si sf sf sf}", "step_s", f->step_seconds, "makespan_s", makespan,
                  "imbalance", f->lost, "idle_ranks", f->idle, "rank_memory_bytes", f->host_bytes,
                  "node_memory_bytes", f->node_bytes, "gpu_memory_bytes", f->gpu_bytes);
    if (nodes->for_storm)
        ADD_MEMBERS(json, "{s{} si}", "parts_s", "ranks_with_modes", f->with_modes);
    printf("%-9s", split == EVEN_SPLIT ? "even" : "balanced");
    for (int part = 0; part < FORECAST_PARTS && nodes->for_storm; part++) {
        if (has_part(nodes, part))
            printf(" %12.3g", f->seconds[part]);
        ADD_MEMBERS(json_object_get(json, "parts_s"), "{sf}", PART_NAMES[part], f->seconds[part]);
    }
    printf(" %10.3g %12.4g %9.1f%% %5d %10.3g %9.3g\n", f->step_seconds, makespan, 100.0 * f->lost,
           f->idle, 1e-9 * f->node_bytes, 1e-9 * f->gpu_bytes);
    return json;
}

pileus_status plan_report(plan_nodes *nodes, const char *input, int64_t steps, json_t *report,
                          pileus_error *error) {
    const double start = timer_now();
    TRY(make_forecasts(nodes, error));
    const double planning_seconds = timer_now() - start,
                 even = nodes->split[EVEN_SPLIT].step_seconds;
    const domain_size size = nodes->request.size;
    const int ranks = nodes->ranks, count = nodes->options->nodes;
    printf("Prediction, not a measurement, for %s: %d x %d x %d cells, %lld step%s, "
           "%d rank%s on %d node%s\n",
           input, size.nx, size.ny, size.nz, (long long)steps, plural((double)steps), ranks,
           plural(ranks), count, plural(count));
    printf("\n%6s %5s  %-8s %27s %8s %10s%s %8s %8s  name\n", "rank", "node", "device",
           "columns, from x and y", "share", "columns s",
           nodes->for_storm ? "  modes    modes s" : "", "host GB", "GPU GB");
    json_t *devices = json_array();
    for (int r = 0; r < ranks; r++)
        report_rank(nodes, r, devices);
    if (ranks > MOST_PRINTED_RANKS)
        printf("   ...  (--json lists all %d)\n", ranks);
    printf("\n%-9s", "split");
    for (int part = 0; part < FORECAST_PARTS; part++)
        if (has_part(nodes, part))
            printf(" %10s s", PART_NAMES[part]);
    printf(" %10s %12s %10s %5s %10s %9s\n", "step s", "all steps s", "imbalance", "idle",
           "GB a node", "GB a GPU");
    json_object_set_new(report, "even", report_split(nodes, EVEN_SPLIT, steps));
    json_object_set_new(report, "balanced", report_split(nodes, BALANCED_SPLIT, steps));
    printf("\nBalancing makes it %.2f times as fast.",
           even / nodes->split[BALANCED_SPLIT].step_seconds);
    ADD_MEMBERS(report, "{sb so sI si sf sf sf}", "predicted", true, "devices", devices, "steps",
                (json_int_t)steps, "nodes", count, "makespan_s",
                nodes->chosen->step_seconds * (double)steps, "even_makespan_s",
                even * (double)steps, "planning_s", planning_seconds);
    return PILEUS_OK;
}
