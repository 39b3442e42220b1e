/* From a command's options, and for a resume the folder's record, to the study. */
#include "base/statistics.h"
#include "src/output/schedule.h"
#include "src/study/parts.h"

#include <stdlib.h>

void study_close(storm_study *study) {
    folder_unlock(study->lock);
    study->lock = -1;
    pool_free(&study->pool);
}

static pileus_status add_set(storm_study *study, const char *set, pileus_error *error) {
    if (study->set_count + 1 >= MOST_STUDY_SETS)
        return BAD_INPUT(error, "a study may have %d --set at most", MOST_STUDY_SETS - 1);
    study->sets[study->set_count++] = set;
    return PILEUS_OK;
}

/* Branches end where their original was to end, and that may be extended before all have begun. */
static void settle_end(storm_study *study) {
    bool is_given = study->minutes >= 0.0 || study->case_folder;
    for (int s = 0; s < study->set_count; s++)
        is_given = is_given || set_gives_end(study->sets[s]);
    for (int k = 0; k < study->varied_count; k++)
        is_given = is_given || set_gives_end(study->varied[k].name);
    const run_request request = {.input.minutes = -1.0, .from = study->from, .at = study->at};
    AUTO(kept_case_free) kept_case kept = {0};
    AUTO(case_free) storm_case storm = {0};
    pileus_error ignored; /* the members' checks tell of it */
    if (!is_given && kept_case_load(&request, &TEAM_ALONE, &kept, &storm, &ignored) == PILEUS_OK)
        study->minutes =
            kept.minutes >= 0.0 ? kept.minutes : schedule_minutes(&storm.clock, storm.clock.end);
}

static pileus_status make_new(const study_request *request, storm_study *study,
                              pileus_error *error) {
    const case_request *input = &request->run.input;
    if (request->vary_count == 0)
        return BAD_INPUT(error,
                         "%s holds a study; go on with it by --resume, replace it by --overwrite "
                         "with --vary, or name another folder",
                         study->folder);
    study->case_folder = input->folder;
    study->minutes = input->minutes;
    study->heights = request->run.heights;
    for (int s = 0; s < input->set_count; s++)
        TRY(add_set(study, input->sets[s], error));
    study->first_sets = study->set_count;
    TRY(vary_read(study, request->varies, request->vary_count, error));
    if (request->run.from) {
        AUTO_FREE char *whole = realpath(request->run.from, NULL);
        TRY(study_keep_text(study, whole ? whole : request->run.from, &study->from, error));
        study->at = request->run.at;
        study->original_hash = kept_case_hash_at(study->from, study->at);
        settle_end(study);
    }
    return PILEUS_OK;
}

static bool keys_are_same(const varied_key *a, const varied_key *b) {
    bool are_same = a->count == b->count;
    for (int v = 0; v < a->count && are_same; v++)
        are_same = strcmp(a->sets[v], b->sets[v]) == 0;
    return are_same;
}

static pileus_status check_same_keys(const study_request *request, const storm_study *study,
                                     pileus_error *error) {
    AUTO(study_close) storm_study asked = {.lock = -1};
    TRY(vary_read(&asked, request->varies, request->vary_count, error));
    bool are_same = asked.varied_count == study->varied_count;
    for (int k = 0; k < asked.varied_count && are_same; k++)
        are_same = keys_are_same(&asked.varied[k], &study->varied[k]);
    if (are_same || request->vary_count == 0)
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "--vary differs from that of the study in %s, which " STUDY_TABLE_NAME
                     " lists; leave it out to go on with that study, or name another folder",
                     study->folder);
}

/* A job that is requeued repeats its first settings, and the last that a resume has added. */
static bool is_in_force(const storm_study *study, const char *set) {
    const char *key = set_key(set);
    bool found = false;
    for (int s = 0; s < study->set_count; s++)
        found = strcmp(study->sets[s], set) == 0 ||
                (found && (s < study->first_sets || strcmp(set_key(study->sets[s]), key) != 0));
    return found;
}

static pileus_status add_later_set(storm_study *study, const char *set, bool *sets_end,
                                   pileus_error *error) {
    if (!set_may_come_later(set))
        return BAD_INPUT(error,
                         "--set %.200s would change the study in %s, and a resume may change only "
                         "the length, the checkpoints and the time step; name another folder",
                         set, study->folder);
    *sets_end |= set_gives_end(set);
    study->is_changed = true;
    int kept = study->first_sets;
    for (int s = kept; s < study->set_count; s++)
        if (strcmp(set_key(study->sets[s]), set_key(set)) != 0)
            study->sets[kept++] = study->sets[s];
    study->set_count = kept;
    return add_set(study, set, error);
}

/* As in a lone run, a new run_minutes overrides the stored --minutes. */
static pileus_status take_changes(const case_request *input, storm_study *study,
                                  pileus_error *error) {
    bool sets_end = false;
    for (int s = 0; s < input->set_count; s++)
        if (!is_in_force(study, input->sets[s]))
            TRY(add_later_set(study, input->sets[s], &sets_end, error));
    if (sets_end || (input->minutes >= 0.0 && input->minutes != study->minutes)) {
        study->minutes = input->minutes;
        study->ending++;
        study->is_changed = true;
    }
    return PILEUS_OK;
}

/* Loads the first member that is sound, from the copies and as the request names it. */
static pileus_status compare_cases(const storm_study *study, const run_request *run,
                                   bool *is_edited, pileus_error *error) {
    storm_study named = *study;
    named.heights = run->heights;
    if (run->input.folder) {
        named.kept_case = NULL;
        named.case_folder = run->input.folder;
    }
    for (int m = 0; m < study->members; m++) {
        AUTO(case_free) storm_case kept = {0};
        AUTO(case_free) storm_case other = {0};
        if (member_load(study, m, &kept, error) != PILEUS_OK)
            continue;
        TRY(member_load(&named, m, &other, error));
        *is_edited = hash_text(other.namelist.bytes) != study->namelist_hash;
        return identity_compare(study->folder, kept.identity, other.identity, error);
    }
    return PILEUS_OK;
}

/* The case may be edited, or even removed, while its study waits in a queue. */
static pileus_status check_named_case(const storm_study *study, const run_request *run,
                                      const messenger *messages, pileus_error *error) {
    bool is_edited = false;
    const pileus_status status = compare_cases(study, run, &is_edited, error);
    const char *first = study->case_folder, *folder = run->input.folder;
    if (status != PILEUS_OK && !(first && !run->heights.height &&
                                 (strcmp(first, folder) == 0 || paths_are_same(first, folder))))
        return status;
    if (status != PILEUS_OK || is_edited)
        tell_warning(messages,
                     "the case in %s has changed since the study began, and the members keep the "
                     "copy in %s",
                     folder, study->kept_case);
    return PILEUS_OK;
}

static pileus_status check_original(const run_request *run, const storm_study *study,
                                    pileus_error *error) {
    if (!run->from || (study->from && run->at == study->at &&
                       (paths_are_same(run->from, study->from) || !path_is_folder(run->from))))
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "the study in %s did not begin from %s at %.10g minutes; name another folder",
                     study->folder, run->from, run->at);
}

static pileus_status take_up(const study_request *request, const rank_team *team,
                             storm_study *study, pileus_error *error) {
    const case_request *input = &request->run.input;
    TRY(study_record_read(study, team, error));
    pileus_status status = check_same_keys(request, study, error);
    THEN(status, check_original(&request->run, study, error));
    if (team->rank == 0) {
        THEN(status, kept_check(study, error));
        if (input->folder || request->run.heights.height)
            THEN(status, check_named_case(study, &request->run, team->messages, error));
    }
    THEN(status, take_changes(input, study, error));
    return status;
}

pileus_status study_open(const study_request *request, const rank_team *team, storm_study *study,
                         pileus_error *error) {
    const run_request *run = &request->run;
    *study = (storm_study){.folder = run->folder, .overwrites = run->overwrite, .lock = -1};
    if (run->resume && run->overwrite)
        return BAD_INPUT(
            error, "--resume keeps the folder's study and --overwrite replaces it; give only one");
    const bool is_there = team_any(team, team->rank == 0 && folder_holds_study(run->folder));
    if (is_there && !request->only_checks)
        TRY(ON_FIRST_RANK(team, folder_lock(run->folder, &study->lock, team->messages, error),
                          error));
    pileus_status status = is_there && run->resume ? take_up(request, team, study, error)
                                                   : make_new(request, study, error);
    THEN(status, vary_check_clashes(study, error));
    if (team->rank == 0 && run->folder)
        THEN(status, study_check_folder(study, error));
    return team_agree(team, status, error);
}
