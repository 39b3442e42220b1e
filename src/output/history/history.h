/* FOLDER/wrfout_d01_*. No file is ever changed in place: each frame is written as a file of its
 * own, and those that frames_per_outfile puts together are joined later. A frame has the same bytes
 * whenever it is made, so one that a resumed run finds there already is right. */
#ifndef HISTORY_HISTORY_H
#define HISTORY_HISTORY_H

#include "src/output/output.h"

/* Collective. Writes the frame that is due at the state's step, and joins it with the ones before
 * if that fills their file. */
pileus_status history_write(const run_output *history, const storm_state *state,
                            pileus_error *error);

/* Collective. Writes the state, at whichever step, as a file that is no part of the run. */
pileus_status history_write_apart(const run_output *history, const storm_state *state,
                                  const char *path, pileus_error *error);

/* By rank 0. Joins the frames up to `frame` that belong in one file with it. If it cannot, they
 * stay as they are, with a notice. */
void history_join(const run_output *history, int64_t frame);

/* By rank 0. Removes the frames after that moment, for a run that goes on with another time step.
 * With a time of -1 that is all of them. */
pileus_status history_cut(const run_output *history, run_moment moment, pileus_error *error);

/* The last value of a file's variable of time; 0 if there is none. */
double history_last_minute(const char *path, const char *name);

bool history_has_diagnostics(const run_output *history);

/* What one frame of a mature storm is likely to take. */
double history_likely_bytes(const run_output *history);

#endif
