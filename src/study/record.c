/* Writes and reads the record of a study. See docs/formats.md. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/common.h"
#include "src/io/lines.h"
#include "src/io/pending_file.h"
#include "src/study/parts.h"

#define HEADING "pileus-study "

enum { VERSION = 2, DECIMAL = 10, HEXADECIMAL = 16, MOST_BYTES = 1 << 28 };

static void print_keys(FILE *stream, const storm_study *study) {
    for (int s = 0; s < study->set_count; s++)
        record_print_text(stream,
                          s < study->first_sets ? "set = " : "later_set = ", study->sets[s]);
    for (const varied_key *key = study->varied; key < study->varied + study->varied_count; key++) {
        fprintf(stream, "values = %d\n", key->count);
        for (int v = 0; v < key->count; v++)
            record_print_text(stream, "value = ", key->sets[v]);
    }
}

/* Only a copy of terrain needs version 2, which earlier releases cannot read. */
static int version_of(const storm_study *study) {
    const kept_files *terrain = &study->files[FILE_KEYS - 1];
    for (int f = 0; f < terrain->count; f++)
        if (terrain->file[f].set)
            return VERSION;
    return VERSION - 1;
}

static bool print_record(FILE *stream, const void *data) {
    const storm_study *study = data;
    fprintf(stream, HEADING "%d\n", version_of(study));
    if (study->case_folder)
        record_print_text(stream, "case = ", study->case_folder);
    if (study->minutes >= 0.0)
        fprintf(stream, "minutes = %.17g\n", study->minutes);
    if (study->from) {
        record_print_text(stream, "from = ", study->from);
        fprintf(stream, "at = %.17g\noriginal = %016" PRIx64 "\n", study->at, study->original_hash);
    }
    fprintf(stream, "ending = %d\n", study->ending);
    print_keys(stream, study);
    fprintf(stream, "namelist = %016" PRIx64 "\n", study->namelist_hash);
    for (const kept_files *files = study->files; files < study->files + FILE_KEYS; files++)
        for (int f = 0; f < files->count; f++)
            if (files->file[f].set)
                fprintf(stream, "%s = %016" PRIx64 " %d\n", files->key, files->file[f].hash, f);
    fprintf(stream, "members = %d\n", study->members);
    return !ferror(stream);
}

pileus_status study_record_write(const storm_study *study, pileus_error *error) {
    return pending_write_stream(folder_path(study->folder, STUDY_RECORD_NAME).text, print_record,
                                study, error);
}

typedef struct record_reader {
    storm_study *study;
    int values_left; /* of the last varied key */
    bool is_whole;   /* it has come to its last line */
} record_reader;

/* A line that makes no sense is PILEUS_ERROR_RESULT. */
static pileus_status sound_if(bool is_sound) {
    return is_sound ? PILEUS_OK : PILEUS_ERROR_RESULT;
}

static pileus_status begin_key(record_reader *reader, long count, pileus_error *error) {
    storm_study *study = reader->study;
    TRY(sound_if(reader->values_left == 0 && !study->kept_case &&
                 study->varied_count < MOST_VARIED && count > 0 &&
                 count <= MOST_MEMBERS / study->members));
    study->members *= reader->values_left = (int)count;
    return ALLOCATE_IN(&study->pool, study->varied[study->varied_count++].sets, count, error);
}

static pileus_status take_value(record_reader *reader, const char *set, pileus_error *error) {
    storm_study *study = reader->study;
    TRY(sound_if(reader->values_left-- > 0));
    varied_key *key = &study->varied[study->varied_count - 1];
    const size_t length = strcspn(set, "=");
    if (!key->name)
        TRY(study_keep_text(study, formatted("%.*s", (int)length, set).text, &key->name, error));
    key->sets[key->count++] = set;
    return sound_if(set[length] && strlen(key->name) == length);
}

static pileus_status take_copy(storm_study *study, const char *key, const char *value,
                               pileus_error *error) {
    char *end = NULL;
    const uint64_t hash = strtoull(value, &end, HEXADECIMAL);
    const long index = strtol(end, NULL, DECIMAL);
    if (strcmp(key, "namelist") == 0) {
        study->namelist_hash = hash;
        TRY(study_keep_text(study, folder_path(study->folder, STUDY_CASE_NAME).text,
                            &study->kept_case, error));
        return kept_list_files(study, error);
    }
    for (kept_files *files = study->files; files < study->files + FILE_KEYS; files++)
        if (index >= 0 && index < files->count && strcmp(key, files->key) == 0)
            return kept_note_file(study, files, (int)index, hash, error);
    return sound_if(false);
}

static pileus_status take_line(record_reader *reader, const char *key, const char *value,
                               pileus_error *error) {
    storm_study *study = reader->study;
    const long number = strtol(value, NULL, DECIMAL);
    if (strcmp(key, "values") == 0)
        return begin_key(reader, number, error);
    if (strcmp(key, "value") == 0)
        return take_value(reader, value, error);
    TRY(sound_if(reader->values_left == 0 && study->set_count < MOST_STUDY_SETS));
    if (strcmp(key, "case") == 0) {
        study->case_folder = value;
    } else if (strcmp(key, "minutes") == 0) {
        study->minutes = strtod(value, NULL);
    } else if (strcmp(key, "from") == 0) {
        study->from = value;
    } else if (strcmp(key, "at") == 0) {
        study->at = strtod(value, NULL);
    } else if (strcmp(key, "original") == 0) {
        study->original_hash = strtoull(value, NULL, HEXADECIMAL);
    } else if (strcmp(key, "ending") == 0) {
        study->ending = (int)LESSER(number, INT_MAX / 2);
    } else if (strcmp(key, "set") == 0 || strcmp(key, "later_set") == 0) {
        study->sets[study->set_count++] = value;
        study->first_sets += key[0] == 's';
    } else if (strcmp(key, "members") == 0) {
        reader->is_whole = number == study->members && study->kept_case;
    } else {
        return take_copy(study, key, value, error);
    }
    return PILEUS_OK;
}

static pileus_status parse(storm_study *study, const char *path, char *text, pileus_error *error) {
    if (strncmp(text, HEADING, strlen(HEADING)) != 0)
        return BAD_INPUT(
            error, "%s is not the record of a study; move it away, or name another folder", path);
    char *lines = NULL, *rest = NULL;
    TRY(record_check_version(path, strtol(text + strlen(HEADING), &lines, DECIMAL), VERSION,
                             error));
    record_reader reader = {.study = study};
    pileus_status status = PILEUS_OK;
    study->minutes = -1.0;
    study->members = 1;
    for (char *line = NULL; status == PILEUS_OK && (line = strtok_r(lines, "\r\n", &rest));
         lines = NULL) {
        char *equals = strstr(line, " = ");
        if (equals)
            *equals = '\0';
        status = equals ? take_line(&reader, line, record_unescape(equals + strlen(" = ")), error)
                        : sound_if(false);
    }
    THEN(status, sound_if(reader.is_whole));
    if (status != PILEUS_ERROR_RESULT)
        return status;
    return BAD_INPUT(error,
                     "%s is damaged, so the study is not known; each member can still go on by "
                     "itself, with pileus run --resume -o MEMBER",
                     path);
}

static pileus_status parse_copy(storm_study *study, const char *path, const char *text,
                                pileus_error *error) {
    char *copy = pool_keep(&study->pool, strdup(text), error);
    return copy ? parse(study, path, copy, error) : OUT_OF_MEMORY(error);
}

pileus_status study_record_read(storm_study *study, const rank_team *team, pileus_error *error) {
    const text_value path = folder_path(study->folder, STUDY_RECORD_NAME);
    AUTO_FREE char *text = NULL;
    if (!team) {
        TRY(lines_read_whole(path.text, MOST_BYTES, &text, error));
        return parse_copy(study, path.text, text, error);
    }
    TRY(ON_FIRST_RANK(team, lines_read_whole(path.text, MOST_BYTES, &text, error), error));
    AUTO(item_list_free) item_list shared = {0};
    TRY(team_share_text(team, text, &shared, error));
    return team_agree(team, parse_copy(study, path.text, shared.items, error), error);
}
