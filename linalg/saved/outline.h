/* The shapes of all the saved blocks, which every rank reads, and who gets which. */
#ifndef SAVED_OUTLINE_H
#define SAVED_OUTLINE_H

#include "linalg/saved/conveyor.h"

#define DAMAGED(saved, error, format, ...)                                                         \
    FAIL(error, PILEUS_ERROR_INPUT, "%s is damaged: " format, (saved)->path, __VA_ARGS__)

/* Consecutive blocks that become one segment. */
typedef struct block_run {
    int first_block, blocks;
    int first_pivot, pivots;
    int64_t ids, values; /* as the file counts them */
    int owner, subtrees_end;
} block_run;

typedef struct saved_outline {
    int *array[SAVED_ARRAYS]; /* from ARRAY_SUBTREE_BLOCKS to ARRAY_BLOCK_BORDER */
    int subtrees, blocks;
    block_run *runs;
    int run_count;
} saved_outline;

static inline lu_block outline_shape(const saved_outline *outline, int block) {
    return (lu_block){.pivots = outline->array[ARRAY_BLOCK_PIVOTS][block],
                      .listed = outline->array[ARRAY_BLOCK_LISTED][block],
                      .border_count = outline->array[ARRAY_BLOCK_BORDER][block]};
}

/* Collective. Reads and checks the shapes, and deals the blocks out: to one rank as the saved
 * subtrees and the rest, or to several in even runs. Free it whatever happens. */
pileus_status outline_read(saved_outline *outline, const saved_factors *saved, conveyor *belt,
                           int ranks_used, pileus_error *error);
void outline_free(saved_outline *outline);

#endif
