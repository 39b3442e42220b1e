/* What follows a checkpoint's header: the fields, and then the ground. All of it is collective. */
#ifndef CHECKPOINT_DATA_H
#define CHECKPOINT_DATA_H

#include "src/io/shared_file.h"
#include "src/output/checkpoint/checkpoint.h"
#include "src/output/checkpoint/header.h"

/* The index of the present state. The caller fills in the data's offset. */
checkpoint_index data_index(const checkpoint_subject *subject);

pileus_status data_write(const checkpoint_subject *subject, const checkpoint_index *index,
                         shared_file *file, pileus_error *error);

/* Damage is PILEUS_ERROR_RESULT. A checkpoint of version 1 has no ground, so the model later lays
 * its totals on the ground under the grid. */
pileus_status data_read(const checkpoint_subject *subject, const checkpoint_index *index,
                        const char *path, pileus_error *error);

#endif
