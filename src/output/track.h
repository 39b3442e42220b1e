/* FOLDER/ground.nc: the ground along the whole of the grid's track. Rank 0 keeps the cells that the
 * model's window has left, in a journal, and the file is made of those and the window. */
#ifndef OUTPUT_TRACK_H
#define OUTPUT_TRACK_H

#include "src/output/journal.h"
#include "src/storm/ground/ground.h"

typedef struct run_track {
    const rank_team *team;
    const storm_case *storm;
    const char *folder;
    run_journal cells;
    int64_t written_step; /* of the file, or at which the run began */
    double moved_until; /* the minute up to which version 1 moved the totals with the grid, or 0 */
} run_track;

/* Collective, after a fetch. Takes the cells that the model has left. If the track is so long that
 * writing it would hold the run up, it does that only now and then, unless it `must_write`. */
pileus_status track_update(run_track *track, const storm_state *state, bool must_write,
                           pileus_error *error);

/* What ground_file_write() takes, on rank 0. It reorders the cells, and may drop some. */
typedef struct ground_map {
    const storm_ground *ground;
    double seconds;
    ground_cell *cells;
    size_t count;
} ground_map;

pileus_status ground_file_write(const run_track *track, ground_map map, pileus_error *error);

/* The most that the file takes, before the grid has moved. */
double ground_file_bytes(const storm_ground *ground);

#endif
