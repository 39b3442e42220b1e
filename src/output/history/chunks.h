/* A frame of the history as HDF5's compressed chunks. Their shape depends on the grid alone, and
 * each rank compresses a rectangle of them, so the file is the same for any ranks. */
#ifndef HISTORY_CHUNKS_H
#define HISTORY_CHUNKS_H

#include "src/output/history/variables.h"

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

/* Collective. The spread has only its team, case and state. Free the frame whatever happens. */
pileus_status frame_pack(state_spread spread, const variable_list *variables, int threads,
                         packed_frame *frame, pileus_error *error);
void frame_free(packed_frame *frame);

#endif
