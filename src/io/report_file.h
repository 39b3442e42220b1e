/* The JSON reports that the commands write. */
#ifndef IO_REPORT_FILE_H
#define IO_REPORT_FILE_H

#include <jansson.h>

#include "base/status.h"

enum { REPORT_FORMAT_VERSION = 1 };

/* Refuses one from a later release. Free *report whatever happens. */
pileus_status report_load(const char *path, json_t **report, pileus_error *error);

/* Refuses a report whose `results` are not timings, each with a back end and positive times. */
pileus_status report_check_results(const char *path, const json_t *report, pileus_error *error);

/* For writing one: these take the arguments of json_pack(). */
#define ADD_MEMBERS(object, ...) json_object_update_new(object, json_pack(__VA_ARGS__))
#define ADD_ITEM(list, ...) json_array_append_new(list, json_pack(__VA_ARGS__))

/* A JSON string of any bytes: a file's name need not be UTF-8. */
json_t *report_text(const char *text);

const char *report_string(const json_t *object, const char *key); /* "" if absent */
double report_number(const json_t *object, const char *key);

#endif
