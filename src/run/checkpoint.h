/* FOLDER/checkpoint, and the one before it. All ranks write and read their bands of rows of one
 * file, whose bytes do not depend on the ranks. */
#ifndef RUN_CHECKPOINT_H
#define RUN_CHECKPOINT_H

#include "src/run/stats.h"

typedef struct checkpoint_subject {
    const rank_team *team;
    const storm_case *storm;
    const char *folder;
    storm_state *state;
    run_stats *stats; /* only rank 0's is used */
} checkpoint_subject;

/* Collective. At every moment the newest whole checkpoint is on the disk. */
pileus_status checkpoint_write(const checkpoint_subject *subject, pileus_error *error);

/* Collective. Puts the newest checkpoint that is whole into the state and the statistics, with a
 * warning if that is the previous one. If the folder has none at all, it changes nothing. */
pileus_status checkpoint_restore(const checkpoint_subject *subject, bool *found,
                                 pileus_error *error);

/* By one rank. Refuses as checkpoint_restore() would, as far as the headers tell. *step is -1 if
 * there is no checkpoint. With a NULL identity, any case will do. */
pileus_status checkpoint_check(const char *folder, const char *identity, int64_t *step,
                               pileus_error *error);

/* The same step, or -1 if there is none to resume from. It needs no MPI. */
int64_t checkpoint_step(const char *folder);

/* Of the fields alone. */
int64_t checkpoint_bytes(const storm_case *storm, const storm_state *state);

#endif
