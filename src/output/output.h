/* What a run writes into its folder. The history and the checkpoints have their own headers. */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include "src/output/folder.h"
#include "src/output/history/variables.h"
#include "src/output/journal.h"
#include "src/output/parcels/parcels.h"
#include "src/storm/ground/ground.h"
#include "src/storm/model.h"

typedef struct run_output {
    const rank_team *team;
    const storm_case *storm;
    const char *folder;
    int threads;
    variable_list variables; /* of the history */
    int64_t ground_step;     /* that of ground.nc, or at which the run began */

    parcel_output parcels;

    /* Only rank 0 has the rest. */
    run_journal stats;      /* the heading and rows of the statistics, as each was first written */
    run_journal stats_text; /* of stats.csv, in which all of those have today's columns */
    run_journal track;      /* the cells of the ground that the model's window has left */
    double first_water;     /* in kg, at the first row */
    double moved_until; /* the minute up to which version 1 moved the totals with the grid, or 0 */
} run_output;

/* stats.c, for rank 0. The text is also saved with the checkpoints, from which a resumed run mends
 * the file, so no row can be lost or doubled. */
enum { STATS_LINE_BYTES = 4096 };

/* The heading and one row, each with its newline. */
typedef struct stats_lines {
    char names[STATS_LINE_BYTES], values[STATS_LINE_BYTES];
} stats_lines;

stats_lines stats_make_lines(const run_output *output, const storm_state *state,
                             const storm_statistics *statistics);

/* Adds a row to the text and to the file. */
pileus_status stats_add(run_output *output, const storm_state *state,
                        const storm_statistics *statistics, pileus_error *error);

/* Before the first row is added. Makes the file begin with the text, in which the rows of an
 * earlier release have nan for the columns that it lacked. A run that got past its checkpoint has
 * left later rows. With `keeps_later_rows`, those stay for as long as the new rows agree with them.
 */
pileus_status stats_mend(run_output *output, bool keeps_later_rows, pileus_error *error);

/* Drops the rows after that length of `stats`. */
void stats_cut(run_output *output, size_t length);

/* Refuses a file to which a user has added columns. */
pileus_status stats_check_columns(const run_output *output, pileus_error *error);

/* The time of the file's last whole row; 0 if it has none. */
double stats_last_minute(const char *folder);

/* track.c. Collective, after a fetch. Takes the cells that the model has left, and writes ground.nc
 * from all those and the window. If the track is so long that this would hold the run up, it writes
 * only now and then, unless it `must_write`. */
pileus_status track_update(run_output *output, const storm_state *state, bool must_write,
                           pileus_error *error);

/* For each plane of the ground, the same one of a run with other fields, or -1. */
typedef struct plane_map {
    int stored_fields, stored_planes;
    int source[2 * MOST_COLUMN_FIELDS];
} plane_map;

plane_map ground_plane_map(const storm_ground *ground, const field_table *stored,
                           const field_table *table);

/* For rank 0. Gives the cells of another run's track this run's planes. */
pileus_status track_convert(run_journal *track, const storm_ground *ground, plane_map map,
                            pileus_error *error);

/* Collective, once a checkpoint is read. Gives the ground the cells that its window has left. */
pileus_status track_restore(run_output *output, storm_ground *ground, pileus_error *error);

typedef struct cell_list {
    ground_cell *cells;
    size_t count;
} cell_list;

/* ground_file.c, for rank 0. It reorders the cells, and may drop some. */
pileus_status ground_file_write(const run_output *output, const storm_state *state, cell_list list,
                                pileus_error *error);

/* The most that the file takes, before the grid has moved. */
double ground_file_bytes(const storm_ground *ground);

/* identity.c. A key that an identity lacks has its default there: a later release added it, or it
 * is a scheme's. This lists the keys of those roles that differ, with their values, and counts
 * them. */
int identity_differences(const char *stored, const char *wanted, int roles, pileus_error *list);

/* Refuses a stored run that differs in more than its time step. */
pileus_status identity_compare(const char *path, const char *stored, const char *wanted,
                               pileus_error *error);

bool identity_has_other_step(const char *stored, const storm_case *storm);

/* KEY=VALUE for each key of the time step, with blanks between. The caller frees it. */
char *identity_step_set(const char *stored);

/* Of the keys that have those roles. */
uint64_t identity_hash(const char *identity, int roles);

/* Gives the fixed step in the clock's first two members. False if it has no sound one. */
bool identity_step(const char *stored, case_clock *clock);

/* A step of a stored run, on the clock of the case in hand. */
typedef struct run_moment {
    int64_t step, ticks; /* the last of each that it has reached */
    double head_start;   /* in seconds, past that tick */
    bool has_other_dt;
} run_moment;

#endif
