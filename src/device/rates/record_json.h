/* A device's record in the stored form of docs/formats.md. */
#ifndef RATES_RECORD_JSON_H
#define RATES_RECORD_JSON_H

#include <jansson.h>

#include "src/device/rates/record.h"

enum { RATES_FORMAT_VERSION = 1 };

json_t *record_to_json(const device_record *record);

/* False if anything in it is absent, impossible, or of another version of the format or kernels.
 * The storm's rates are left out if they are of another version of the dynamics. */
bool record_from_json(json_t *json, device_record *record);

#endif
