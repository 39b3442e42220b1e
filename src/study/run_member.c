/* One member on a crew's ranks: its run, its messages and its result. */
#include <stdlib.h>

#include "base/timer.h"
#include "src/io/report_file.h"
#include "src/run/run.h"
#include "src/study/parts.h"

typedef struct member_run {
    study_crew *crew;
    int member;
    text_value name, log;
    messenger console; /* the job's, on which the crew's first rank speaks */
    int notices;
    double minutes; /* that it has reached, or negative if it did not begin */
} member_run;

/* Any rank may have an alert to add, so nobody keeps the file open. */
static void add_to_log(const member_run *run, const char *prefix, const char *text) {
    AUTO(close_stream) FILE *file = fopen(run->log.text, "a");
    if (file)
        fprintf(file, "%s%s\n", prefix, text);
}

static void show_progress(const member_run *run, const pileus_message *own) {
    const study_crew *crew = run->crew;
    if (crew->job->shows_progress && own->total > 0.0)
        tell_progress(crew->job->team->messages, formatted("%s, member", run->name.text).text,
                      crew->members_before + own->done / own->total, crew->study->members);
}

static void take_message(const pileus_message *message, void *data) {
    static const char *const PREFIXES[] = {[PILEUS_MESSAGE_INFO] = "",
                                           [PILEUS_MESSAGE_NOTICE] = "notice: ",
                                           [PILEUS_MESSAGE_WARNING] = "warning: ",
                                           [PILEUS_MESSAGE_ALERT] = "notice: ",
                                           [PILEUS_MESSAGE_ERROR] = "error: "};
    member_run *run = data;
    if (message->kind == PILEUS_MESSAGE_PROGRESS) {
        show_progress(run, message);
        return;
    }
    add_to_log(run, PREFIXES[message->kind], message->text);
    run->notices += message->kind == PILEUS_MESSAGE_NOTICE;
    if (message->kind == PILEUS_MESSAGE_WARNING || message->kind == PILEUS_MESSAGE_ALERT)
        tell_line(&run->console, message->kind, "%s: %s", run->name.text, message->text);
}

static bool should_stop(void *data) {
    return crew_should_stop(((const member_run *)data)->crew);
}

/* The run itself would count only its own ranks' use of a node's memory. */
static pileus_status check_room(const member_run *run, pileus_error *error) {
    AUTO(case_free) storm_case storm = {0};
    int workers = 0;
    TRY(member_check(run->crew->study, run->member, NULL, &storm, error));
    return study_least_workers(&run->crew->job->room, &storm, &workers, error);
}

static pileus_status run_storm(member_run *run, pileus_error *error) {
    const study_crew *crew = run->crew;
    const rank_team *team = &crew->team;
    member_request request;
    TRY(ON_FIRST_RANK(team, check_room(run, error), error));
    member_stage stage =
        team->rank == 0 ? member_find_stage(crew->study, run->member) : HAS_NOTHING;
    MPI_Bcast(&stage, sizeof stage, MPI_BYTE, 0, team->all);
    member_ask(crew->study, run->member, stage, &request);
    pileus_storm_options options = run_options_of(&request.run, crew->job->hardware.request);
    options.keeps_split = crew->job->keeps_split;
    options.listener = take_message;
    options.should_stop = should_stop;
    options.data = run;
    pileus_storm *storm = NULL;
    const text_value start = folder_path(crew->claims.text, "start");
    TRY(run_create(team->all, &options, (study_provisions){&crew->job->hardware, start.text},
                   &storm, error));
    const pileus_status status =
        pileus_storm_advance_to(storm, pileus_storm_get_time(storm).last_minutes, error);
    run->minutes = pileus_storm_get_time(storm).minutes;
    pileus_storm_destroy(storm);
    return status;
}

typedef struct crew_rank {
    int rank, gpu, threads;
} crew_rank;

/* Collective. Gives the first rank a list of the crew's ranks in the job, with their devices. */
static pileus_status list_ranks(const study_crew *crew, json_t *result, pileus_error *error) {
    const rank_hardware *hardware = &crew->job->hardware;
    crew_rank own = {crew->job->team->rank, hardware->gpu, hardware->request.threads};
    AUTO(item_list_free) item_list all = {0};
    TRY(team_join_lists(&crew->team, TO_FIRST_RANK, (item_list){&own, 1}, sizeof own, &all, error));
    json_t *list = json_array();
    for (const crew_rank *r = all.items; r < (const crew_rank *)all.items + all.count; r++)
        ADD_ITEM(list, "{si so si}", "rank", r->rank, "device",
                 r->gpu == NO_GPU ? json_string("cpu") : json_sprintf("cuda:%d", r->gpu), "threads",
                 r->threads);
    json_object_set_new(result, "ranks", list);
    return PILEUS_OK;
}

static pileus_status announce(member_run *run, json_t *result, pileus_error *error) {
    const storm_study *study = run->crew->study;
    const json_t *first = json_array_get(json_object_get(result, "ranks"), 0);
    text_value where =
        formatted("rank %d (%s)", run->crew->job->team->rank, report_string(first, "device"));
    if (run->crew->team.size > 1)
        where = formatted("%s and %d more", where.text, run->crew->team.size - 1);
    text_value heading = formatted("%d of %d, on %s:", run->member + 1, study->members, where.text);
    for (int k = 0; k < study->varied_count; k++)
        heading = formatted("%s --set %s", heading.text,
                            study->varied[k].sets[member_choice(study, run->member, k)]);
    add_to_log(run, LOG_HEADING, heading.text);
    tell_info(&run->console, "%s: %s on %s", run->name.text,
              member_find_stage(study, run->member) == HAS_CHECKPOINT ? "resumed" : "started",
              where.text);
    TRY(result_write(study, run->member, MEMBER_RUNNING, result, error));
    table_refresh(study);
    return PILEUS_OK;
}

static pileus_status conclude(const member_run *run, pileus_status status,
                              const pileus_error *cause, json_t *result, pileus_error *error) {
    const char *state = status == PILEUS_OK        ? MEMBER_FINISHED
                        : status == PILEUS_STOPPED ? MEMBER_STOPPED
                                                   : MEMBER_FAILED;
    if (run->minutes >= 0.0)
        ADD_MEMBERS(result, "{sf}", "minutes", run->minutes);
    if (status == PILEUS_OK || status == PILEUS_STOPPED) {
        const text_value line = run->minutes < 0.0
                                    ? formatted("%s on its way to --at", state)
                                    : formatted("%s at %.6g minutes, after %.1f s", state,
                                                run->minutes, report_number(result, "wall_s"));
        add_to_log(run, "It ", line.text);
        tell_info(&run->console, "%s: %s%s", run->name.text, line.text,
                  run->notices > 0 ? "; its log has notices" : "");
    } else {
        ADD_MEMBERS(result, "{so}", "message", report_text(cause->message));
        add_to_log(run, "error: ", cause->message);
        tell_warning(&run->console, "%s: failed: %s", run->name.text, cause->message);
    }
    TRY(result_write(run->crew->study, run->member, state, result, error));
    table_refresh(run->crew->study);
    return PILEUS_OK;
}

pileus_status crew_run_member(study_crew *crew, int member, bool *lacks_device,
                              pileus_error *error) {
    const rank_team *team = &crew->team;
    member_run run = {crew,
                      member,
                      member_name(crew->study, member),
                      member_log(crew->study, member),
                      *crew->job->team->messages,
                      .minutes = -1.0};
    run.console.speaks = team->rank == 0;
    json_auto_t *result = team->rank == 0 ? result_read(crew->study, member) : NULL;
    const double began = timer_now() - report_number(result, "wall_s");
    json_object_del(result, "message");
    TRY(list_ranks(crew, result, error));
    TRY(ON_FIRST_RANK(team, announce(&run, result, error), error));
    pileus_error cause = {""};
    const pileus_status status = run_storm(&run, &cause);
    *lacks_device = status == PILEUS_ERROR_DEVICE || status == PILEUS_ERROR_NO_DEVICE;
    ADD_MEMBERS(result, "{sf}", "wall_s", timer_now() - began);
    return ON_FIRST_RANK(team, conclude(&run, status, &cause, result, error), error);
}
