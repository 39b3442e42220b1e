#include "src/cli/run/report.h"

const phase_label PHASE_LABELS[STORM_PHASES] = {
    [PHASE_ADVECTION] = {"advection", "advection and forces"},
    [PHASE_MIXING] = {"mixing", "mixing"},
    [PHASE_MICROPHYSICS] = {"microphysics", "microphysics"},
    [PHASE_PROJECTION] = {"projection", "pressure: columns"},
    [PHASE_MODES] = {"modes", "pressure: sparse solves"},
    [PHASE_HALOS] = {"halos", "halos and boundaries"},
    [PHASE_SURVEY] = {"survey", "swaths and statistics"},
    [PHASE_WAITING] = {"waiting", "waiting for other ranks"},
    [PHASE_BALANCING] = {"balancing", "balancing"}};

static const phase_label PART_LABELS[RUN_PARTS] = {
    [PART_START] = {"start", "start-up"},
    [PART_STEPS] = {"steps", "steps"},
    [PART_STATS] = {"stats", STATS_NAME},
    [PART_HISTORY] = {"history", "history"},
    [PART_CHECKPOINTS] = {"checkpoints", "checkpoints"}};

/* The report gives advice if more than this share of the ranks' time was lost. */
static const double NOTABLE_IMBALANCE = 0.05;

double storm_cells(const storm_case *storm) {
    return (double)storm->x.cells * storm->y.cells * storm->z.cells;
}

double storm_share(const storm_case *storm, const storm_state *state) {
    return (double)box_columns(state->fields.layout.box) / storm->x.cells / storm->y.cells;
}

json_t *storm_to_json(const cli_options *options, const storm_case *storm) {
    json_t *sets = json_array();
    for (int s = 0; s < options->set_count; s++)
        json_array_append_new(sets, report_text(options->sets[s]));
    return json_pack("{so so si si si s[ii] so? so? sf}", "path",
                     report_text(options->inputs[0] ? options->inputs[0] : storm->name), "set",
                     sets, "nx", storm->x.cells, "ny", storm->y.cells, "nz", storm->z.cells, "tile",
                     options->tile_x, options->tile_y, "cape",
                     json_real(storm->indices.surface.cape), "cin",
                     json_real(storm->indices.surface.cin), "shear", storm->indices.wind.shear_6km);
}

static double total_seconds(const storm_run *run) {
    double total = 0.0;
    for (int part = 0; part < RUN_PARTS; part++)
        total += run->seconds[part];
    return total;
}

static double minutes_run(const storm_run *run) {
    return run_minutes(run) - run->first_minutes;
}

static json_t *make_report(const storm_run *run, const cli_options *options) {
    const rank_team *team = &run->team;
    const storm_case *storm = &run->storm;
    const storm_usage usage = storm_model_usage(run->model);
    json_t *report = report_begin(team, &run->engine.hardware, run->engine.gpu,
                                  storm_share(storm, storm_model_state(run->model)));
    report_add_to_ranks(report, team, "mode_share", usage.modes / team_sum(team, usage.modes));
    report_add_balance(report, team, usage.timeline);
    json_t *phases = json_object(), *parts = json_object();
    for (int phase = 0; phase < STORM_PHASES; phase++)
        json_object_set_new(phases, PHASE_LABELS[phase].key,
                            json_real(team_sum(team, usage.seconds[phase]) / team->size));
    for (int part = 0; part < RUN_PARTS; part++)
        json_object_set_new(parts, PART_LABELS[part].key, json_real(run->seconds[part]));
    ADD_MEMBERS(report, "{so so sf sI sI sf sb sf sf sf so so ss}", "input",
                storm_to_json(options, storm), "output", report_text(options->output), "dt",
                case_dt(storm), "first_step", (json_int_t)run->first_step, "steps",
                (json_int_t)(run_step(run) - run->first_step), "minutes", run_minutes(run),
                "finished", run_steps_left(run) == 0, "compute_s", run->seconds[PART_STEPS],
                "wall_s", total_seconds(run), "simulated_hours_per_hour",
                60.0 * minutes_run(run) / total_seconds(run), "parts_s", parts, "phases_s", phases,
                "messages", message_path_key(usage.path));
    const iteration_counts counts = usage.pressure;
    if (counts.solves > 0)
        ADD_MEMBERS(report, "{s{sI sf si}}", "pressure", "solves", (json_int_t)counts.solves,
                    "mean_iterations", (double)counts.iterations / (double)counts.solves,
                    "most_iterations", counts.most);
    return report;
}

static void print_storm(const storm_run *run) {
    const storm_statistics *now = &run->latest;
    printf("At %.6g minutes w is %.1f to %.1f m/s", run_minutes(run), now->w.least + 0.0,
           now->w.greatest + 0.0);
    if (run->storm.microphysics)
        printf(", the cloud top is at %.1f km, and up to %.3g mm have fallen",
               1e-3 * now->cloud_top, now->most_rain);
    puts(".");
}

static void print_times(const storm_run *run, const json_t *report) {
    const double total = total_seconds(run);
    printf("\n%-28s %9s %7s\n", "Time", "seconds", "share");
    for (int part = 0; part < RUN_PARTS; part++) {
        printf("  %-26s %9.2f %6.1f%%\n", PART_LABELS[part].heading, run->seconds[part],
               100.0 * run->seconds[part] / total);
        for (int phase = 0; phase < STORM_PHASES && part == PART_STEPS; phase++) {
            const double seconds =
                report_number(json_object_get(report, "phases_s"), PHASE_LABELS[phase].key);
            if (phase < PHASE_WAITING || run->team.size > 1)
                printf("    %-24s %9.2f %6.1f%%\n", PHASE_LABELS[phase].heading, seconds,
                       100.0 * seconds / total);
        }
    }
    printf("  %-26s %9.2f\n", "all", total);
}

static void print_iterations(const json_t *pressure) {
    if (pressure)
        printf("A solve for the pressure took %.1f iterations on average, and %.0f at most.\n",
               report_number(pressure, "mean_iterations"),
               report_number(pressure, "most_iterations"));
}

static void print_advice(const storm_run *run, double lost) {
    if (run->team.size > run->storm.z.cells && run->storm.pressure_depth == 0)
        printf("The pressure has one mode for each of the %d levels, so no more ranks than that "
               "share its solves.\n",
               run->storm.z.cells);
    else if (lost > NOTABLE_IMBALANCE && !run->balance)
        puts("--balance on would share the work by the ranks' speeds.");
}

static void print_report(const storm_run *run, const json_t *report) {
    const double steps = (double)(run_step(run) - run->first_step);
    if (run->surveyed_step == run_step(run))
        print_storm(run);
    if (steps > 0.0) {
        print_times(run, report);
        report_print_ranks(report, "modes", "mode_share");
        report_print_path(storm_model_usage(run->model).path);
        print_iterations(json_object_get(report, "pressure"));
        print_advice(run, report_number(report, "imbalance"));
        printf("\n%.6g minutes took %.2f s: %.4g simulated hours per hour. A step took %.1f ns a "
               "cell.\n",
               minutes_run(run), total_seconds(run),
               report_number(report, "simulated_hours_per_hour"),
               1e9 * run->seconds[PART_STEPS] / (steps * storm_cells(&run->storm)));
    }
    printf("The output is in %s%s\n", run->request.folder,
           run->storm.clock.history > 0 ? "; pileus plot can draw it." : "");
}

pileus_status run_report(const storm_run *run, const cli_options *options, pileus_error *error) {
    json_auto_t *report = make_report(run, options);
    if (run->team.rank > 0)
        return PILEUS_OK;
    print_report(run, report);
    return report_write(report, options, error);
}
