/* pileus run --vary, and the table that it ends with. */
#include <string.h>

#include "base/common.h"
#include "base/timer.h"
#include "src/cli/process/session.h"
#include "src/cli/run/ways.h"

enum { WIDEST_VALUE = 40 };

pileus_status open_study(const cli_options *options, bool only_checks, const rank_team *team,
                         storm_study *study, pileus_error *error) {
    const study_request request = study_request_of(options, only_checks);
    TRY(study_open(&request, team, study, error));
    const char *report = options->json;
    return ON_FIRST_RANK(
        team,
        report && study->folder && study_owns_file(study, report)
            ? BAD_INPUT(error, "--json %s would replace a file of the study; name another", report)
            : PILEUS_OK,
        error);
}

member_columns member_columns_of(const storm_study *study) {
    member_columns columns = {{0}};
    for (int k = 0; k < study->varied_count; k++) {
        size_t width = strlen(study->varied[k].name);
        for (int m = 0; m < study->members; m++)
            width = GREATER(width, strlen(member_value(study, m, k).text));
        columns.width[k] = (int)LESSER(width, WIDEST_VALUE);
    }
    return columns;
}

/* Of a long value, such as a path, the end is shown. */
void print_member(const storm_study *study, const member_columns *columns, int member) {
    printf("%6s", member < 0 ? "member" : formatted("%d", member + 1).text);
    for (int k = 0; k < study->varied_count; k++) {
        const text_value value =
            member < 0 ? formatted("%s", study->varied[k].name) : member_value(study, member, k);
        const int excess = (int)strlen(value.text) - columns->width[k];
        printf("  %s%-*s", excess > 0 ? "..." : "", excess > 0 ? 0 : columns->width[k],
               value.text + (excess > 0 ? excess + 3 : 0));
    }
}

static void print_cell(const json_t *row, const char *key, int width) {
    if (json_is_number(json_object_get(row, key)))
        printf(" %*.4g", width, report_number(row, key));
    else
        printf(" %*s", width, "-");
}

static void print_table(const storm_study *study, const json_t *rows) {
    const member_columns columns = member_columns_of(study);
    putchar('\n');
    print_member(study, &columns, -1);
    printf("  %-8s %7s", "status", "minutes");
    for (int e = 0; e < STUDY_EXTREME_COUNT; e++)
        if (STUDY_EXTREMES[e].heading)
            printf("  %s", STUDY_EXTREMES[e].heading);
    for (int m = 0; m < study->members; m++) {
        const json_t *row = json_array_get(rows, (size_t)m);
        putchar('\n');
        print_member(study, &columns, m);
        printf("  %-8s", report_string(row, "status"));
        print_cell(row, "minutes", (int)strlen("minutes"));
        for (int e = 0; e < STUDY_EXTREME_COUNT; e++)
            if (STUDY_EXTREMES[e].heading)
                print_cell(row, STUDY_EXTREMES[e].column,
                           (int)strlen(STUDY_EXTREMES[e].heading) + 1);
    }
    printf("\n\nThese are the extremes of each member's statistics. %s has the table in full.\n",
           folder_path(study->folder, STUDY_TABLE_NAME).text);
}

static pileus_status finish(const storm_study *study, const cli_options *options, json_t *report,
                            bool was_stopped, pileus_error *error) {
    json_auto_t *rows = study_results(study);
    print_table(study, rows);
    TRY(study_write_table(study, rows, error));
    ADD_MEMBERS(report, "{so sb sO}", "output", report_text(study->folder), "finished",
                study_is_finished(rows), "members", rows);
    TRY(report_write(report, options, error));
    return study_judge(study, rows, was_stopped, error);
}

static void announce(const storm_study *study, const study_survey *survey, const rank_team *team) {
    const int finished = survey->count[NEEDS_NOTHING];
    tell_info(team->messages, "A study of %d member%s%s, %d at a time on %d rank%s", study->members,
              plural(study->members),
              finished ? formatted(", with %d finished already", finished).text : "", survey->crews,
              team->size, plural(team->size));
}

pileus_status command_study(const cli_options *options, const rank_team *team,
                            pileus_error *error) {
    const double began = timer_now();
    AUTO(study_close) storm_study study = {.lock = -1};
    TRY(open_study(options, false, team, &study, error));
    study_job job = {.team = team, .keeps_split = !options->balance, .should_stop = stop_is_asked};
    TRY(study_take_hardware(&job, options->hardware, error));
    study_survey survey;
    TRY(study_make_survey(&study, team, &job.room, &survey, error));
    if (!team_any(team, report_is_in_folder(options)))
        TRY(report_probe_path(options, team, error));
    TRY(study_begin(&study, team, &survey, error));
    announce(&study, &survey, team);
    const pileus_status status = study_run(&study, &job, &survey, error);
    if (status != PILEUS_OK && status != PILEUS_STOPPED)
        return status;
    json_auto_t *report = report_begin(team, &job.hardware, job.hardware.gpu, 1.0 / team->size);
    ADD_MEMBERS(report, "{si sf}", "at_a_time", survey.crews, "wall_s", timer_now() - began);
    return team->rank == 0 ? finish(&study, options, report, status == PILEUS_STOPPED, error)
                           : PILEUS_OK;
}
