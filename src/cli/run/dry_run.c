/* pileus run --dry-run: checks a run or a study, and prints its size and cost. */
#include <libgen.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "src/case/terrain.h"
#include "src/cli/run/estimate.h"
#include "src/cli/run/ways.h"

static text_value bytes_text(double bytes) {
    static const char *const UNITS[] = {"kB", "MB", "GB", "TB", "PB"};
    int unit = 0;
    for (bytes /= 1e3; bytes >= 999.5 && unit + 1 < COUNT_OF(UNITS); unit++)
        bytes /= 1e3;
    return formatted("%.3g %s", bytes, UNITS[unit]);
}

static text_value time_text(double seconds) {
    return seconds < 99.5          ? formatted("%.2g s", seconds)
           : seconds < 99.5 * 60.0 ? formatted("%.2g minutes", seconds / 60.0)
                                   : formatted("%.1f hours", seconds / 3600.0);
}

static double disk_bytes(const run_estimate *estimate) {
    return estimate->size.history_bytes + estimate->size.checkpoint_bytes;
}

static void add_estimate(json_t *json, const run_estimate *e) {
    ADD_MEMBERS(json, "{sI sI sf sI sf sf sf sf sf sb}", "cells", (json_int_t)e->size.cells,
                "steps", (json_int_t)e->size.steps, "minutes", e->size.minutes, "frames",
                (json_int_t)e->size.frames, "rank_memory_bytes", e->host_bytes, "gpu_memory_bytes",
                e->gpu_bytes, "history_bytes", e->size.history_bytes, "checkpoint_bytes",
                e->size.checkpoint_bytes, "estimated_s", e->seconds, "fits", !e->misfit.message[0]);
}

static void print_disk(const char *folder, double history, double checkpoints) {
    printf("  disk     up to about %s of history, and %s of checkpoints\n",
           bytes_text(history).text, bytes_text(checkpoints).text);
    text_value copy = formatted("%s", folder ? folder : ".");
    char *nearest = copy.text;
    while (!path_is_folder(nearest) && strcmp(nearest, ".") != 0)
        nearest = dirname(nearest);
    if (folder_free_bytes(nearest) < history + checkpoints)
        printf("           which may not fit, as only %s are free\n",
               bytes_text(folder_free_bytes(nearest)).text);
}

static void print_time(const job_devices *devices, double seconds) {
    const device_identity *first = &devices->crew[0].record->identity;
    printf("  time     about %s on %d rank%s (%s%s)\n", time_text(seconds).text,
           devices->room.ranks, plural(devices->room.ranks), first->name,
           devices->room.ranks > 1 ? ", and others" : "");
    printf("\nThe time is an estimate, without start-up and files%s. Nothing was written.\n",
           strcmp(first->vendor, "simulated") == 0 ? ", and the GPU is a simulated one" : "");
}

static void print_run(const job_devices *devices, const storm_case *storm, const run_estimate *e) {
    printf("The case %s passes its checks.\n\n", storm->name);
    printf("  cells    %d x %d x %d = %.0f\n", storm->x.cells, storm->y.cells, storm->z.cells,
           e->size.cells);
    if (case_has_terrain(storm))
        printf("  terrain  %s\n", terrain_summary(storm).text);
    printf("  steps    %lld of %.6g s%s, up to %.6g minutes, with %lld frame%s\n",
           (long long)e->size.steps, case_dt(storm),
           clock_adapts(&storm->clock) ? " if they stayed as long as the first" : "",
           e->size.minutes, (long long)e->size.frames, plural((double)e->size.frames));
    printf("  memory   %s for each rank%s\n", bytes_text(e->host_bytes).text,
           e->gpu_bytes > 0.0
               ? formatted(", and %s on each GPU", bytes_text(e->gpu_bytes).text).text
               : "");
    print_disk(devices->options->output, e->size.history_bytes, e->size.checkpoint_bytes);
    print_time(devices, e->seconds);
    if (e->misfit.message[0])
        printf("It is too big for this machine: %s. pileus plan predicts it on others.\n",
               e->misfit.message);
}

static pileus_status check_run(job_devices *devices, const rank_team *team, json_t *report,
                               pileus_error *error) {
    const cli_options *options = devices->options;
    const run_request request = run_request_of(options);
    AUTO(case_free) storm_case storm = {0};
    TRY(run_check(&request, team, &storm, error));
    TRY(devices_measure(devices, team, 1, error));
    if (team->rank > 0)
        return PILEUS_OK;
    run_estimate estimate;
    const bool resumes = request.resume || storm.asks_to_resume;
    TRY(estimate_run(devices, &storm, resumes ? request.folder : NULL, &estimate, error));
    print_run(devices, &storm, &estimate);
    ADD_MEMBERS(report, "{so sf}", "input", storm_to_json(options, &storm), "dt", case_dt(&storm));
    add_estimate(report, &estimate);
    return report_write(report, options, error);
}

/* The members that are to run, together. */
typedef struct study_total {
    double history_bytes, checkpoint_bytes;
    double *busy; /* each crew's seconds */
    int crews, faulty, too_big;
} study_total;

static void add_to_total(study_total *total, const run_estimate *estimate) {
    int freest = 0;
    for (int c = 1; c < total->crews; c++)
        freest = total->busy[c] < total->busy[freest] ? c : freest;
    total->busy[freest] += estimate->seconds;
    total->history_bytes += estimate->size.history_bytes;
    total->checkpoint_bytes += estimate->size.checkpoint_bytes;
    total->too_big += estimate->misfit.message[0] != '\0';
}

/* Ends the member's row of the table. */
static pileus_status list_member(const job_devices *devices, const storm_study *study, int member,
                                 study_total *total, json_t *row, pileus_error *error) {
    AUTO(case_free) storm_case storm = {0};
    pileus_error problem;
    if (member_check(study, member, NULL, &storm, &problem) != PILEUS_OK) {
        printf("  %s\n", problem.message);
        ADD_MEMBERS(row, "{so}", "problem", report_text(problem.message));
        total->faulty++;
        return PILEUS_OK;
    }
    run_estimate e;
    TRY(estimate_run(devices, &storm, study->kept_case ? member_folder(study, member).text : NULL,
                     &e, error));
    printf("  %11.0f %8lld %9s %9s %12s%s\n", e.size.cells, (long long)e.size.steps,
           bytes_text(e.host_bytes).text, bytes_text(disk_bytes(&e)).text,
           time_text(e.seconds).text, e.misfit.message[0] ? "  too big for this machine" : "");
    add_estimate(row, &e);
    add_to_total(total, &e);
    return PILEUS_OK;
}

static void print_total(const job_devices *devices, const storm_study *study,
                        const study_total *total, json_t *report) {
    double seconds = 0.0;
    for (int c = 0; c < total->crews; c++)
        seconds = fmax(seconds, total->busy[c]);
    printf("\nIn all, %d member%s, %d at a time. The memory is for each rank.\n", study->members,
           plural(study->members), total->crews);
    print_disk(study->folder, total->history_bytes, total->checkpoint_bytes);
    print_time(devices, seconds);
    ADD_MEMBERS(report, "{si sf sf sf sb}", "at_a_time", total->crews, "history_bytes",
                total->history_bytes, "checkpoint_bytes", total->checkpoint_bytes, "estimated_s",
                seconds, "fits", total->too_big == 0);
}

static pileus_status list_study(const job_devices *devices, const storm_study *study,
                                const study_survey *survey, json_t *report, pileus_error *error) {
    const member_columns columns = member_columns_of(study);
    AUTO_FREE double *busy = NULL;
    TRY(ALLOCATE(busy, survey->crews, error));
    study_total total = {.busy = busy, .crews = survey->crews};
    json_t *rows = study_results(study);
    json_object_set_new(report, "members", rows);
    print_member(study, &columns, -1);
    printf("  %11s %8s %9s %9s %12s\n", "cells", "steps", "memory", "disk", "time");
    for (int m = 0; m < study->members; m++) {
        print_member(study, &columns, m);
        if (survey->need[m] == NEEDS_NOTHING)
            puts("  finished");
        else
            TRY(list_member(devices, study, m, &total, json_array_get(rows, (size_t)m), error));
    }
    print_total(devices, study, &total, report);
    TRY(report_write(report, devices->options, error));
    return total.faulty == 0 ? PILEUS_OK
                             : BAD_INPUT(error, "%d of the %d members have bad input", total.faulty,
                                         study->members);
}

/* A member that is only too big for this machine is listed with its size. */
static pileus_status check_study(job_devices *devices, const rank_team *team, json_t *report,
                                 pileus_error *error) {
    AUTO(study_close) storm_study study = {.lock = -1};
    study_survey survey;
    TRY(open_study(devices->options, true, team, &study, error));
    const pileus_status status = study_make_survey(&study, team, &devices->room, &survey, error);
    if (status != PILEUS_OK && (status != PILEUS_ERROR_MEMORY || survey.crews == 0))
        return status;
    TRY(devices_measure(devices, team, survey.crews, error));
    return team->rank == 0 ? list_study(devices, &study, &survey, report, error) : PILEUS_OK;
}

pileus_status command_dry_run(const cli_options *options, const rank_team *team,
                              pileus_error *error) {
    AUTO(devices_free) job_devices devices = {0};
    TRY(report_probe_path(options, team, error));
    TRY(devices_bind(&devices, options, team, error));
    json_auto_t *report =
        report_begin(team, &devices.hardware, devices.hardware.gpu, 1.0 / team->size);
    ADD_MEMBERS(report, "{sb}", "predicted", true);
    return (is_of_a_study(options, team) ? check_study : check_run)(&devices, team, report, error);
}
