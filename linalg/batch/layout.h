/* How a batch's factors lie in memory and are applied, which the host and the GPU share.
 *
 * A scaled member is L D U. For a front with diagonal block L1 and border rows L2, what is kept is
 * W = [I; -L2] L1^-1, below its unit diagonal, and likewise for U transposed. So a solve has no
 * recurrence within a front, and both sweeps are products:
 *
 *     forward   f = b + the children's updates;  [D y; update] = W f[own] + [0; f[border]]
 *     backward  x[own] = W^T [y; x[border]]
 *
 * W lies in *panels* of 8 columns. A panel is its triangle and then its other rows, row by row, and
 * 8 of those rows are a *tile*. An entry is a *pack*, with a lane for each member of a *group*.
 *
 * The order of summation is fixed. A *term* is a chain of fused multiply-adds from zero. Forward, a
 * row has a term for each panel, by rising column, and adds them to f by rising panel. Backward, a
 * column has a term for each tile and for the triangle, by falling row, and adds them to zero in
 * that order, and y last; in a cluster, all of a front's border is one tile. Children are added in
 * rising order. f[own], y and x are flushed, which also erases the sign of a zero, so skipping a
 * tile of zeros changes nothing. */
#ifndef BATCH_LAYOUT_H
#define BATCH_LAYOUT_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/common.h"

#ifdef __CUDACC__
#define BATCH_FN static inline __host__ __device__
#else
#define BATCH_FN static inline
#endif

enum { PANEL = 8, CLUSTER_PLACES = 256, PACK_BYTES = 32, MOST_LANES = 8, NO_STAGE = -1 };

/* Matrices and right-hand sides are scaled to about 1. Smaller entries of W than the first are
 * dropped, and smaller unknowns than the second flushed, so no product of the two is denormal. */
#define BATCH_NEGLIGIBLE(bytes) ((bytes) == 4 ? 0x1p-30 : 0x1p-60)
#define BATCH_TINY(bytes) ((bytes) == 4 ? 0x1p-60 : 0x1p-500)

/* A front of one panel, in a cluster. */
typedef struct batch_step {
    uint8_t own, border;
} batch_step;

/* One front of any size, or a *cluster* of small ones that follow each other up the tree. Its
 * *places* are its own ids and then its border's. Stages are in postorder, and one more at the end
 * holds the totals, so that each range ends where the next stage's begins. */
typedef struct batch_stage {
    int first, own, border;
    int first_node; /* of the assembly tree, and in `steps` */
    int first_child, next_sibling;
    bool is_cluster;
    int64_t value_at;  /* in W */
    int64_t border_at; /* in `border` and `place` */
    int64_t slot_at;   /* in the workspace: a lone front's y, and then any stage's update */
    int64_t row_at;    /* in `step_place` */
    int64_t tile_at;   /* in a group's `live` */
} batch_stage;

/* The same for every member. */
typedef struct batch_index {
    int n;
    batch_stage *stages;
    batch_step *steps;
    uint8_t *step_place; /* of each step's border, in its cluster */
    int *border;         /* ids */
    int *place;          /* of each of those, in the parent stage */
    int *id;             /* of each of the caller's unknowns */
} batch_index;

/* Where a group's arrays start in its block, in bytes. Of each pair, the first serves the forward
 * sweep and the second the backward one; they coincide for symmetric members. */
typedef struct batch_parts {
    size_t w[2];
    size_t scale[2];      /* of rows and of columns: powers of two, by the caller's unknown */
    size_t inverse_pivot; /* by id */
    size_t live[2];       /* a byte for each tile of a lone front: it is not all zeros */
    size_t bytes;
} batch_parts;

/* The caller's b or x. Strides are in elements. */
typedef struct batch_vectors {
    void *data;
    ptrdiff_t member, unknown;
    bool is_double;
} batch_vectors;

BATCH_FN int64_t triangle_entries(int64_t rows) {
    return rows * (rows - 1) / 2;
}

/* Of W's first `columns` columns, which is also where the panel that starts there lies. */
BATCH_FN int64_t entries_before(int64_t order, int64_t columns) {
    return columns * (order - columns) + triangle_entries(columns);
}

/* Of a row in its panel; `row` counts from the panel's first column. */
BATCH_FN int64_t row_offset(int columns, int row) {
    return row < columns ? triangle_entries(row)
                         : triangle_entries(columns) + (int64_t)(row - columns) * columns;
}

/* Of the first tile of the panel that starts at `column`. */
BATCH_FN int64_t tile_offset(const batch_stage *stage, int column) {
    return stage->tile_at + (int64_t)(column / PANEL) * CEIL_DIV(stage->own + stage->border, PANEL);
}

BATCH_FN int64_t update_offset(const batch_stage *stage) {
    return stage->slot_at + (stage->is_cluster ? 0 : stage->own);
}

/* The power of two that brings `largest` to between 1 and 2, as far as a real's range allows. */
BATCH_FN double normaliser_of(double largest, size_t real_bytes) {
    const int limit = real_bytes == 4 ? 126 : 1022;
    const int exponent = largest > 0.0 ? ilogb(largest) : 0;
    return ldexp(1.0, -GREATER(-limit, LESSER(exponent, limit)));
}

#endif
