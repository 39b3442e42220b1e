/* The folder of a study: what may be in it, and how a study takes it over. */
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "base/statistics.h"
#include "src/io/file_hash.h"
#include "src/io/pending_file.h"
#include "src/run/run.h"
#include "src/study/parts.h"

static bool is_log(const char *path) {
    char start[sizeof LOG_HEADING] = "";
    AUTO(close_stream) FILE *file = fopen(path, "r");
    return file && (!fgets(start, sizeof start, file) || strcmp(start, LOG_HEADING) == 0);
}

static pileus_status refuse_stray(const char *path, pileus_error *error) {
    return BAD_INPUT(error,
                     "%s has the name of a study's file, but no study of Pileus wrote it as it "
                     "is; name another folder, or move that file away",
                     path);
}

static pileus_status check_run(const storm_study *study, const char *folder, pileus_error *error) {
    if (!path_is_folder(folder) || folder_survey(folder).files == 0)
        return PILEUS_OK;
    if (study->from && paths_are_same(folder, study->from))
        return BAD_INPUT(
            error, "the study would replace %s, which --from names; name another folder", folder);
    TRY(folder_check_files(folder, false, error));
    if (!study->overwrites)
        return BAD_INPUT(error,
                         "%s holds a run that is no part of this study; replace it by --overwrite, "
                         "or name another folder",
                         folder);
    AUTO(case_free)
    storm_case any = {0}; /* every case has the same columns, but for its scheme's */
    TRY(case_load(&(case_request){.minutes = -1.0}, &TEAM_ALONE, &any, error));
    return stats_check_columns(&(run_output){.storm = &any, .folder = folder}, error);
}

static pileus_status check_members(const storm_study *study, const storm_study *owner,
                                   pileus_error *error) {
    for (int m = 0; m < owner->members; m++)
        TRY(check_run(study, member_folder(owner, m).text, error));
    return PILEUS_OK;
}

/* A study that was killed as it began may have left a namelist and no record. */
static pileus_status check_namelist(const storm_study *study, const storm_study *old,
                                    pileus_error *error) {
    const text_value path = folder_path(study->folder, STUDY_CASE_NAME "/namelist.input");
    if (access(path.text, F_OK) != 0 || file_has_hash(path.text, old->namelist_hash))
        return PILEUS_OK;
    AUTO(case_free) storm_case storm = {0};
    pileus_error ignored;
    member_load(study, 0, &storm, &ignored);
    return storm.namelist.bytes && file_has_hash(path.text, hash_text(storm.namelist.bytes))
               ? PILEUS_OK
               : refuse_stray(path.text, error);
}

static pileus_status check_for_new(const storm_study *study, pileus_error *error) {
    AUTO(study_close) storm_study old = {.folder = study->folder, .lock = -1};
    if (folder_holds_study(study->folder)) {
        TRY(study_record_read(&old, NULL, error));
        TRY(table_check(&old, error));
        if (!study->overwrites)
            return BAD_INPUT(error,
                             "%s holds a study already; go on with it by --resume, replace it by "
                             "--overwrite, or name another folder",
                             study->folder);
        TRY(check_members(study, &old, error));
    } else if (folder_has(study->folder, STUDY_TABLE_NAME)) {
        return refuse_stray(folder_path(study->folder, STUDY_TABLE_NAME).text, error);
    }
    if (folder_has(study->folder, RECORD_NAME))
        TRY(check_run(study, study->folder, error));
    TRY(check_members(study, study, error));
    return check_namelist(study, &old, error);
}

pileus_status study_check_folder(const storm_study *study, pileus_error *error) {
    TRY(folder_check_path(study->folder, error));
    if (!path_is_folder(study->folder))
        return PILEUS_OK;
    if (study->kept_case)
        return table_check(study, error);
    for (int m = 0; m < study->members; m++) {
        const text_value log = member_log(study, m);
        if (access(log.text, F_OK) == 0 && !is_log(log.text))
            return refuse_stray(log.text, error);
    }
    return check_for_new(study, error);
}

/* Paths that do not exist yet can be compared only as they are typed. */
static bool is_at(const char *path, const char *other) {
    return strcmp(path, other) == 0 || paths_are_same(path, other);
}

bool study_owns_file(const storm_study *study, const char *path) {
    static const char *const OWN[] = {STUDY_RECORD_NAME, STUDY_TABLE_NAME, STUDY_CASE_NAME,
                                      STUDY_RESULTS_NAME, LOCK_NAME};
    text_value copy = formatted("%s", path);
    const char *place = dirname(copy.text);
    bool is_own = false;
    for (int n = 0; n < COUNT_OF(OWN); n++)
        is_own = is_own || is_at(path, folder_path(study->folder, OWN[n]).text) ||
                 is_at(place, folder_path(study->folder, OWN[n]).text);
    const long member = strtol(basename(formatted("%s", path).text), NULL, 10) - 1;
    if (member >= 0 && member < study->members)
        is_own = is_own || is_at(path, member_folder(study, (int)member).text) ||
                 is_at(path, member_log(study, (int)member).text);
    return is_own || run_owns_file(place, path);
}

/* The copies of its case go too, unless the user has edited them. */
static pileus_status remove_run(const char *folder, pileus_error *error) {
    AUTO(record_free) run_record record = {0};
    TRY(record_read(&TEAM_ALONE, folder, &record, error));
    TRY(folder_clear(folder, error));
    for (int f = 0; f < CASE_FILES && record.has_case; f++) {
        const text_value copy = kept_case_path(folder, record.is_apart, f);
        if (file_has_hash(copy.text, record.hash[f]))
            unlink(copy.text);
    }
    rmdir(folder_path(folder, KEPT_CASE_NAME).text);
    return folder_remove(folder, RECORD_NAME, error);
}

static pileus_status remove_member(const storm_study *study, int member, pileus_error *error) {
    const text_value folder = member_folder(study, member), log = member_log(study, member);
    unlink(result_path(study, member).text);
    if (is_log(log.text))
        unlink(log.text);
    if (!path_is_folder(folder.text))
        return PILEUS_OK;
    int lock = -1;
    pileus_status status = folder_lock(folder.text, &lock, NULL, error);
    THEN(status, remove_run(folder.text, error));
    if (status == PILEUS_OK)
        unlink(folder_path(folder.text, LOCK_NAME).text);
    folder_unlock(lock);
    rmdir(folder.text); /* it stays if the user has a file there */
    return status;
}

/* The old record goes last, so that whatever a killed job leaves is still known as Pileus's. */
static pileus_status clear(const storm_study *study, pileus_error *error) {
    AUTO(study_close) storm_study old = {.folder = study->folder, .lock = -1};
    if (study->overwrites && folder_holds_study(study->folder))
        TRY(study_record_read(&old, NULL, error));
    if (study->overwrites && folder_has(study->folder, RECORD_NAME))
        TRY(remove_run(study->folder, error));
    for (int m = 0; m < old.members; m++)
        TRY(remove_member(&old, m, error));
    for (int m = 0; m < study->members; m++) {
        if (study->overwrites)
            TRY(remove_member(study, m, error));
        else
            unlink(result_path(study, m).text);
    }
    if (old.kept_case) {
        unlink(folder_path(study->folder, STUDY_TABLE_NAME).text);
        kept_remove(&old, study);
        unlink(folder_path(study->folder, STUDY_RECORD_NAME).text);
    }
    return PILEUS_OK;
}

/* The case is copied before anything is removed, as it may be an old member's. The folder is
 * checked again under the lock, since another job may have come meanwhile. */
static pileus_status begin_new(storm_study *study, const study_survey *survey,
                               const messenger *messages, pileus_error *error) {
    const char *namelist = NULL;
    if (study->lock < 0) {
        TRY(folder_lock(study->folder, &study->lock, messages, error));
        TRY(study_check_folder(study, error));
    }
    TRY(kept_copy_files(study, survey, &namelist, error));
    TRY(clear(study, error));
    study->namelist_hash = hash_text(namelist);
    TRY(pending_write_bytes(folder_path(study->folder, STUDY_CASE_NAME "/namelist.input").text,
                            namelist, strlen(namelist), error));
    return study_record_write(study, error);
}

pileus_status study_begin(storm_study *study, const rank_team *team, const study_survey *survey,
                          pileus_error *error) {
    if (study->kept_case)
        return ON_FIRST_RANK(team, study->is_changed ? study_record_write(study, error) : PILEUS_OK,
                             error);
    TRY(ON_FIRST_RANK(team, begin_new(study, survey, team->messages, error), error));
    *study = (storm_study){.folder = study->folder, .lock = study->lock, .pool = study->pool};
    return study_record_read(study, team, error);
}
