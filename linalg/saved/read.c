#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "linalg/saved/check.h"

typedef struct saved_reader {
    saved_factors *saved;
    read_limits limits;
    conveyor belt;
    saved_outline outline;
    int *pivot_ids[SIDES]; /* of all the runs */
    bool is_shared;
} saved_reader;

static pileus_status check_matrix(const saved_factors *saved, const saved_header *wanted,
                                  pileus_error *error) {
    const saved_header *found = &saved->header;
    if (found->order != wanted->order || found->matrix_entries != wanted->matrix_entries)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s belongs to another matrix, of order %lld with %lld entries; this one has "
                    "order %lld and %lld entries",
                    saved->path, (long long)found->order, (long long)found->matrix_entries,
                    (long long)wanted->order, (long long)wanted->matrix_entries);
    if (found->pattern_hash != wanted->pattern_hash || found->value_hash != wanted->value_hash)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s belongs to another matrix, of the same size but with %s", saved->path,
                    found->pattern_hash != wanted->pattern_hash ? "another pattern"
                                                                : "other values");
    if (found->ordering < 0 || found->ordering > PILEUS_ORDERING_GIVEN)
        return DAMAGED(saved, error, "there is no ordering %lld", (long long)found->ordering);
    return PILEUS_OK;
}

static pileus_status read_header(saved_reader *r, pileus_error *error) {
    saved_factors *saved = r->saved;
    const saved_header wanted = saved->header;
    if (saved->ranks->rank == 0)
        archive_open(&r->belt.archive, saved->path, &saved->header, error);
    TRY(group_agree(saved->ranks, r->belt.archive.status, error));
    group_broadcast(saved->ranks, &saved->header, sizeof saved->header, 0);
    return check_matrix(saved, &wanted, error);
}

/* A saved border has no tree to live in, so half of it is counted as listed on each side, which
 * takes the same values and leaves it room after the ids. */
static pileus_status add_block(lu_segment *segment, lu_block shape, pileus_error *error) {
    const int half = CEIL_DIV(shape.border_count, SIDES);
    const lu_block padded = {.pivots = shape.pivots,
                             .listed = shape.listed + half,
                             .border_count = shape.border_count - half};
    lu_block *block = NULL;
    TRY(segment_add_block(segment, padded, &block, error));
    block->listed = shape.listed;
    block->border_count = shape.border_count;
    block->border = block->ids + SIDES * (size_t)shape.listed;
    return PILEUS_OK;
}

static pileus_status make_segment(const saved_reader *r, const block_run *run, lu_segment *segment,
                                  pileus_error *error) {
    *segment = (lu_segment){.subtrees_end = run->subtrees_end,
                            .is_shared = r->is_shared,
                            .owner = run->owner,
                            .pivot_count = run->pivots};
    for (int side = 0; side < SIDES && r->is_shared; side++)
        TRY(ALLOCATE_UNSET(segment->pivot_ids[side], run->pivots, error));
    if (run->owner != r->saved->ranks->rank)
        return PILEUS_OK;
    TRY(segment_reserve(
        segment,
        (segment_size){run->blocks, (size_t)run->values / SIDES, (size_t)(run->ids + run->blocks)},
        error));
    for (int b = 0; b < run->blocks; b++)
        TRY(add_block(segment, outline_shape(&r->outline, run->first_block + b), error));
    return PILEUS_OK;
}

/* Each unknown has a numbering, pivots' ids twice, and the three marks of the checks. */
static double bytes_needed(const saved_reader *r) {
    double bytes = (double)r->saved->header.order * (2 * sizeof(double) + 9 * sizeof(int)) +
                   (double)r->outline.blocks * 3 * sizeof(int);
    for (const block_run *run = r->outline.runs; run < r->outline.runs + r->outline.run_count;
         run++)
        if (run->owner == r->saved->ranks->rank)
            bytes += (double)run->values * sizeof(double) + (double)run->ids * sizeof(int) +
                     (double)run->blocks * (sizeof(lu_block) + sizeof(int));
    return bytes;
}

static pileus_status make_room(saved_reader *r, pileus_error *error) {
    saved_factors *saved = r->saved;
    const int n = (int)saved->header.order;
    saved->bytes = bytes_needed(r);
    if (r->limits.memory > 0 && saved->bytes > (double)r->limits.memory)
        return FAIL(error, PILEUS_ERROR_MEMORY,
                    "the factors in %s need %.3g GB of memory on a rank, and the limit is %.3g GB; "
                    "use more ranks",
                    saved->path, 1e-9 * saved->bytes, 1e-9 * (double)r->limits.memory);
    TRY(numbering_create(saved->numbering, n, error));
    for (int side = 0; side < SIDES; side++)
        TRY(ALLOCATE_UNSET(r->pivot_ids[side], n, error));
    if (!r->is_shared && saved->ranks->rank > 0)
        return PILEUS_OK;
    lu_segment *segments = NULL;
    TRY(factors_add_segments(saved->factors, r->outline.run_count, &segments, error));
    for (int s = 0; s < r->outline.run_count; s++)
        TRY(make_segment(r, &r->outline.runs[s], &segments[s], error));
    return PILEUS_OK;
}

static void read_numbering(saved_reader *r) {
    const lu_group *ranks = r->saved->ranks;
    const lu_numbering *numbering = r->saved->numbering;
    const size_t n = (size_t)numbering->n;
    conveyor_carry_numbering(&r->belt, numbering);
    group_broadcast(ranks, numbering->row, n * sizeof(int), 0);
    group_broadcast(ranks, numbering->column, n * sizeof(int), 0);
    group_broadcast(ranks, numbering->row_scale, n * sizeof(double), 0);
    group_broadcast(ranks, numbering->column_scale, n * sizeof(double), 0);
}

static void read_run(saved_reader *r, int index) {
    const block_run *run = &r->outline.runs[index];
    const lu_factors *factors = r->saved->factors;
    const lu_segment none = {0},
                     *segment = index < factors->count ? &factors->segments[index] : &none;
    conveyor_carry(&r->belt, ARRAY_IDS, run->ids, run->owner, segment);
    conveyor_carry(&r->belt, ARRAY_VALUES, run->values, run->owner, segment);
    for (int side = 0; side < SIDES; side++) {
        int *ids = r->pivot_ids[side] + run->first_pivot, *next = ids;
        for (int64_t b = 0; b < segment->count; next += segment->blocks[b++].pivots)
            memcpy(next, block_ids(&segment->blocks[b], side),
                   (size_t)segment->blocks[b].pivots * sizeof *ids);
        group_broadcast(r->saved->ranks, ids, (size_t)run->pivots * sizeof *ids, run->owner);
        if (segment->pivot_ids[side])
            memcpy(segment->pivot_ids[side], ids, (size_t)run->pivots * sizeof *ids);
    }
}

static pileus_status read_all(saved_reader *r, pileus_error *error) {
    saved_factors *saved = r->saved;
    TRY(read_header(r, error));
    const int ranks = saved->header.flops < r->limits.least_shared_flops ? 1 : saved->ranks->size;
    TRY(outline_read(&r->outline, saved, &r->belt, ranks, error));
    r->is_shared = ranks > 1;
    TRY(group_agree(saved->ranks, make_room(r, error), error));
    read_numbering(r);
    for (int s = 0; s < r->outline.run_count; s++)
        read_run(r, s);
    TRY(group_agree(saved->ranks, r->belt.archive.status, error));
    return check_indices(saved, &r->outline, r->pivot_ids, error);
}

pileus_status saved_read(saved_factors *saved, read_limits limits, pileus_error *error) {
    saved_reader reader = {.saved = saved, .limits = limits};
    TRY(conveyor_start(&reader.belt, saved->ranks, false, error));
    const pileus_status status = read_all(&reader, error);
    outline_free(&reader.outline);
    free(reader.pivot_ids[SIDE_L]);
    free(reader.pivot_ids[SIDE_U]);
    return conveyor_finish(&reader.belt, status, error);
}
