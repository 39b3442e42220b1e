/* The checksums by which fields are known in checkpoints and comparisons. */
#ifndef CHECKPOINT_DIGEST_H
#define CHECKPOINT_DIGEST_H

#include "src/storm/ground/ground.h"

/* Collective. A checksum of a field's bits and their places, which is the same for any split. */
uint64_t field_digest(const rank_team *team, const field_set *fields, int field);

/* The same for the window of the ground in the host's copy. */
uint64_t ground_digest(const storm_ground *ground);

#endif
