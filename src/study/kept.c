/* STUDY/study-case: the namelist and the files that it names, as they were when the study began.
 * A copy is named after its contents, so a new study's never replaces one that is in use. */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/statistics.h"
#include "src/io/file_hash.h"
#include "src/io/pending_file.h"
#include "src/study/parts.h"

static const char *const KEYS[FILE_KEYS] = {"sounding", "parcels", "initial_state", "terrain_file"};

/* As it was read. Either part may be NULL. A branch has no need of the original's first state. */
static case_source source_of(const storm_study *study, const storm_case *storm, int key) {
    const char *first_state = study->from ? NULL : storm->initial_state;
    const case_source sources[FILE_KEYS] = {
        storm->sounding, storm->parcel_file, {.path = first_state}, storm->terrain_file};
    return sources[key];
}

pileus_status kept_list_files(storm_study *study, pileus_error *error) {
    for (int k = 0; k < FILE_KEYS; k++) {
        kept_files *files = &study->files[k];
        *files = (kept_files){.key = KEYS[k], .varied = -1, .count = 1};
        for (int v = 0; v < study->varied_count; v++)
            if (strcmp(set_key(study->varied[v].name), KEYS[k]) == 0)
                *files = (kept_files){KEYS[k], v, study->varied[v].count, NULL};
        TRY(ALLOCATE_IN(&study->pool, files->file, files->count, error));
    }
    return PILEUS_OK;
}

static text_value copy_path(const storm_study *study, const char *key, uint64_t hash) {
    return folder_path(study->folder, formatted(STUDY_CASE_NAME "/%s-%016" PRIx64, key, hash).text);
}

/* Quotes keep a comma in the path, but cannot span lines. */
static text_value quoted(const char *path) {
    if (strchr(path, '\n'))
        return formatted("%s", path);
    text_value text = {"'"};
    size_t length = 1;
    for (const char *c = path; *c && length + 3 < sizeof text.text; c++)
        for (int copy = 0; copy < 1 + (*c == '\''); copy++)
            text.text[length++] = *c;
    text.text[length] = '\'';
    return text;
}

pileus_status kept_note_file(storm_study *study, kept_files *files, int index, uint64_t hash,
                             pileus_error *error) {
    const text_value path = quoted(copy_path(study, files->key, hash).text);
    files->file[index].hash = hash;
    return study_keep_text(study, formatted("%s=%s", files->key, path.text).text,
                           &files->file[index].set, error);
}

static bool print_file(FILE *stream, const void *path) {
    uint64_t hash = 0;
    return file_hash(path, stream, &hash);
}

static pileus_status copy_file(storm_study *study, kept_files *files, int index, case_source source,
                               pileus_error *error) {
    uint64_t hash = hash_bytes(HASH_OF_NOTHING, source.bytes, source.size);
    if (!source.bytes && !file_hash(source.path, NULL, &hash))
        return BAD_INPUT(error, "cannot read %s: %s", source.path, strerror(errno));
    const text_value path = copy_path(study, files->key, hash);
    if (access(path.text, F_OK) != 0)
        TRY(source.bytes ? pending_write_bytes(path.text, source.bytes, source.size, error)
                         : pending_write_stream(path.text, print_file, source.path, error));
    if (!file_has_hash(path.text, hash))
        return BAD_INPUT(error, "%s is not a true copy of the case's file; move it away",
                         path.text);
    return kept_note_file(study, files, index, hash, error);
}

static int place_in(const storm_study *study, const kept_files *files, int member) {
    return files->varied < 0 ? 0 : member_choice(study, member, files->varied);
}

/* --overwrite clears the runs in the study's folder, and in the folders within it. */
static pileus_status check_start_stays(const storm_study *study, const char *path,
                                       pileus_error *error) {
    char target[PATH_MAX];
    if (!study->overwrites || !path || !realpath(path, target) ||
        !folder_is_run_file(strrchr(target, '/') + 1))
        return PILEUS_OK;
    for (int level = 0; level < 2; level++)
        if (paths_are_same(dirname(target), study->folder))
            return BAD_INPUT(error,
                             "the initial_state %s is among the files that a study in %s replaces; "
                             "copy it under another name, or name another folder",
                             path, study->folder);
    return PILEUS_OK;
}

static pileus_status copy_members_files(storm_study *study, int member, const char **namelist,
                                        pileus_error *error) {
    AUTO(case_free) storm_case storm = {0};
    TRY(member_load(study, member, &storm, error));
    TRY(check_start_stays(study, storm.initial_state, error));
    if (!*namelist)
        TRY(study_keep_text(study, storm.namelist.bytes, namelist, error));
    for (int k = 0; k < FILE_KEYS; k++) {
        kept_files *files = &study->files[k];
        const case_source source = source_of(study, &storm, k);
        const int index = place_in(study, files, member);
        if ((source.bytes || source.path) && !files->file[index].set)
            TRY(copy_file(study, files, index, source, error));
    }
    return PILEUS_OK;
}

pileus_status kept_copy_files(storm_study *study, const study_survey *survey, const char **namelist,
                              pileus_error *error) {
    *namelist = NULL;
    TRY(make_folders(folder_path(study->folder, STUDY_CASE_NAME).text, error));
    TRY(kept_list_files(study, error));
    for (int m = 0; m < study->members; m++) {
        bool has_news = !*namelist;
        for (const kept_files *files = study->files; files < study->files + FILE_KEYS; files++)
            has_news |= files->varied >= 0 && !files->file[place_in(study, files, m)].set;
        if (has_news && survey->need[m] != NEEDS_MENDING)
            TRY(copy_members_files(study, m, namelist, error));
    }
    return PILEUS_OK;
}

static pileus_status check_copy(const char *path, uint64_t hash, pileus_error *error) {
    if (file_has_hash(path, hash))
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "%s is not as it was when the study began, so the members would have "
                     "different cases; put it back, or start again with --overwrite",
                     path);
}

pileus_status kept_check(const storm_study *study, pileus_error *error) {
    TRY(check_copy(folder_path(study->kept_case, "namelist.input").text, study->namelist_hash,
                   error));
    for (const kept_files *files = study->files; files < study->files + FILE_KEYS; files++)
        for (const kept_file *file = files->file; file < files->file + files->count; file++)
            if (file->set)
                TRY(check_copy(copy_path(study, files->key, file->hash).text, file->hash, error));
    return PILEUS_OK;
}

static bool keeps(const kept_files *files, uint64_t hash) {
    bool found = false;
    for (const kept_file *file = files->file; file < files->file + files->count; file++)
        found |= file->set && file->hash == hash;
    return found;
}

void kept_remove(const storm_study *old, const storm_study *next) {
    for (int k = 0; k < FILE_KEYS; k++)
        for (int f = 0; f < old->files[k].count; f++) {
            const uint64_t hash = old->files[k].file[f].hash;
            const text_value path = copy_path(old, KEYS[k], hash);
            if (!keeps(&next->files[k], hash) && file_has_hash(path.text, hash))
                unlink(path.text);
        }
    const text_value namelist = folder_path(old->kept_case, "namelist.input");
    if (file_has_hash(namelist.text, old->namelist_hash))
        unlink(namelist.text);
}
