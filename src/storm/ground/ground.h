/* Rain, snow and the swaths as they lie on the ground. The state's fields by column gather them on
 * the moving grid for a few steps, and are then laid on the ground and emptied. With the frame at
 * rest they are never laid, as the grid is the ground.
 *
 * Each rank holds a band of the window's rows, whatever columns it has, and works out each of its
 * cells in a fixed order. So the bits do not depend on the split. A cell that the window leaves
 * goes into a list, from which it is recalled if the window comes back. It is then listed again,
 * and as its values never fall, the greatest are the latest.
 *
 * The frame's velocity may change straight after a laying. No time here is before that. */
#ifndef GROUND_GROUND_H
#define GROUND_GROUND_H

#include "base/memory.h"
#include "physics/dynamics/laying.h"
#include "src/parallel/exact_sum.h"
#include "src/storm/state.h"

/* axis.c. An axis of the ground, which the storm's grid moves over. Places on the ground are those
 * that the grid had at the start. Where the grid does not move along the axis, the ground has its
 * cells. Otherwise the ground's cells are even, and no wider than the grid's finest.
 *
 * Only a window of the ground around the grid is held, in a ring: cell g is in slot g mod `slots`.
 * A periodic axis has periodic ground, since the storm's images rain on it too. */
typedef struct ground_axis {
    const case_axis *grid;
    const storm_frame *frame;
    int along;              /* x or y */
    bool moves;             /* the grid does so, has done or may do */
    double origin, spacing; /* if it moves, face g is at origin + g spacing */
    int slots;
    bool slides; /* the window follows the grid, and leaves cells behind */
} ground_axis;

/* `count` cells from `first` on. */
typedef struct cell_span {
    int64_t first;
    int count;
} cell_span;

ground_axis ground_axis_of(const storm_case *storm, const storm_frame *frame, int along,
                           bool moves);

/* The grid's, in m/s. */
static inline double ground_speed(const ground_axis *axis) {
    return axis->moves ? (double)axis->frame->velocity[axis->along] : 0.0;
}

/* In metres. */
double ground_face(const ground_axis *axis, int64_t cell);
double ground_width(const ground_axis *axis, int64_t cell);

static inline int ring_index(int64_t cell, int slots) {
    return (int)((cell % slots + slots) % slots);
}

/* The window's first cell at that time. The window reaches half a cell past the grid or more. */
int64_t ground_first(const ground_axis *axis, double seconds);

/* Gives each slot its link at that time, for the window from `first`. */
void ground_link_slots(const ground_axis *axis, int64_t first, double seconds, ground_link *links);

/* The ground's cells whose middles lie under those of the grid; each has at least one. */
cell_span ground_under(const ground_axis *axis, cell_span grid_cells, double seconds);

typedef struct ground_cell {
    int32_t order; /* rises with the time at which the window left it */
    int32_t x, y;
    float value[MOST_COLUMN_FIELDS]; /* the swaths are the whole run's */
} ground_cell;

typedef struct ground_rain {
    double mass, most; /* in kg and in mm, with the snow */
} ground_rain;

typedef struct rain_tally {
    exact_sum mass; /* over the area of a cell of the finest spacing */
    float most;
} rain_tally;

typedef struct ground_window {
    double laid_at;        /* in seconds; negative until the model begins, unless it is restored */
    ground_rain left_rain; /* of all cells outside the window */
    int32_t moves;         /* the order of the last to be left */
    size_t left_count;     /* of those in this rank's list */
    float *values;         /* the band's, with x fastest, then the plane, then y */
} ground_window;

typedef struct storm_ground {
    const rank_team *team;
    int threads;
    const storm_frame *frame;
    const storm_case *storm;
    ground_axis x, y;

    /* The first planes are the table's fields by column: the totals, and then the swaths. The rest
     * hold what the swaths reached before they were last cleared. */
    int totals, fields, planes;
    int rain; /* the total of all precipitation */

    column_box *bands, band; /* of the slots: each rank's, and this one's */
    /* `kept` goes with the host's copy of the fields. The values of `now` lie in the executor
     * (live.h), and are here only after a download. */
    ground_window now, kept;
    float *seen; /* laid out like a window's values; see live_ground_look() */
    ground_cell *left;
    size_t left_room, taken;           /* the run has taken the first so many for its track */
    rain_tally recalled[WINDOW_MOVES]; /* by the laying in hand */

    ground_link *x_links, *y_links;
    column_box *rows_held; /* of the grid, by each rank's executor */
    column_box *wanted;    /* of the slots, by each rank */
    memory_pool pool;      /* of every array but `left` */
} storm_ground;

/* The fields by column, of a rank's box. */
typedef struct grid_planes {
    const column_box *boxes; /* of each rank */
    float *values;
    ptrdiff_t stride_y, stride_plane;
} grid_planes;

/* Of all ranks together. */
double ground_window_bytes(const storm_case *storm);

/* Whether the case by itself needs ground that is apart from the grid along that axis. */
bool case_moves_along(const storm_case *storm, int along);

/* The caller sets the first three members. Free it whatever happens. */
pileus_status ground_create(storm_ground *ground, const storm_case *storm, pileus_error *error);

/* Empties it, and makes it move along those axes, whatever its case does. */
pileus_status ground_reshape(storm_ground *ground, const bool moves[2], pileus_error *error);
void ground_free(storm_ground *ground);

void ground_keep(storm_ground *ground);    /* `now` becomes `kept` */
void ground_go_back(storm_ground *ground); /* and the reverse */

/* Whether the fields must be laid before the step that ends at that time. */
bool ground_is_due(const storm_ground *ground, double next_seconds);

/* regrid.c. Collective, before the model begins. Turns `kept` and the list into those of an axis
 * that moves. None of the list has then been taken. */
pileus_status ground_set_moving(storm_ground *ground, int along, pileus_error *error);

/* window.c. Before the model begins, fills the list from all ranks' cells in their order. */
pileus_status ground_take_back(storm_ground *ground, const ground_cell *cells, size_t count,
                               pileus_error *error);

/* Each sets the links for that time. A laying also fills `shown` with the cells that come in. A
 * look leaves the window where it is. */
void ground_link_for_laying(storm_ground *ground, float *const shown[WINDOW_MOVES], double seconds);
void ground_link_for_look(storm_ground *ground, double seconds);

/* Collective, once the fields are laid. Moves the window on, and lists the cells that it leaves,
 * which `shown` has. A failure may be this rank's alone. */
pileus_status ground_move_on(storm_ground *ground, float *const shown[WINDOW_MOVES], double seconds,
                             pileus_error *error);

/* ground.c. Whether `now` holds no NaN and no infinity, and no cell does that was left since
 * `kept`. */
bool ground_is_finite(const storm_ground *ground);

/* Collective, after a look. Counts all the ground, also the cells left behind. */
ground_rain ground_total_rain(const storm_ground *ground);

/* Its parts. The second is collective, and adds the tallies to the rain outside the window. */
void ground_tally_rain(const storm_ground *ground, rain_tally *tally, float rain, int x_slot,
                       int y_slot);
ground_rain ground_with_left_rain(const storm_ground *ground, rain_tally tally);

/* From values that are laid out like the band. */
ground_cell ground_cell_in(const storm_ground *ground, const float *band, int64_t x, int64_t y);

/* Call the next two straight after ground_keep() and a look at all the planes. */
void ground_clear_swaths(storm_ground *ground);

/* A cell of the band in `seen`. */
ground_cell ground_seen_cell(const storm_ground *ground, int x_slot, int y_slot);

/* under.c. Collective, after a look at all the planes. Gives each column the mean totals and the
 * greatest swaths of the cells under it. On an even grid that is one cell, so nothing is smoothed.
 */
pileus_status ground_read_under(storm_ground *ground, grid_planes planes, double seconds,
                                pileus_error *error);

static inline size_t ground_band_floats(const storm_ground *ground) {
    return (size_t)ground->planes * box_columns(ground->band);
}

static inline bool ground_has_row(const storm_ground *ground, int64_t y) {
    const int slot = ring_index(y, ground->y.slots);
    return slot >= ground->band.y && slot < ground->band.y + ground->band.ny;
}

/* Where a plane's row begins in a band. */
static inline size_t ground_row(const storm_ground *ground, int y_slot, int plane) {
    return ((size_t)(y_slot - ground->band.y) * (size_t)ground->planes + (size_t)plane) *
           (size_t)ground->x.slots;
}

#endif
