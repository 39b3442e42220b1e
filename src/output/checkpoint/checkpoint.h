/* FOLDER/checkpoint, and the one before it. All ranks write and read their bands of rows of one
 * file, whose bytes do not depend on the ranks. */
#ifndef CHECKPOINT_CHECKPOINT_H
#define CHECKPOINT_CHECKPOINT_H

#include "src/output/output.h"

/* Collective. At every moment the newest whole checkpoint is on the disk. This one is also kept
 * under the names in the list, which a NULL ends. */
pileus_status checkpoint_write(run_output *output, const storm_state *state,
                               const char *const *kept_names, pileus_error *error);

/* Collective. Puts the newest checkpoint that is whole into the state and the output, with a
 * warning if that is the previous one. If the folder has none at all, it changes nothing, and the
 * moment's step is -1. With NULL for the state, it only makes the checks that need no fields. */
pileus_status checkpoint_restore(run_output *output, storm_state *state, run_moment *moment,
                                 pileus_error *error);

enum { MOST_CHOSEN = 3 };

/* Checkpoints of a folder, with the latest first. The others serve if it is damaged. */
typedef struct checkpoint_choice {
    int count;
    char name[MOST_CHOSEN][NAME_MAX + 1];
    double minutes[MOST_CHOSEN];
    double latest; /* the minutes of the folder's latest, chosen or not */
} checkpoint_choice;

/* Another run's checkpoints, and the fields that they hold. */
typedef struct checkpoint_source {
    const char *folder;
    checkpoint_choice choice;
    field_table table;
} checkpoint_source;

/* Collective. The same from another run, whose folder it only reads, and whose physics and output
 * may differ. The statistics start afresh, and so do the fields that the other run lacks. Water of
 * a species that this run lacks joins the nearest that it has. */
pileus_status checkpoint_take_over(run_output *output, storm_state *state,
                                   const checkpoint_source *source, pileus_error *error);

/* kept.c has these, for rank 0. */

typedef struct minute_span {
    double first, last;
} minute_span;

/* Those of that case from the span's start up to the first step that reaches its end. */
checkpoint_choice checkpoint_choose(const char *folder, const storm_case *storm, minute_span span,
                                    const messenger *messages);

text_value checkpoint_kept_name(double minutes);

/* Gives the checkpoint at that path a second name in the run's folder. */
pileus_status checkpoint_keep(const run_output *output, const char *path, const char *name,
                              pileus_error *error);

/* Removes the kept checkpoints after that time. */
pileus_status checkpoint_drop_kept(const char *folder, double minutes, pileus_error *error);

/* The step of the folder's checkpoint, whatever its case, or -1 if it has none. It needs no MPI. */
int64_t checkpoint_step(const char *folder);

/* Of the fields and the ground alone. */
int64_t checkpoint_bytes(const storm_state *state);

/* What the parcels add to that. */
int64_t parcel_places_bytes(const storm_case *storm);

#endif
