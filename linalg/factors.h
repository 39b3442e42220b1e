/* The factors: a sequence of dense blocks, whoever made them and however the pivots fell. */
#ifndef LINALG_FACTORS_H
#define LINALG_FACTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

/* A larger front leaves a block for each panel of columns. */
enum { MOST_BLOCK_PIVOTS = 256 };

enum { SIDE_L, SIDE_U, SIDES };

/* Some pivots, with their columns of L and their rows of U. The two sides have one shape, so that
 * solving with the transpose only swaps them: L with the ids of rows, and U^T with those of
 * columns. A side has `listed` + `border_count` ids: first its own list, which starts with the
 * pivots, and then the border, which both sides share.
 *
 * A side's values are a lower triangle and then a rectangle, each column after column with no
 * gaps. The triangle is of the pivots, and holds the reciprocals of its diagonal (ones, for L).
 * The rectangle has a row for each id that is no pivot. */
typedef struct lu_block {
    int pivots, listed, border_count;
    int *ids;          /* `listed` of L's, and then as many of U's */
    const int *border; /* rising */
    double *values[SIDES];
} lu_block;

static inline int block_rest(const lu_block *block) {
    return block->listed + block->border_count - block->pivots;
}

static inline size_t triangle_values(int pivots) {
    return (size_t)pivots * (size_t)(pivots + 1) / 2;
}

static inline size_t block_side_values(const lu_block *block) {
    return triangle_values(block->pivots) + (size_t)block_rest(block) * (size_t)block->pivots;
}

static inline int *block_ids(const lu_block *block, int side) {
    return block->ids + (side == SIDE_U ? block->listed : 0);
}

static inline int block_id_at(const lu_block *block, int side, int place) {
    return place < block->listed ? block_ids(block, side)[place]
                                 : block->border[place - block->listed];
}

/* What a segment expects to hold. It grows if that is too little. */
typedef struct segment_size {
    int64_t blocks;
    size_t side_values, ids;
} segment_size;

typedef struct segment_chunk segment_chunk;

/* Blocks in their order of elimination, with their memory. All zeros is an empty one. */
typedef struct lu_segment {
    lu_block *blocks;
    int64_t count, capacity;
    segment_chunk *chunks;
    size_t bytes;

    /* Above 0, the segment is whole subtrees. It needs no other segment, and the ids below this
     * one that it touches are touched by no other such segment. */
    int subtrees_end;

    /* For a segment that comes after those of other ranks: see linalg/ranks/group.h. */
    bool is_shared;
    int depth, owner;      /* the group that it concerns, and the rank there that has the blocks */
    int pivot_count;       /* all that the group's other ranks know of it */
    int *pivot_ids[SIDES]; /* each is freed with the segment */
} lu_segment;

/* Makes room in one piece, so that a solve reads each side as one stream. */
pileus_status segment_reserve(lu_segment *segment, segment_size size, pileus_error *error);

/* Appends a block with the counts and border of `shape`, and room for its ids and values, which
 * the caller fills. *block is valid until the next one is added; its arrays never move. */
pileus_status segment_add_block(lu_segment *segment, lu_block shape, lu_block **block,
                                pileus_error *error);

/* This rank's segments, in an order of elimination. The shared ones come last. */
typedef struct lu_factors {
    lu_segment *segments;
    int count, capacity;
} lu_factors;

/* Appends empty segments. *first is valid until more are added. */
pileus_status factors_add_segments(lu_factors *factors, int count, lu_segment **first,
                                   pileus_error *error);
void factors_free(lu_factors *factors);

#endif
