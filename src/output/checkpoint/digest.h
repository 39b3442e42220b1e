/* How a field is known in checkpoints and comparisons: by its name and its digest. */
#ifndef CHECKPOINT_DIGEST_H
#define CHECKPOINT_DIGEST_H

#include "src/storm/ground/ground.h"

typedef struct field_label {
    char text[24];
} field_label;

field_label field_name(int field);

/* Collective. A checksum of a field's bits and their places, which is the same for any split. */
uint64_t field_digest(const rank_team *team, const storm_case *storm, const storm_state *state,
                      int field);

/* The same for the window of the ground in the host's copy. */
uint64_t ground_digest(const storm_ground *ground);

#endif
