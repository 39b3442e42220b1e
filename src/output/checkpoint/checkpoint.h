/* FOLDER/checkpoint, and the one before it. All ranks write and read their bands of rows of one
 * file, whose bytes do not depend on the ranks. */
#ifndef CHECKPOINT_CHECKPOINT_H
#define CHECKPOINT_CHECKPOINT_H

#include "src/output/identity.h"
#include "src/output/stats.h"
#include "src/output/track.h"

typedef struct checkpoint_subject {
    const rank_team *team;
    const storm_case *storm;
    const char *folder;
    storm_state *state;
    run_stats *stats; /* of these two, only rank 0's are used */
    run_track *track;
} checkpoint_subject;

/* Collective. At every moment the newest whole checkpoint is on the disk. */
pileus_status checkpoint_write(const checkpoint_subject *subject, pileus_error *error);

/* Collective. Puts the newest checkpoint that is whole into the subject, with a warning if that is
 * the previous one. If the folder has none at all, it changes nothing, and the moment's step is
 * -1. */
pileus_status checkpoint_restore(const checkpoint_subject *subject, run_moment *moment,
                                 pileus_error *error);

/* By one rank. Refuses as checkpoint_restore() would, as far as it can without the fields. */
pileus_status checkpoint_check(const char *folder, const storm_case *storm, run_moment *moment,
                               pileus_error *error);

/* The step of the folder's checkpoint, whatever its case, or -1 if it has none. It needs no MPI. */
int64_t checkpoint_step(const char *folder);

/* Of the fields and the ground alone. */
int64_t checkpoint_bytes(const storm_state *state);

/* Collective. A checksum of a field's bits and their places, which is the same for any split. */
uint64_t field_digest(const rank_team *team, const field_set *fields, int field);

#endif
