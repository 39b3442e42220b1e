/* The records of devices, a file each, in the user's cache folder. Any number of jobs may read and
 * write it at once. Its failures are for a notice: no run depends on it. */
#ifndef RATES_STORE_H
#define RATES_STORE_H

#include <jansson.h>
#include <limits.h>

#include "base/status.h"
#include "src/device/rates/record.h"

enum { RATES_FORMAT_VERSION = 1 };

/* The stored form of docs/formats.md. */
json_t *record_to_json(const device_record *record);

/* False if anything in it is absent, impossible, or of another version of the format or kernels.
 * The storm's rates are left out if they are of another version of the dynamics. */
bool record_from_json(json_t *json, device_record *record);

typedef struct rate_store {
    char folder[PATH_MAX]; /* empty if the environment names none */
} rate_store;

/* In PILEUS_CACHE_DIR, or else XDG_CACHE_HOME/pileus, or else HOME/.cache/pileus. */
rate_store store_locate(void);

/* `record` comes with its identity. It is left empty if nothing is stored, or if that is damaged,
 * which is also a failure. */
pileus_status store_load(const rate_store *store, device_record *record, pileus_error *error);

/* Merges fresh measurements into whatever is stored by now. */
pileus_status store_add(const rate_store *store, const device_record *fresh, pileus_error *error);

/* Every record that can be read. The caller frees *records. */
int store_load_all(const rate_store *store, device_record **records);

#endif
