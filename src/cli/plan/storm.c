/* The plan of a storm, and what limits its speed. */

#include "base/common.h"
#include "base/memory.h"
#include "src/cli/plan/nodes.h"
#include "src/cli/run/report.h"
#include "src/output/schedule.h"
#include "src/storm/placement/forecast.h"

/* GPUs use their own links only through a CUDA-aware MPI. Another machine is taken to have one. */
static double node_link_of(const plan_nodes *nodes, double link) {
    bool are_gpus = nodes->options->rates || mpi_claims_cuda();
    for (int d = 0; d < nodes->inventory.count; d++)
        are_gpus = are_gpus && nodes->inventory.items[d].gpu != NO_GPU;
    return nodes->options->node_link > 0.0 ? nodes->options->node_link
           : are_gpus                      ? USUAL_NVLINK
                                           : link;
}

typedef struct plan_limit {
    const char *name, *text;
    double seconds;
} plan_limit;

/* The largest part of a step. */
static plan_limit limit_of(const step_forecast *f, bool outnumbers_modes) {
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
         seconds[FORECAST_TRANSPOSES]},
        {"multigrid", "the multigrid's passes and messages", seconds[FORECAST_MULTIGRID]},
        {"iteration", "the iteration for the pressure", seconds[FORECAST_ITERATION]}};
    plan_limit limit = parts[0];
    for (int p = 1; p < COUNT_OF(parts); p++)
        limit = parts[p].seconds > limit.seconds ? parts[p] : limit;
    return limit;
}

static void report_pressure(const plan_nodes *nodes) {
    const storm_case *storm = nodes->request.storm;
    const domain_size modes = storm_domain(storm, WORK_MODES);
    const int without = nodes->ranks - nodes->chosen->with_modes;
    if (storm->pressure_depth > 0) {
        printf("Multigrid of depth %d leaves %d mode%s of %d columns to the direct solver.\n"
               "On fewer ranks than levels, pressure_depth=0 may be faster if it fits.\n",
               storm->pressure_depth, modes.ny, plural(modes.ny), modes.nz);
    } else {
        printf("The direct solver stops scaling at one mode a rank, which here is at %d ranks",
               modes.ny);
        if (without > 0)
            printf("; %d rank%s no mode", without, without == 1 ? " has" : "s have");
        puts(nodes->ranks > modes.ny ? ".\nWith pressure_depth, multigrid uses them all." : ".");
    }
    if (case_iterates(storm))
        printf("Each of a step's %d solves is assumed to take %g iterations.\n", STAGES,
               assumed_iterations(storm));
}

/* Gives the name of what limits the plan. */
static const char *report_limit(const plan_nodes *nodes) {
    const step_forecast *forecast = nodes->chosen;
    const plan_limit limit = limit_of(forecast, nodes->ranks >= nodes->request.size.nz);
    if (forecast->overfull > 0)
        printf("The first limit is memory: on %d GPU%s the share does not fit. Use more nodes.\n",
               forecast->overfull, plural(forecast->overfull));
    printf("The limit on speed, with %.0f%% of a step, is %s.\n",
           100.0 * limit.seconds / forecast->step_seconds, limit.text);
    report_pressure(nodes);
    return forecast->overfull > 0 ? "memory" : limit.name;
}

pileus_status plan_storm(plan_nodes *nodes, json_t *report, pileus_error *error) {
    const cli_options *options = nodes->options;
    const case_request input = run_request_of(options).input;
    AUTO(case_free) storm_case storm = {0};
    TRY(case_load(&input, nodes->team, &storm, error));
    TRY(plan_nodes_find(nodes, error));
    if (nodes->team->rank > 0)
        return PILEUS_OK;
    const domain_size size = storm_domain(&storm, WORK_COLUMNS);
    const double link = options->link > 0.0 ? options->link : USUAL_LINK;
    const double node_link = node_link_of(nodes, link);
    nodes->request = (forecast_request){.storm = &storm,
                                        .size = size,
                                        .link_speed = 1e9 * link,
                                        .node_link_speed = 1e9 * node_link};
    TRY(plan_report(nodes, storm.name,
                    options->steps < 0 ? clock_steps_left(&storm.clock, 0, storm.clock.step)
                                       : options->steps,
                    report, error));
    printf(" It simulates %.3g hours an hour%s.\n", case_dt(&storm) / nodes->chosen->step_seconds,
           clock_adapts(&storm.clock) ? ", if its steps stay as long as the first" : "");
    const char *limit = report_limit(nodes);
    printf(
        "Assumed: %severy rank moves %g GB/s each way within its node (--node-link)\nand %g GB/s "
        "beyond it (--link), and takes %g us a message. Start-up and files are not counted.\n",
        storm.microphysics ? "a storm in the middle quarter of the columns; " : "", node_link, link,
        1e6 * FORECAST_MESSAGE_SECONDS);
    ADD_MEMBERS(report, "{s{so si si si} sf sf sf ss}", "input", "case", report_text(storm.name),
                "nx", size.nx, "ny", size.ny, "nz", size.nz, "dt", case_dt(&storm),
                "link_bytes_per_s", 1e9 * link, "node_link_bytes_per_s", 1e9 * node_link, "limit",
                limit);
    ADD_MEMBERS(report, "{si sf}", "pressure_depth", storm.pressure_depth, "assumed_iterations",
                case_iterates(&storm) ? assumed_iterations(&storm) : 0.0);
    return PILEUS_OK;
}
