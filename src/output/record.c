/* Writes and reads the record of a run. See docs/formats.md. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/io/outputs.h"
#include "src/io/pending_file.h"
#include "src/output/kept_case.h"

#define HEADING "pileus-run "
#define FOLDER_KEY "case.folder = "
#define MINUTES_KEY "case.minutes = "
#define SET_KEY "case.set = "

#define BUILD_KEY "case.build = "
#define FROM_KEY "case.from = "
#define AT_KEY "case.at = "
#define CHANGES_KEY "case.changes = "
#define ORIGIN_KEY "case.origin = "
#define STEP_KEY "case.step_until = "

/* A record with no copy of terrain keeps the version before, which earlier releases read. */
enum { VERSION = 4, DECIMAL = 10, HEXADECIMAL = 16 };

static const char *const HASH_KEYS[CASE_FILES] = {"case.namelist_hash = ", "case.sounding_hash = ",
                                                  "case.parcels_hash = ", "case.terrain_hash = "};

void record_print_text(FILE *stream, const char *key, const char *text) {
    if (!text)
        return;
    fputs(key, stream);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(stream, *c == '%' || iscntrl(*c) ? "%%%02X" : "%c", *c);
    fputc('\n', stream);
}

static void print_lineage(FILE *stream, const run_lineage *lineage) {
    record_print_text(stream, BUILD_KEY, lineage->build);
    record_print_text(stream, FROM_KEY, lineage->from);
    if (lineage->from)
        fprintf(stream, AT_KEY "%.17g\n", lineage->at);
    record_print_text(stream, CHANGES_KEY, lineage->changes);
    if (lineage->has_origin)
        fprintf(stream, ORIGIN_KEY "%.17g\n", lineage->origin);
    for (int c = 0; c < lineage->step_change_count; c++)
        record_print_text(stream,
                          formatted(STEP_KEY "%.17g ", lineage->step_changes[c].minutes).text,
                          lineage->step_changes[c].before);
}

static bool print_record(FILE *stream, const void *data) {
    const run_record *record = data;
    fprintf(stream, HEADING "%d\n%s" FOLDER_KEY "%s\n",
            record->hash[TERRAIN_FILE] ? VERSION : VERSION - 1, record->identity,
            record->is_apart ? KEPT_CASE_NAME : ".");
    for (int f = 0; f < CASE_FILES; f++)
        if (record->hash[f] != 0)
            fprintf(stream, "%s%016" PRIx64 "\n", HASH_KEYS[f], record->hash[f]);
    for (int s = 0; s < record->set_count; s++)
        record_print_text(stream, SET_KEY, record->sets[s]);
    print_lineage(stream, &record->lineage);
    if (record->minutes >= 0.0)
        fprintf(stream, MINUTES_KEY "%.17g\n", record->minutes);
    else
        fputs(MINUTES_KEY "default\n", stream);
    return !ferror(stream);
}

pileus_status record_write(const char *folder, const run_record *record, pileus_error *error) {
    return pending_write_stream(folder_path(folder, RECORD_NAME).text, print_record, record, error);
}

/* The rest of the line, or NULL if it begins otherwise. */
static char *after(char *line, const char *key) {
    return strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
}

const char *record_unescape(char *text) {
    char *to = text;
    for (const char *from = text; *from; to++) {
        const bool is_escape =
            from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        if (is_escape)
            *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, HEXADECIMAL);
        else
            *to = *from;
        from += is_escape ? 3 : 1;
    }
    *to = '\0';
    return text;
}

/* They end with that character. */
static bool parse_minutes(const char *value, char ending, double *minutes) {
    char *end = NULL;
    *minutes = strtod(value, &end);
    return end > value && *end == ending && *minutes >= 0.0 && isfinite(*minutes);
}

static bool parse_text(char *line, const char *key, const char **text) {
    if (after(line, key))
        *text = record_unescape(after(line, key));
    return after(line, key);
}

static bool parse_lineage(char *line, run_lineage *lineage) {
    if (after(line, AT_KEY))
        return parse_minutes(after(line, AT_KEY), '\0', &lineage->at);
    if (after(line, ORIGIN_KEY))
        return lineage->has_origin = parse_minutes(after(line, ORIGIN_KEY), '\0', &lineage->origin);
    if (!after(line, STEP_KEY))
        return parse_text(line, BUILD_KEY, &lineage->build) ||
               parse_text(line, FROM_KEY, &lineage->from) ||
               parse_text(line, CHANGES_KEY, &lineage->changes);
    step_change *change = &lineage->step_changes[lineage->step_change_count];
    if (!parse_minutes(after(line, STEP_KEY), ' ', &change->minutes))
        return false;
    change->before = record_unescape(strchr(after(line, STEP_KEY), ' ') + 1);
    lineage->step_change_count++;
    return true;
}

/* The minutes are a record's last line, so they show that it is complete. */
static bool parse_line(char *line, run_record *record) {
    for (int f = 0; f < CASE_FILES; f++)
        if (after(line, HASH_KEYS[f])) {
            record->hash[f] = strtoull(after(line, HASH_KEYS[f]), NULL, HEXADECIMAL);
            return true;
        }
    if (after(line, SET_KEY)) {
        record->sets[record->set_count++] = record_unescape(after(line, SET_KEY));
        return true;
    }
    if (after(line, MINUTES_KEY))
        return record->has_case = strcmp(line, MINUTES_KEY "default") == 0 ||
                                  parse_minutes(after(line, MINUTES_KEY), '\0', &record->minutes);
    return parse_lineage(line, &record->lineage);
}

pileus_status record_check_version(const char *path, long version, int latest,
                                   pileus_error *error) {
    if (version <= latest)
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "%s has version %ld of the format, and this Pileus reads up to %d; use a "
                     "newer Pileus, or name another folder",
                     path, version, latest);
}

static pileus_status parse(const char *path, run_record *record, pileus_error *error) {
    char *rest = NULL;
    const long version = strtol(record->text + strlen(HEADING), &rest, DECIMAL);
    TRY(record_check_version(path, version, VERSION, error));
    record->identity = rest + (*rest == '\n');
    char *lines = strstr(record->identity, "\n" FOLDER_KEY);
    bool is_sound = lines != NULL;
    if (is_sound) {
        lines[1] = '\0'; /* which ends the identity, and spoils only the folder's key */
        lines += 1 + strlen(FOLDER_KEY);
        record->is_apart = after(lines, KEPT_CASE_NAME "\n");
        is_sound = record->is_apart || after(lines, ".\n");
        lines += strcspn(lines, "\n");
        TRY(ALLOCATE(record->lineage.step_changes, strlen(lines) / strlen(STEP_KEY) + 1, error));
        TRY(ALLOCATE(record->sets, strlen(lines) / strlen(SET_KEY), error));
    }
    for (char *line = NULL; is_sound && (line = strtok_r(lines, "\n", &rest)); lines = NULL)
        is_sound = parse_line(line, record);
    if (version == 1 || (is_sound && record->has_case))
        return PILEUS_OK;
    record->has_case = false;
    record->is_damaged = true;
    return PILEUS_OK;
}

/* Reads the file, and drops the carriage returns that an editor may have added. */
static char *read_text(const char *path) {
    AUTO(close_stream) FILE *file = file_kind_of(path) == FILE_RUN_RECORD ? fopen(path, "r") : NULL;
    char *text = NULL;
    size_t room = 0, length = 0;
    if (!file || getdelim(&text, &room, '\0', file) <= 0 || !after(text, HEADING)) {
        free(text);
        return NULL;
    }
    for (const char *c = text; *c; c++)
        if (*c != '\r')
            text[length++] = *c;
    text[length] = '\0';
    return text;
}

pileus_status record_read(const rank_team *team, const char *folder, run_record *record,
                          pileus_error *error) {
    const text_value path = folder_path(folder, RECORD_NAME);
    AUTO_FREE char *text = team->rank == 0 ? read_text(path.text) : NULL;
    item_list shared = {0};
    const pileus_status status = team_share_text(team, text, &shared, error);
    *record = (run_record){.text = shared.items, .minutes = -1.0};
    if (status != PILEUS_OK || shared.count == 0) {
        record_free(record);
        return status;
    }
    record->text[shared.count - 1] = '\0';
    return team_agree(team, parse(path.text, record, error), error);
}

void record_free(run_record *record) {
    free(record->text);
    free((void *)record->sets);
    free(record->lineage.step_changes);
    *record = (run_record){.minutes = -1.0};
}
