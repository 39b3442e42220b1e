/* pileus microphysics */
#include <math.h>

#include "src/cli/commands.h"
#include "src/cli/input.h"
#include "src/cli/report.h"
#include "src/fields/patch.h"
#include "src/run/stepper.h"
#include "src/wrf/write.h"

typedef struct microphysics_job {
    const cli_options *options;
    const rank_team *team;
    rank_engine engine;
    wrf_input input;
    stepping_report stepping;
    water_budget before, after;
} microphysics_job;

static double total_water(water_budget budget) {
    return budget.vapour + budget.condensate + budget.ground;
}

static double water_made(const microphysics_job *job) {
    return total_water(job->after) - total_water(job->before);
}

static double share_of_water_made(const microphysics_job *job) {
    return total_water(job->before) != 0.0 ? water_made(job) / fabs(total_water(job->before)) : 0.0;
}

static void print_budget(const microphysics_job *job) {
    const water_budget a = job->before, b = job->after;
    const char *const names[] = {"vapour", "condensate", "on the ground", "total"};
    const double before[] = {a.vapour, a.condensate, a.ground, total_water(a)},
                 after[] = {b.vapour, b.condensate, b.ground, total_water(b)};
    printf("\n%-34s %13s %13s %13s\n", "Water budget (mm, mean of columns)", "before", "after",
           "change");
    for (int row = 0; row < 4; row++)
        printf("  %-32s %13.7f %13.7f %+13.4e\n", names[row], before[row], after[row],
               after[row] - before[row]);
    printf("Water %s: %.1e of the total%s.\n", water_made(job) > 0.0 ? "made" : "lost",
           fabs(share_of_water_made(job)),
           job->options->settings.conserve ? "" : ", as in WRF (--no-conserve)");
}

static json_t *budget_to_json(water_budget budget) {
    return json_pack("{sf sf sf}", "vapour_mm", budget.vapour, "condensate_mm", budget.condensate,
                     "ground_mm", budget.ground);
}

static json_t *rounds_to_json(const run_timeline *timeline) {
    json_t *rounds = json_array();
    for (const round_summary *round = timeline->round; round < timeline->round + timeline->rounds;
         round++)
        ADD_ITEM(rounds, "{si sf sb}", "step", round->last_step, "imbalance", round->lost, "moved",
                 round->moved);
    return rounds;
}

static json_t *make_report(const microphysics_job *job) {
    const cli_options *options = job->options;
    const rank_team *team = job->team;
    const run_timeline *timeline = &job->stepping.timeline;
    const domain_size size = job->input.file.size;
    json_t *report = report_begin(team, &job->engine.hardware, job->engine.gpu,
                                  (double)box_columns(job->input.patch.box) / size.nx / size.ny);
    report_add_to_ranks(report, team, "work_share", job->stepping.work_share);
    report_add_balance(report, team, timeline);
    input_add_to_report(&job->input, report);
    ADD_MEMBERS(report, "{so sf si sb sf so s{so so sf sf}}", "output",
                report_text(options->output), "dt", (double)options->settings.dt, "steps",
                options->steps, "conserve", options->settings.conserve, "compute_s",
                job->stepping.seconds, "rounds", rounds_to_json(timeline), "water", "before",
                budget_to_json(job->before), "after", budget_to_json(job->after), "made_mm",
                water_made(job), "made_share", share_of_water_made(job));
    return report;
}

static void print_report(const microphysics_job *job, const json_t *report) {
    const cli_options *options = job->options;
    const domain_size size = job->input.file.size;
    printf("%s on %s: %d x %d x %d cells, %d step%s of %g s\n", input_scheme_text(&job->input).text,
           job->input.file.path, size.nx, size.ny, size.nz, options->steps, plural(options->steps),
           (double)options->settings.dt);
    print_budget(job);
    report_print_ranks(report, "work", "work_share");
    printf("\nStepping took %.4f s", job->stepping.seconds);
    if (options->steps > 0)
        printf(", or %.3g ns a cell and step",
               1e9 * job->stepping.seconds / (domain_cells(size) * options->steps));
    printf(".\nThe result is in %s\n", options->output);
}

static pileus_status run_job(microphysics_job *job, pileus_error *error) {
    const cli_options *options = job->options;
    const rank_team *team = job->team;
    model_patch *patch = &job->input.patch;
    TRY(input_open(&job->input, options, team, error));
    const wrf_output_request output = input_output_request(&job->input);
    stepping_request stepping = {output.settings, options->steps, options->balance, {false}};
    const int extra = wrf_output_extras(&output, stepping.is_added);
    TRY(engine_open(&job->engine, team, options->hardware, error));
    TRY(input_read(&job->input, &job->engine.hardware, extra, 1.0, error));
    TRY(wrf_output_check(&output, team, error));
    TRY(engine_prepare(&job->engine, job->input.file.size.nz, error));
    job->before = budget_measure(patch, team);
    TRY(while_computing(stepper_run(&job->engine, patch, &stepping, &job->stepping, error)));
    job->after = budget_measure(patch, team);
    TRY(while_computing(wrf_write(&output, patch, team, error)));
    engine_store_rates(&job->engine);
    json_auto_t *report = make_report(job);
    if (team->rank > 0)
        return PILEUS_OK;
    print_report(job, report);
    return report_write(report, options, error);
}

pileus_status command_microphysics(const cli_options *options, const rank_team *team,
                                   pileus_error *error) {
    microphysics_job job = {.options = options, .team = team};
    const pileus_status status = run_job(&job, error);
    pool_free(&job.stepping.timeline.pool);
    engine_close(&job.engine);
    input_close(&job.input);
    return status;
}
