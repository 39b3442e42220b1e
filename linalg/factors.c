#include "linalg/factors.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

/* L fills the values from their start and U from their end, so that both the forward and the
 * backward sweep read rising addresses. */
struct segment_chunk {
    segment_chunk *older;
    double *free_first, *free_end;
    int *ids, *ids_end;
    double values[];
};

static pileus_status add_chunk(lu_segment *segment, size_t side_values, size_t ids,
                               pileus_error *error) {
    const size_t bytes =
        sizeof(segment_chunk) + SIDES * side_values * sizeof(double) + ids * sizeof(int);
    segment_chunk *chunk = memory_allocate(bytes, 1, error);
    if (!chunk)
        return PILEUS_ERROR_MEMORY;
    chunk->older = segment->chunks;
    chunk->free_first = chunk->values;
    chunk->free_end = chunk->values + SIDES * side_values;
    chunk->ids = (int *)chunk->free_end;
    chunk->ids_end = chunk->ids + ids;
    segment->chunks = chunk;
    segment->bytes += bytes;
    return PILEUS_OK;
}

static pileus_status grow_blocks(lu_segment *segment, int64_t capacity, pileus_error *error) {
    lu_block *blocks = NULL;
    TRY(ALLOCATE_UNSET(blocks, capacity, error));
    if (segment->count > 0)
        memcpy(blocks, segment->blocks, (size_t)segment->count * sizeof *blocks);
    free(segment->blocks);
    segment->bytes += (size_t)(capacity - segment->capacity) * sizeof *blocks;
    segment->blocks = blocks;
    segment->capacity = capacity;
    return PILEUS_OK;
}

pileus_status segment_reserve(lu_segment *segment, segment_size size, pileus_error *error) {
    if (segment->count + size.blocks > segment->capacity)
        TRY(grow_blocks(segment, segment->count + size.blocks, error));
    return add_chunk(segment, size.side_values, size.ids, error);
}

static bool has_room(const segment_chunk *chunk, size_t side_values, size_t ids) {
    return chunk && (size_t)(chunk->free_end - chunk->free_first) >= SIDES * side_values &&
           (size_t)(chunk->ids_end - chunk->ids) >= ids;
}

pileus_status segment_add_block(lu_segment *segment, lu_block shape, lu_block **block,
                                pileus_error *error) {
    const size_t values = block_side_values(&shape), ids = SIDES * (size_t)shape.listed;
    const size_t spare = segment->bytes / 256; /* of each kind: an eighth more bytes in all */
    if (segment->count == segment->capacity)
        TRY(grow_blocks(segment, 2 * segment->capacity + 1, error));
    if (!has_room(segment->chunks, values, ids))
        TRY(add_chunk(segment, values + spare, ids + spare, error));
    segment_chunk *chunk = segment->chunks;
    shape.ids = chunk->ids;
    shape.values[SIDE_L] = chunk->free_first;
    shape.values[SIDE_U] = chunk->free_end - values;
    chunk->ids += ids;
    chunk->free_first += values;
    chunk->free_end -= values;
    *block = &segment->blocks[segment->count++];
    **block = shape;
    return PILEUS_OK;
}

pileus_status factors_add_segments(lu_factors *factors, int count, lu_segment **first,
                                   pileus_error *error) {
    if (!factors->segments || factors->count + count > factors->capacity) {
        const int capacity = GREATER(2 * factors->capacity, factors->count + count);
        lu_segment *segments = NULL;
        TRY(ALLOCATE(segments, capacity, error));
        if (factors->segments)
            memcpy(segments, factors->segments, (size_t)factors->count * sizeof *segments);
        free(factors->segments);
        *factors = (lu_factors){segments, factors->count, capacity};
    }
    *first = &factors->segments[factors->count];
    factors->count += count;
    return PILEUS_OK;
}

static void segment_free(lu_segment *segment) {
    while (segment->chunks) {
        segment_chunk *older = segment->chunks->older;
        free(segment->chunks);
        segment->chunks = older;
    }
    free(segment->blocks);
    free(segment->pivot_ids[SIDE_L]);
    free(segment->pivot_ids[SIDE_U]);
}

void factors_free(lu_factors *factors) {
    for (int s = 0; s < factors->count; s++)
        segment_free(&factors->segments[s]);
    free(factors->segments);
    *factors = (lu_factors){0};
}
