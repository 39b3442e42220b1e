/* Reading the JSON reports that the commands write. */
#ifndef IO_REPORT_FILE_H
#define IO_REPORT_FILE_H

#include <jansson.h>

#include "base/status.h"

enum { REPORT_FORMAT_VERSION = 1 };

/* Refuses one from a later release. Free *report whatever happens. */
pileus_status report_load(const char *path, json_t **report, pileus_error *error);

/* Refuses a report whose `results` are not timings, each with a back end and positive times. */
pileus_status report_check_results(const char *path, const json_t *report, pileus_error *error);

const char *report_string(const json_t *object, const char *key); /* "" if absent */
double report_number(const json_t *object, const char *key);

#endif
