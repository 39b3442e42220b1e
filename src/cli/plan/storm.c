/* The split, time and memory of a storm, and what limits its speed. */
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "src/cli/plan/nodes.h"
#include "src/cli/run/report.h"
#include "src/output/schedule.h"
#include "src/storm/placement/forecast.h"

/* In GB/s. The option has no default, so that a plan with no storm can tell that it was given. */
static const double USUAL_LINK = 10.0;

static const char *const PART_NAMES[FORECAST_PARTS] = {"columns", "modes", "halos", "transposes"};

typedef struct storm_plan {
    const plan_nodes *nodes;
    storm_case storm;
    forecast_device *devices;
    forecast_request request;
    storm_forecast even, balanced;
} storm_plan;

static pileus_status make_forecasts(storm_plan *plan, pileus_error *error) {
    const cli_options *options = plan->nodes->options;
    const device_inventory *node = &plan->nodes->inventory;
    TRY(ALLOCATE(plan->devices, node->count, error));
    bool has_gpu = false;
    for (int d = 0; d < node->count; d++) {
        plan->devices[d] = (forecast_device){&node->items[d].record, node->items[d].gpu_memory};
        has_gpu = has_gpu || node->items[d].gpu != NO_GPU;
    }
    plan->request = (forecast_request){
        .storm = &plan->storm,
        .node = plan->devices,
        .per_node = node->count,
        .ranks = plan->nodes->ranks,
        .link_speed = 1e9 * (options->link > 0.0 ? options->link : USUAL_LINK),
        .may_go_back = has_gpu && options->hardware.device == PILEUS_DEVICE_AUTO};
    TRY(forecast_make(&plan->request, false, &plan->even, error));
    return forecast_make(&plan->request, true, &plan->balanced, error);
}

static json_t *rank_to_json(const rank_forecast *rank, const char *name, int node, double share) {
    const column_box box = rank->box[WORK_COLUMNS], modes = rank->box[WORK_MODES];
    return json_pack("{ss si sI sf s[iiii] si si sf sf sf sf}", "name", name, "node", node, "tasks",
                     (json_int_t)box_columns(box), "share", share, "box", box.x, box.y, box.nx,
                     box.ny, "first_mode", modes.y, "modes", modes.ny, "columns_s",
                     rank->seconds[FORECAST_COLUMNS], "modes_s", rank->seconds[FORECAST_MODES],
                     "memory_bytes", rank->host_bytes, "gpu_memory_bytes", rank->gpu_bytes);
}

static json_t *report_ranks(const storm_plan *plan, const storm_forecast *forecast) {
    const plan_nodes *nodes = plan->nodes;
    json_t *devices = json_array();
    printf("\n%6s %5s  %-8s %27s %8s %6s %10s %10s %8s %8s  %s\n", "rank", "node", "device",
           "columns, from x and y", "share", "modes", "columns s", "modes s", "host GB", "GPU GB",
           "name");
    for (int r = 0; r < nodes->ranks; r++) {
        const rank_forecast *rank = &forecast->rank[r];
        const column_box box = rank->box[WORK_COLUMNS];
        const double share = (double)box_columns(box) / plan->storm.x.cells / plan->storm.y.cells;
        const int node = r / nodes->inventory.count;
        const char *name = plan_device(nodes, r)->name;
        if (r < PLAN_ROWS)
            printf(
                "%6d %5d  %-8s %5d x %-5d at %5d %4d %7.2f%% %6d %10.3g %10.3g %8.3g %8.3g  %s\n",
                r, node, name, box.nx, box.ny, box.x, box.y, 100.0 * share,
                rank->box[WORK_MODES].ny, rank->seconds[FORECAST_COLUMNS],
                rank->seconds[FORECAST_MODES], 1e-9 * rank->host_bytes, 1e-9 * rank->gpu_bytes,
                plan_device(nodes, r)->record.identity.name);
        if (nodes->options->json)
            json_array_append_new(devices, rank_to_json(rank, name, node, share));
    }
    if (nodes->ranks > PLAN_ROWS)
        printf("   ...  (--json lists all %d)\n", nodes->ranks);
    return devices;
}

static json_t *report_split(const char *name, const storm_forecast *f, int64_t steps) {
    const double makespan = f->step_seconds * (double)steps;
    json_t *parts = json_object();
    printf("%-9s", name);
    for (int part = 0; part < FORECAST_PARTS; part++) {
        printf(" %12.3g", f->seconds[part]);
        json_object_set_new(parts, PART_NAMES[part], json_real(f->seconds[part]));
    }
    printf(" %10.3g %12.4g %9.1f%% %10.3g %9.3g\n", f->step_seconds, makespan, 100.0 * f->lost,
           1e-9 * f->node_bytes, 1e-9 * f->gpu_bytes);
    return json_pack("{so sf sf sf si si sf sf sf}", "parts_s", parts, "step_s", f->step_seconds,
                     "makespan_s", makespan, "imbalance", f->lost, "idle_ranks", f->idle,
                     "ranks_with_modes", f->with_modes, "rank_memory_bytes", f->host_bytes,
                     "node_memory_bytes", f->node_bytes, "gpu_memory_bytes", f->gpu_bytes);
}

typedef struct plan_limit {
    const char *name, *text;
    double seconds;
} plan_limit;

/* The largest part of a step. */
static plan_limit limit_of(const storm_forecast *f, bool outnumbers_modes) {
    const double *seconds = f->seconds;
    const plan_limit parts[] = {
        {"columns", "work on the columns, which more ranks would share",
         seconds[FORECAST_COLUMNS] - f->column_latency},
        {"latency", "what the columns cost a device however few they are", f->column_latency},
        {"modes", "the pressure's solves", seconds[FORECAST_MODES]},
        {"halos", "the halos' traffic, which a faster link would lessen", seconds[FORECAST_HALOS]},
        {"transposes",
         outnumbers_modes ? "the pressure's transposes, to which more ranks only add messages"
                          : "the pressure's transposes, which a faster link would lessen",
         seconds[FORECAST_TRANSPOSES]}};
    plan_limit limit = parts[0];
    for (int p = 1; p < COUNT_OF(parts); p++)
        limit = parts[p].seconds > limit.seconds ? parts[p] : limit;
    return limit;
}

/* Gives the name of what limits the plan. */
static const char *report_limit(const storm_plan *plan, const storm_forecast *forecast) {
    const int levels = plan->storm.z.cells, without = plan->nodes->ranks - forecast->with_modes;
    const plan_limit limit = limit_of(forecast, plan->nodes->ranks >= levels);
    if (forecast->overfull > 0)
        printf("The first limit is memory: on %d GPU%s the share does not fit. Use more nodes.\n",
               forecast->overfull, plural(forecast->overfull));
    printf("The limit on speed, with %.0f%% of a step, is %s.\n",
           100.0 * limit.seconds / forecast->step_seconds, limit.text);
    printf("Pressure stops scaling at one mode a rank, which here is at %d ranks", levels);
    if (without > 0)
        printf("; %d rank%s no mode", without, without == 1 ? " has" : "s have");
    puts(".");
    return forecast->overfull > 0 ? "memory" : limit.name;
}

static pileus_status report_plan(storm_plan *plan, json_t *report, pileus_error *error) {
    const cli_options *options = plan->nodes->options;
    const int64_t steps =
        options->steps < 0 ? schedule_last_step(&plan->storm.clock) : options->steps;
    const double start = timer_now();
    TRY(make_forecasts(plan, error));
    const double planning_seconds = timer_now() - start;
    const storm_forecast *chosen = options->balance ? &plan->balanced : &plan->even;
    const domain_size size = storm_domain(&plan->storm, WORK_COLUMNS);
    plan_print_heading(plan->nodes, plan->storm.name, size, steps);
    json_object_set_new(report, "devices", report_ranks(plan, chosen));
    printf("\n%-9s %12s %12s %12s %12s %10s %12s %10s %10s %9s\n", "split", "columns s", "modes s",
           "halos s", "transposes s", "step s", "all steps s", "imbalance", "GB a node",
           "GB a GPU");
    json_object_set_new(report, "even", report_split("even", &plan->even, steps));
    json_object_set_new(report, "balanced", report_split("balanced", &plan->balanced, steps));
    printf("\nBalancing makes it %.2f times as fast. It simulates %.3g hours an hour.\n",
           plan->even.step_seconds / plan->balanced.step_seconds,
           case_dt(&plan->storm) / chosen->step_seconds);
    const char *limit = report_limit(plan, chosen);
    printf("Assumed: %s%g GB/s each way for every rank (--link), and %g us a message.\n"
           "Start-up and files are not counted.\n",
           plan->storm.microphysics ? "a storm in the middle quarter of the columns; " : "",
           1e-9 * plan->request.link_speed, 1e6 * FORECAST_MESSAGE_SECONDS);
    json_object_update_new(
        report,
        json_pack("{sb s{so si si si} sf sI si sf ss sf sf sf}", "predicted", true, "input", "case",
                  report_text(plan->storm.name), "nx", size.nx, "ny", size.ny, "nz", size.nz, "dt",
                  case_dt(&plan->storm), "steps", (json_int_t)steps, "nodes", options->nodes,
                  "link_bytes_per_s", plan->request.link_speed, "limit", limit, "makespan_s",
                  chosen->step_seconds * (double)steps, "even_makespan_s",
                  plan->even.step_seconds * (double)steps, "planning_s", planning_seconds));
    return PILEUS_OK;
}

pileus_status plan_storm(plan_nodes *nodes, json_t *report, pileus_error *error) {
    const rank_team *team = nodes->team;
    const case_request input = run_request_of(nodes->options).input;
    storm_plan plan = {.nodes = nodes};
    pileus_status status = case_load(&input, team, &plan.storm, error);
    THEN(status, plan_nodes_find(nodes, error));
    if (team->rank == 0)
        THEN(status, report_plan(&plan, report, error));
    forecast_free(&plan.even);
    forecast_free(&plan.balanced);
    free(plan.devices);
    case_free(&plan.storm);
    return status;
}
