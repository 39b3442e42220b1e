#include "tests/linalg/saved/made_up.h"

#include <stdlib.h>

#include "tests/support/suite.h"

enum { OWN = -1 };

/* Rank 0 has a branch to itself, ranks 1 and 2 share one, and all share the root. */
static const struct {
    int owner, depth, parent;
} SEGMENTS[MADE_UP_SEGMENTS] = {{0, OWN, 4}, {0, OWN, 4}, {1, OWN, 5}, {2, OWN, 5},
                                {0, OWN, 8}, {2, 1, 6},   {1, 1, 7},   {2, 1, 8},
                                {1, 0, 9},   {0, 0, 10},  {2, 0, 11},  {0, 0, MADE_UP_SEGMENTS}};

/* The border is the rest of the block's segment, and its ancestors. A first block lists one of
 * them. */
static lu_block shape_of(int block, int pivots, int *rest) {
    const int width = BLOCKS_A_SEGMENT * pivots;
    int count = 0;
    for (int s = block / BLOCKS_A_SEGMENT; s < MADE_UP_SEGMENTS; s = SEGMENTS[s].parent)
        for (int id = GREATER(s * width, (block + 1) * pivots); id < (s + 1) * width; id++)
            rest[count++] = id;
    const int extra = block % BLOCKS_A_SEGMENT == 0;
    return (lu_block){.pivots = pivots,
                      .listed = pivots + extra,
                      .border_count = count - extra,
                      .border = rest + extra};
}

static int listed_id(int block, lu_block shape, int side, int place) {
    if (place == shape.pivots)
        return shape.border[-1];
    return block * shape.pivots + (side == SIDE_L ? place : shape.pivots - 1 - place);
}

static double value_at(int block, int side, size_t at) {
    return (double)at + 1.0 / (2 + SIDES * block + side);
}

static void add_block(lu_segment *segment, int number, lu_block shape) {
    lu_block *block = NULL;
    MUST(segment_add_block(segment, shape, &block, &test_error));
    for (int side = 0; side < SIDES; side++) {
        for (int place = 0; place < shape.listed; place++)
            block_ids(block, side)[place] = listed_id(number, shape, side, place);
        for (size_t at = 0; at < block_side_values(block); at++)
            block->values[side][at] = value_at(number, side, at);
    }
}

static void begin(made_up *m, const lu_group *ranks, int pivots, const char *path) {
    const saved_header header = {.order = MADE_UP_BLOCKS * pivots,
                                 .matrix_entries = 7,
                                 .pattern_hash = UINT64_MAX,
                                 .value_hash = 3,
                                 .flops = 1e6};
    *m = (made_up){.pivots = pivots, .saved = {ranks, path, header, &m->numbering, &m->factors}};
}

pileus_status made_up_write(const lu_group *ranks, int pivots, const char *path) {
    const int n = MADE_UP_BLOCKS * pivots;
    int *borders = calloc((size_t)n * MADE_UP_BLOCKS, sizeof *borders);
    made_up m;
    begin(&m, ranks, pivots, path);
    MUST(numbering_create(&m.numbering, n, &test_error));
    for (int id = 0; id < n; id++) {
        m.numbering.row[id] = n - 1 - id;
        m.numbering.column[id] = (id + 1) % n;
        m.numbering.row_scale[id] = 1 << id % 5;
        m.numbering.column_scale[id] = 1 << id % 7;
    }
    for (int s = 0; s < MADE_UP_SEGMENTS; s++) {
        const int depth = ranks->size > 1 ? SEGMENTS[s].depth : OWN;
        const bool owns = SEGMENTS[s].owner % ranks->size == ranks->rank;
        if (!owns && (depth == OWN || depth > ranks->rank))
            continue;
        lu_segment *segment = NULL;
        MUST(factors_add_segments(&m.factors, 1, &segment, &test_error));
        *segment = (lu_segment){.subtrees_end =
                                    s < MADE_UP_SUBTREES ? (s + 1) * BLOCKS_A_SEGMENT * pivots : 0,
                                .is_shared = depth != OWN,
                                .depth = GREATER(depth, 0)};
        for (int b = s * BLOCKS_A_SEGMENT; owns && b < (s + 1) * BLOCKS_A_SEGMENT; b++)
            add_block(segment, b, shape_of(b, pivots, borders + b * n));
    }
    const pileus_status status = saved_write(&m.saved, &test_error);
    made_up_free(&m);
    free(borders);
    return status;
}

pileus_status made_up_read(made_up *m, const lu_group *ranks, int pivots, const char *path,
                           read_limits limits) {
    begin(m, ranks, pivots, path);
    return saved_read(&m->saved, limits, &test_error);
}

void made_up_free(made_up *m) {
    numbering_free(&m->numbering);
    factors_free(&m->factors);
}

static bool is_intact(const lu_block *block, int pivots, int *rest) {
    const int number = block->ids[0] / pivots;
    const lu_block shape = shape_of(number, pivots, rest);
    bool same = block->pivots == pivots && block->listed == shape.listed &&
                block->border_count == shape.border_count;
    for (int place = 0; same && place < shape.border_count; place++)
        same = block->border[place] == shape.border[place];
    for (int side = 0; side < SIDES; side++) {
        for (int place = 0; same && place < shape.listed; place++)
            same = block_ids(block, side)[place] == listed_id(number, shape, side, place);
        for (size_t at = 0; same && at < block_side_values(block); at++)
            same = block->values[side][at] == value_at(number, side, at);
    }
    return same;
}

int made_up_intact_blocks(const made_up *m) {
    const lu_numbering *numbering = &m->numbering;
    const int n = MADE_UP_BLOCKS * m->pivots;
    for (int id = 0; id < n; id++)
        if (numbering->row[id] != n - 1 - id || numbering->column[id] != (id + 1) % n ||
            numbering->row_scale[id] != 1 << id % 5 || numbering->column_scale[id] != 1 << id % 7)
            return -1;
    int rest[MADE_UP_BLOCKS * MOST_BLOCK_PIVOTS], intact = 0;
    for (int s = 0; s < m->factors.count; s++)
        for (int64_t b = 0; b < m->factors.segments[s].count; b++)
            intact += is_intact(&m->factors.segments[s].blocks[b], m->pivots, rest);
    return intact;
}
