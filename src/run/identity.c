#include "src/run/identity.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/io/pending_file.h"
#include "src/run/folder.h"

#define RECORD_HEADING "pileus-run 1\n"
#define SEPARATOR " = "

enum { MOST_NAMED = 8, MOST_SHOWN = 40 };

/* A line of "key = value". */
typedef struct setting {
    const char *key, *value; /* NULL if there is none */
    int key_length, value_length;
} setting;

static setting next_setting(const char **text) {
    const char *line = *text, *end = line + strcspn(line, "\n");
    if (!line[0])
        return (setting){0};
    *text = end + (*end != '\0');
    const char *separator = memmem(line, (size_t)(end - line), SEPARATOR, strlen(SEPARATOR));
    const char *value = separator ? separator + strlen(SEPARATOR) : end;
    return (setting){line, value, (int)((separator ? separator : end) - line), (int)(end - value)};
}

static setting find_setting(const char *text, setting like) {
    setting found;
    do
        found = next_setting(&text);
    while (found.key && (found.key_length != like.key_length ||
                         memcmp(found.key, like.key, (size_t)like.key_length) != 0));
    return found;
}

static void append_value(pileus_error *error, setting line) {
    if (line.key)
        error_append(error, "%.*s%s", LESSER(line.value_length, MOST_SHOWN), line.value,
                     line.value_length > MOST_SHOWN ? "..." : "");
    else
        error_append(error, "unknown");
}

static void name_difference(setting there, setting here, int *count, pileus_error *error) {
    if (++*count > MOST_NAMED)
        return;
    error_append(error, "%s %.*s is ", *count > 1 ? ";" : "", there.key_length, there.key);
    append_value(error, there);
    error_append(error, " there and ");
    append_value(error, here);
    error_append(error, " here");
}

pileus_status identity_compare(const char *path, const char *stored, const char *wanted,
                               pileus_error *error) {
    pileus_error list = {""};
    int count = 0;
    const char *rest = stored;
    for (setting there = next_setting(&rest); there.key; there = next_setting(&rest)) {
        const setting here = find_setting(wanted, there);
        if (!here.key || here.value_length != there.value_length ||
            memcmp(here.value, there.value, (size_t)there.value_length) != 0)
            name_difference(there, here, &count, &list);
    }
    if (count == 0)
        return PILEUS_OK;
    if (count > MOST_NAMED)
        error_append(&list, "; and %d more", count - MOST_NAMED);
    return FAIL(error, PILEUS_ERROR_INPUT,
                "%s is of another case:%s. Resume with the same case and --set, or name another "
                "folder",
                path, list.message);
}

static bool print_record(FILE *stream, const void *identity) {
    return fputs(RECORD_HEADING, stream) >= 0 && fputs(identity, stream) >= 0;
}

pileus_status identity_record(const char *folder, const char *identity, pileus_error *error) {
    return pending_write_stream(folder_path(folder, RECORD_NAME).text, print_record, identity,
                                error);
}

pileus_status identity_check_record(const char *folder, const char *identity, pileus_error *error) {
    const run_path path = folder_path(folder, RECORD_NAME);
    FILE *file = fopen(path.text, "r");
    char *text = NULL;
    size_t room = 0;
    const bool is_record = file && getdelim(&text, &room, '\0', file) > 0 &&
                           strncmp(text, RECORD_HEADING, strlen(RECORD_HEADING)) == 0;
    const pileus_status status =
        is_record ? identity_compare(path.text, text + strlen(RECORD_HEADING), identity, error)
                  : FAIL(error, PILEUS_ERROR_INPUT,
                         "%s holds output, but no checkpoint, nor a %s that says of which case; "
                         "start again with --overwrite, or name another folder",
                         folder, RECORD_NAME);
    free(text);
    if (file)
        fclose(file);
    return status;
}
