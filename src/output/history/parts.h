/* What the files of this folder share. */
#ifndef HISTORY_PARTS_H
#define HISTORY_PARTS_H

#include <hdf5.h>
#include <stdlib.h>

#include "src/io/netcdf_output.h"
#include "src/output/history/history.h"

/* join.c. The frame with which that frame's file begins, once it is joined. */
int64_t history_first_in_file(const run_output *history, int64_t frame);

/* For rank 0. Whether the frame lies in the file of an earlier one. */
bool history_is_joined(const run_output *history, int64_t frame);

/* cut.c. A variable's value in each of a file's frames, or none if it cannot be read. */
typedef struct frame_values {
    double *at;
    size_t count;
} frame_values;

frame_values frame_values_read(const char *path, const char *name);

static inline void frame_values_free(const frame_values *values) {
    free(values->at);
}

/* history.c. The path of the file that begins with that frame. */
text_value history_path(const run_output *history, int64_t frame);

/* chunks.c. A frame is stored as HDF5's compressed chunks. Their shape depends on the grid alone,
 * and each rank compresses a rectangle of them, so the file is the same for any ranks. */

/* Along x, y and z. Chunks are counted with x fastest. */
typedef struct chunk_grid {
    int points[3], side[3], count[3];
} chunk_grid;

chunk_grid chunk_grid_of(const storm_case *storm, const history_variable *variable);

static inline int chunk_total(const chunk_grid *grid) {
    return grid->count[0] * grid->count[1] * grid->count[2];
}

/* The first point of a chunk, along an axis. */
int chunk_start(const chunk_grid *grid, int chunk, int axis);

/* Each variable's chunks follow those of the one before. */
typedef struct packed_frame {
    int count;
    int64_t *bytes; /* of every rank's */
    void **data;    /* NULL for the other ranks' */
} packed_frame;

/* Collective. Free the frame whatever happens. */
pileus_status frame_pack(const run_output *history, const storm_state *state, packed_frame *frame,
                         pileus_error *error);
void frame_free(packed_frame *frame);

/* The variables of the grid's velocity and of how far it has moved, each along x and y. */
enum { MOTION_VALUES = 4 };
extern const char *const MOTION_NAMES[MOTION_VALUES];

/* What a file says of a frame, besides its fields. */
typedef struct frame_stamp {
    int64_t step;
    double minutes;
    double motion[MOTION_VALUES];
} frame_stamp;

typedef struct frame_range {
    int64_t first, count;
    const frame_stamp *stamps;
} frame_range;

/* wrfout.c. Makes the output's temporary file, with all but the variables' chunks. */
pileus_status wrfout_create(netcdf_output *output, const run_output *history, frame_range frames,
                            pileus_error *error);

/* coordinates.c. Define them straight after the dimensions, before any value is written. */
void coordinates_define(const netcdf_output *output, const storm_case *storm);
void coordinates_put(const netcdf_output *output, const storm_case *storm, frame_range frames);
double coordinates_bytes(const storm_case *storm); /* an upper bound, for one frame */

/* An upper bound on the bytes of a file with that many chunks, not counting the chunks' data. */
double wrfout_overhead(const run_output *history, double chunks);

/* layout.c, for one rank. It puts compressed chunks into the file, or only finds room
 * for them, so that the ranks that hold them can write them. HDF5's own parallel compression uses
 * one thread a rank, can deadlock, and does not report a full disk. */
typedef struct file_layout {
    netcdf_output *output;
    hid_t driver, file;
    int disk;      /* the descriptor for chunks */
    hid_t dataset; /* of the variable in hand */
} file_layout;

typedef struct chunk_corner {
    hsize_t at[4];
} chunk_corner;

chunk_corner layout_corner(const history_variable *variable, const chunk_grid *grid, int64_t frame,
                           int chunk);

/* A failure between these two waits for layout_close(). */
file_layout layout_open(netcdf_output *output);
pileus_status layout_close(file_layout *layout, pileus_error *error);

/* Selects the variable that the next calls are for, and extends it to that many frames. */
void layout_select(file_layout *layout, const history_variable *variable, int64_t frames);

void layout_write(const file_layout *layout, chunk_corner corner, const void *data, int64_t bytes);

/* Gives the offset in the file at which the chunk is to be written, once the layout is closed. */
int64_t layout_reserve(const file_layout *layout, chunk_corner corner, int64_t bytes);

#endif
