/* The table and the JSON of pileus bench storm. */
#include "src/cli/bench/storm.h"
#include "src/output/checkpoint/checkpoint.h"
#include "src/output/schedule.h"

static const char *const BACKEND_NAMES[STORM_BACKENDS] = {"cpu", "cuda"};

static double ns_per_cell(const storm_benchmark *b, int backend, int part) {
    return 1e3 * b->trial[backend].median_us[part] / storm_cells(&b->storm);
}

/* The names of the fields whose bits differ; empty if none do. */
static pileus_error differing_fields(const storm_benchmark *b) {
    pileus_error names = {""};
    const field_table table = field_table_of(&b->storm);
    for (int field = 0; field < table.count && b->trial[ON_GPU].is_done; field++)
        if (b->trial[ON_HOST].digest[field] != b->trial[ON_GPU].digest[field])
            error_append(&names, "%s%s", names.message[0] ? ", " : "", table.row[field].name);
    return names;
}

static void print_heading(const storm_benchmark *b) {
    const storm_case *storm = &b->storm;
    const rank_engine *gpu = &b->engine[ON_GPU];
    printf("Storm %s: %d x %d x %d = %.0f cells, steps of %g s from %.6g minutes, %d rank%s\n",
           storm->name, storm->x.cells, storm->y.cells, storm->z.cells, storm_cells(storm),
           case_dt(storm), schedule_minutes(&storm->clock, b->untimed_steps), b->team->size,
           b->team->size > 1 ? "s" : "");
    printf("Host: %s\n", b->engine[ON_HOST].known.identity.name);
    if (b->trial[ON_GPU].is_done)
        printf("GPU: %s%s\n", gpu->known.identity.name,
               b->trial[ON_GPU].is_simulated ? " (simulated: its times are not measurements)" : "");
    else
        bench_print_no_gpu(&gpu->hardware);
}

static void print_steps(const storm_benchmark *b) {
    const bool has_gpu = b->trial[ON_GPU].is_done;
    printf("\n%6s %14s%s\n", "step", "host us", has_gpu ? "         GPU us" : "");
    for (int step = 0; step < b->steps; step++) {
        printf("%6d", step + 1);
        for (int backend = 0; backend <= has_gpu; backend++)
            printf(" %14.1f", b->trial[backend].step_us[WHOLE_STEP][step]);
        putchar('\n');
    }
}

static void print_phases(const storm_benchmark *b) {
    const storm_trial *host = &b->trial[ON_HOST], *gpu = &b->trial[ON_GPU];
    printf("\n%-24s %12s %9s%s\n", "median of the steps", "host us", "ns/cell",
           gpu->is_done ? "       GPU us   ns/cell  speed-up" : "");
    for (int part = 0; part < TIMED_PARTS; part++) {
        printf("%-24s", part == WHOLE_STEP ? "whole step" : PHASE_LABELS[part].heading);
        for (int backend = 0; backend <= gpu->is_done; backend++)
            printf(" %12.1f %9.3f", b->trial[backend].median_us[part],
                   ns_per_cell(b, backend, part));
        if (gpu->is_done && gpu->median_us[part] > 0.0 && part != PHASE_WAITING &&
            part != PHASE_BALANCING)
            printf(" %8.2fx", host->median_us[part] / gpu->median_us[part]);
        putchar('\n');
    }
    putchar('\n');
    for (int backend = 0; backend <= gpu->is_done; backend++)
        printf("%s: %.4g million cell-steps a second; half of the steps took %.1f to %.1f us.\n",
               backend == ON_HOST ? "Host" : "GPU", 1e3 / ns_per_cell(b, backend, WHOLE_STEP),
               b->trial[backend].low_us, b->trial[backend].high_us);
}

/* NULL for a part that some step did not have, since times must be positive to be compared. */
static json_t *result_to_json(const storm_benchmark *b, int backend, int part) {
    const storm_trial *trial = &b->trial[backend];
    for (int step = 0; step < b->steps; step++)
        if (trial->step_us[part][step] <= 0.0)
            return NULL;
    json_t *steps = bench_times_to_json(trial->step_us[part], b->steps);
    return json_pack("{ss so sI sf sf sf sb so}", "backend", BACKEND_NAMES[backend], "kernel",
                     part == WHOLE_STEP ? json_string("storm")
                                        : json_sprintf("storm_%s", PHASE_LABELS[part].key),
                     "size", (json_int_t)storm_cells(&b->storm), "ns_per_cell",
                     ns_per_cell(b, backend, part), "median_us", trial->median_us[part], "speed_up",
                     b->trial[ON_HOST].median_us[part] / trial->median_us[part], "simulated",
                     trial->is_simulated, "step_us", steps);
}

/* The whole steps come first. */
static json_t *results_to_json(const storm_benchmark *b) {
    json_t *results = json_array();
    for (int row = -1; row < PHASE_WAITING; row++)
        for (int backend = 0; backend <= b->trial[ON_GPU].is_done; backend++)
            json_array_append_new(results, result_to_json(b, backend, row < 0 ? WHOLE_STEP : row));
    return results;
}

pileus_status storm_benchmark_report(const storm_benchmark *b, pileus_error *error) {
    const int last = b->trial[ON_GPU].is_done ? ON_GPU : ON_HOST;
    const pileus_error differing = differing_fields(b);
    const bool identical = !differing.message[0];
    const long long all_steps = b->untimed_steps + b->steps;
    json_t *report =
        report_begin(b->team, &b->engine[last].hardware, b->engine[last].gpu, b->trial[last].share);
    json_object_update_new(report,
                           json_pack("{so sf si sI sb so}", "input",
                                     storm_to_json(b->options, &b->storm), "dt", case_dt(&b->storm),
                                     "steps", b->steps, "first_step", (json_int_t)b->untimed_steps,
                                     "identical", identical, "results", results_to_json(b)));
    if (b->team->rank == 0) {
        print_heading(b);
        print_steps(b);
        print_phases(b);
        if (last == ON_GPU)
            printf("Identical after %lld steps: %s\n", all_steps, identical ? "yes" : "NO");
    }
    TRY(report_finish(report, b->options, b->team, error));
    return identical ? PILEUS_OK
                     : FAIL(error, PILEUS_ERROR_RESULT,
                            "after %lld steps the host and the GPU differ in %s; this build or "
                            "device cannot be trusted",
                            all_steps, differing.message);
}
