/* --from and --at. The original's case takes quiet steps from one of its checkpoints, in a folder
 * of scratch. The new case then takes over from the checkpoint that those leave. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/run/run.h"

#define SCRATCH_NAME ".pileus-replay"

/* The minute of the original's last change by hand up to that time, or 0. */
static double unchanged_since(const run_lineage *lineage, double at) {
    double since = lineage->has_origin ? lineage->origin : 0.0;
    for (int c = 0; c < lineage->step_change_count; c++)
        if (!schedule_is_later(lineage->step_changes[c].minutes, at))
            since = fmax(since, lineage->step_changes[c].minutes);
    return since;
}

/* A folder of version 1 holds no case, so the one that is named stands for the original's too. */
static run_request original_request(const storm_run *run) {
    const run_request *asked = &run->request;
    run_request request = {.from = asked->from, .at = asked->at, .is_original = true};
    if (!run->kept.original.has_case)
        request.input = asked->input;
    request.input.set_count = run->original_sets;
    request.input.minutes = asked->at;
    return request;
}

static pileus_status check_original(const storm_run *run, const storm_case *original,
                                    pileus_error *error) {
    const run_record *record = &run->kept.original;
    const char *from = run->request.from;
    pileus_error list;
    const int roles = record->has_case ? ~ROLE_STEP : ~ROLE_OUTPUT;
    if (identity_differences(record->identity, original->identity, roles, &list) == 0)
        return PILEUS_OK;
    if (record->has_case)
        return BAD_INPUT(error, "the copy of the case in %s has been changed since the run:%s",
                         from, list.message);
    return BAD_INPUT(error,
                     "%s holds no case, as an earlier Pileus wrote it, and this one differs:%s. "
                     "Name its case, then its --set, and then any for a branch",
                     from, list.message);
}

static pileus_status check_changes(storm_run *run, const storm_case *original,
                                   pileus_error *error) {
    const storm_case *storm = &run->storm;
    pileus_error list;
    const int fixed = ROLE_START | (original->tracer_count > 0 ? ROLE_TRACERS : 0);
    if (identity_differences(original->identity, storm->identity, fixed, &list) > 0)
        return BAD_INPUT(
            error,
            "a branch cannot change the grid, the terrain, the sounding or the first state of "
            "%s:%s. Run the case from its start for that",
            run->request.from, list.message);
    if (original->microphysics && !storm->microphysics &&
        (run->start.choice.count > 0 || run->request.at > 0.0))
        return BAD_INPUT(error, "a branch with no microphysics would lose the cloud and rain of %s",
                         run->request.from);
    const int physics = ROLE_PHYSICS | ROLE_STEP;
    if (identity_differences(original->identity, storm->identity, physics, &list) > 0)
        run->kept.lineage.changes = pool_keep(&run->texts, strdup(list.message + 1), error);
    return PILEUS_OK;
}

/* The original's own parcels go on. Any others start afresh, so their releases must lie ahead. */
static pileus_status check_parcels(const storm_run *run, const storm_case *original,
                                   pileus_error *error) {
    const case_parcels *parcels = &run->storm.parcels;
    int first = 0;
    while (first < parcels->count && parcels->release[first].seconds == AT_THE_BEGINNING)
        first++;
    if (first == parcels->count || parcels->hash == original->parcels.hash ||
        release_is_due(60.0 * run->request.at, parcels->release[first].seconds))
        return PILEUS_OK;
    const double minute = parcels->release[first].seconds / 60.0;
    return BAD_INPUT(error,
                     "a parcel is released at %.10g minutes, before the replay begins; give --at "
                     "%.10g or an earlier one, or release the parcel later",
                     minute, minute);
}

static pileus_status choose_start(storm_run *run, const storm_case *original, pileus_error *error) {
    const run_lineage *lineage = &run->kept.original.lineage;
    const char *from = run->request.from;
    const double at = run->request.at, first = unchanged_since(lineage, at);
    checkpoint_choice *start = &run->start.choice;
    *start = checkpoint_choose(from, original, (minute_span){first, at}, run->team.messages);
    const double reached = fmax(start->latest, run_last_output(from));
    if (schedule_is_later(at, reached))
        return BAD_INPUT(error, "--at is %.10g minutes, and the run in %s has only reached %.10g",
                         at, from, reached);
    if (start->count > 0 || (first == 0.0 && !lineage->has_origin))
        return PILEUS_OK;
    if (!schedule_is_later(first, at))
        return BAD_INPUT(
            error,
            "%s lacks the checkpoint that it kept at %.10g minutes, and its case alone "
            "does not lead there; copy that back, or give a later --at",
            from, first);
    if (lineage->from && schedule_is_later(lineage->at, at))
        return BAD_INPUT(error, "%s begins at %.10g minutes; for an earlier time, use --from %s",
                         from, lineage->at, lineage->from);
    return BAD_INPUT(error,
                     "a program wrote to the fields of %s, so it can be replayed only from %.10g "
                     "minutes on",
                     from, first);
}

static pileus_status check_against(storm_run *run, const storm_case *original,
                                   pileus_error *error) {
    if (run->storm.clock.begin > schedule_step_at(&run->storm.clock, run->storm.clock.end))
        return BAD_INPUT(
            error,
            "--at is %.10g minutes, and the run ends at %.10g; --minutes is the time at "
            "which it ends",
            run->request.at, schedule_minutes(&run->storm.clock, run->storm.clock.end));
    TRY(check_parcels(run, original, error));
    TRY(ON_FIRST_RANK(&run->team, choose_start(run, original, error), error));
    MPI_Bcast(&run->start.choice, (int)sizeof run->start.choice, MPI_BYTE, 0, run->team.all);
    return check_changes(run, original, error);
}

static pileus_status load_original(const storm_run *run, storm_case *original,
                                   pileus_error *error) {
    const run_request request = original_request(run);
    rank_team silent = run->team;
    silent.messages = NULL;
    AUTO(kept_case_free) kept_case kept = {0};
    case_free(original);
    TRY(kept_case_load(&request, &silent, &kept, original, error));
    TRY(team_agree(&silent, initial_state_recall(original, run->kept.original.identity, error),
                   error));
    return check_original(run, original, error);
}

/* Of a folder that holds no case, the last --set may be the branch's and not the original's. */
pileus_status replay_check(storm_run *run, pileus_error *error) {
    AUTO(case_free) storm_case original = {0};
    run->original_sets = run->kept.original.has_case ? 0 : run->request.input.set_count;
    pileus_status status = load_original(run, &original, error);
    for (pileus_error ignored; status != PILEUS_OK && run->original_sets-- > 0;)
        status = load_original(run, &original, &ignored) == PILEUS_OK ? PILEUS_OK : status;
    TRY(status);
    run->start =
        (checkpoint_source){.folder = run->request.from, .table = field_table_of(&original)};
    return check_against(run, &original, error);
}

static void describe(const storm_run *run) {
    const messenger *messages = run->team.messages;
    const run_lineage *original = &run->kept.original.lineage;
    const checkpoint_choice *start = &run->start.choice;
    const char *from = run->request.from, *changes = run->kept.lineage.changes;
    const step_change *next = next_step_change(original, run->request.at);
    const double at = run->request.at, change = next ? next->minutes : HUGE_VAL;
    tell_info(messages, "%s %s at %.6g minutes, by way of its %s%s%s",
              changes ? "Branching from" : "Replaying", from, at,
              start->count > 0 ? start->name[0] : "beginning", changes ? ": " : "",
              changes ? changes : "");
    if (!original->build || strcmp(original->build, BUILD_ID) != 0)
        tell_warning(messages, "another build of Pileus made %s, so the replay may differ from it",
                     from);
    if (run->kept.minutes == change && run->request.input.minutes < 0.0)
        tell_warning(messages,
                     "%s changed its time step at %.6g minutes, so this run ends there; --at %.10g "
                     "repeats the rest",
                     from, change, change);
    else if (!changes &&
             schedule_is_later(schedule_minutes(&run->storm.clock, run->storm.clock.end), change))
        tell_warning(messages,
                     "%s changed its time step at %.6g minutes and the replay does not, so they "
                     "differ from there on; --at %.10g repeats the rest",
                     from, change, change);
}

/* The quiet steps show their progress and their troubles, but not their banner. */
static void pass_on(const pileus_message *message, void *data) {
    const storm_run *run = data;
    if (message->kind != PILEUS_MESSAGE_INFO && message->kind != PILEUS_MESSAGE_NOTICE)
        tell(&run->messages, *message);
}

static bool asks_to_stop(void *data) {
    const storm_run *run = data;
    return run->should_stop && run->should_stop(run->messages.data);
}

static pileus_status step_original(storm_run *original, hardware_request hardware,
                                   pileus_error *error) {
    TRY(run_open(original, hardware, error));
    case_clock *clock = &original->storm.clock;
    clock->end = clock_ticks(clock, original->request.at); /* --minutes would round it down */
    original->messages.listener = pass_on;
    call_set_modes(original, FE_DFL_ENV);
    TRY(run_build(original, error));
    return run_reach(original, (run_goal){.ticks = clock->end, .advances = true}, error);
}

static void start_from_quiet_steps(storm_run *run, const char *folder) {
    run->start.folder = folder;
    run->start.choice =
        (checkpoint_choice){.count = 1, .name = {CHECKPOINT_NAME}, .minutes = {HUGE_VAL}};
}

static pileus_status catch_up(storm_run *run, hardware_request hardware, pileus_error *error) {
    AUTO_FREE storm_run *original = NULL;
    pileus_status status = ALLOCATE(original, 1, error);
    run->scratch =
        pool_keep(&run->texts, strdup(folder_path(run->request.folder, SCRATCH_NAME).text), error);
    TRY(team_agree(&run->team, run->scratch ? status : OUT_OF_MEMORY(error), error));
    replay_clean_up(run);
    original->request = original_request(run);
    original->request.folder = run->scratch;
    original->start = run->start;
    original->balance = run->balance;
    original->seconds_between_saves = HUGE_VAL;
    original->should_stop = asks_to_stop;
    original->messages = (messenger){NULL, run, run->messages.speaks};
    original->team = run->team;
    original->team.messages = &original->messages;
    original->lock = -1;
    status = step_original(original, hardware, error);
    run_close(original);
    start_from_quiet_steps(run, run->scratch);
    if (status == PILEUS_STOPPED)
        error_set(error, "stopped on the way to --at %.6g, so nothing has been written",
                  run->request.at);
    return status;
}

/* The first of a study's members to get there leaves its checkpoint for the later ones. */
static pileus_status catch_up_once(storm_run *run, hardware_request hardware, pileus_error *error) {
    const rank_team *team = &run->team;
    if (!team_any(team, team->rank == 0 && checkpoint_step(run->shared_start) >= 0)) {
        TRY(catch_up(run, hardware, error));
        if (!team_any(team, team->rank == 0 && rename(run->scratch, run->shared_start) == 0))
            return PILEUS_OK;
    }
    start_from_quiet_steps(run, run->shared_start);
    return PILEUS_OK;
}

pileus_status replay_prepare(storm_run *run, hardware_request hardware, pileus_error *error) {
    checkpoint_choice *start = &run->start.choice;
    describe(run);
    if (schedule_is_later(run->request.at, start->count > 0 ? start->minutes[0] : 0.0))
        return (run->shared_start ? catch_up_once : catch_up)(run, hardware, error);
    start->count = start->count > 0; /* the others are earlier */
    return PILEUS_OK;
}

void replay_clean_up(const storm_run *run) {
    if (run->team.rank == 0 && run->scratch)
        remove_scratch(run->scratch);
}
