/* A device's record in the stored form of docs/formats.md. */
#ifndef BALANCE_RECORD_JSON_H
#define BALANCE_RECORD_JSON_H

#include <jansson.h>

#include "src/balance/record.h"

enum { RATES_FORMAT_VERSION = 1 };

json_t *record_to_json(const device_record *record);

/* False if anything in it is absent, impossible, or of another version of the format or kernels.
 * The storm's rates are left out if they are of another version of the dynamics. */
bool record_from_json(json_t *json, device_record *record);

#endif
