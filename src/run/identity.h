/* Whether a stored run is of the case in hand. These are for rank 0. */
#ifndef RUN_IDENTITY_H
#define RUN_IDENTITY_H

#include "base/status.h"

/* Both are a storm_case's identity. The message names each key that differs, with its values. A key
 * that the stored one lacks came with a later release, and is no difference. */
pileus_status identity_compare(const char *path, const char *stored, const char *wanted,
                               pileus_error *error);

/* The folder's record of its case, for a run that has no checkpoint yet. */
pileus_status identity_record(const char *folder, const char *identity, pileus_error *error);
pileus_status identity_check_record(const char *folder, const char *identity, pileus_error *error);

#endif
