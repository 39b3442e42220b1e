/* FOLDER/checkpoint, and the one before it. All ranks write and read their bands of rows of one
 * file, whose bytes do not depend on the ranks. */
#ifndef CHECKPOINT_CHECKPOINT_H
#define CHECKPOINT_CHECKPOINT_H

#include "src/output/output.h"

/* Collective. At every moment the newest whole checkpoint is on the disk. */
pileus_status checkpoint_write(run_output *output, const storm_state *state, pileus_error *error);

/* Collective. Puts the newest checkpoint that is whole into the state and the output, with a
 * warning if that is the previous one. If the folder has none at all, it changes nothing, and the
 * moment's step is -1. With NULL for the state, it only makes the checks that need no fields. */
pileus_status checkpoint_restore(run_output *output, storm_state *state, run_moment *moment,
                                 pileus_error *error);

/* The step of the folder's checkpoint, whatever its case, or -1 if it has none. It needs no MPI. */
int64_t checkpoint_step(const char *folder);

/* Of the fields and the ground alone. */
int64_t checkpoint_bytes(const storm_state *state);

#endif
