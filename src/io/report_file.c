#include "src/io/report_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "src/io/paths.h"

pileus_status report_load(const char *path, json_t **report, pileus_error *error) {
    *report = NULL;
    AUTO(close_stream) FILE *file = fopen(path, "rb");
    if (!file)
        return BAD_INPUT(error, "cannot read %s: %s", path, strerror(errno));
    json_error_t cause;
    const int first = fgetc(file); /* an editor on Windows may have put a byte-order mark there */
    if (first != 0xef || fgetc(file) != 0xbb || fgetc(file) != 0xbf)
        ungetc(first, file); /* a pipe cannot be rewound, and no JSON begins with 0xef */
    *report = json_loadf(file, 0, &cause);
    if (!*report)
        return BAD_INPUT(error, "%s, line %d: not JSON in UTF-8: %s", path, cause.line, cause.text);
    if (report_number(*report, "format_version") > REPORT_FORMAT_VERSION)
        return BAD_INPUT(error, "%s is from a later release of Pileus; read it with that one",
                         path);
    return PILEUS_OK;
}

/* Times are kept within this and its inverse, so that the ratio of any two is finite. */
static const double WIDEST_TIME = 1e100;

static bool is_timing(const json_t *row) {
    const json_t *steps = json_object_get(row, "step_us");
    bool valid = json_is_string(json_object_get(row, "backend")) && json_array_size(steps) > 0;
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const double time = json_number_value(json_array_get(steps, i));
        valid = valid && time >= 1.0 / WIDEST_TIME && time <= WIDEST_TIME;
    }
    return valid;
}

pileus_status report_check_results(const char *path, const json_t *report, pileus_error *error) {
    const json_t *rows = json_object_get(report, "results");
    if (json_array_size(rows) == 0)
        return BAD_INPUT(error,
                         "%s has no results; it must be from --json of pileus bench or pileus tune",
                         path);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!is_timing(json_array_get(rows, i)))
            return BAD_INPUT(
                error, "%s: results[%zu] needs a backend, and step_us as a list of positive times",
                path, i);
    return PILEUS_OK;
}

json_t *report_text(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    text_value plain = formatted("%s", text);
    for (char *c = plain.text; *c; c++)
        *c = isascii(*c) ? *c : '?';
    return json_string(plain.text);
}

const char *report_string(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double report_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}
