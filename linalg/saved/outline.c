#include "linalg/saved/outline.h"

#include <stdlib.h>

#include "base/memory.h"

static pileus_status check_lengths(const saved_factors *saved, pileus_error *error) {
    const int64_t *length = saved->header.length, n = saved->header.order;
    const int64_t subtrees = length[ARRAY_SUBTREE_BLOCKS], blocks = length[ARRAY_BLOCK_PIVOTS];
    bool fit = subtrees <= blocks && blocks <= n && length[ARRAY_SUBTREE_ENDS] == subtrees &&
               length[ARRAY_BLOCK_LISTED] == blocks && length[ARRAY_BLOCK_BORDER] == blocks;
    for (saved_array a = ARRAY_ROWS; a <= ARRAY_COLUMN_SCALES; a++)
        fit = fit && length[a] == n;
    return fit ? PILEUS_OK
               : DAMAGED(saved, error, "its arrays' lengths do not suit %lld blocks of order %lld",
                         (long long)blocks, (long long)n);
}

static void extend_run(block_run *run, lu_block shape) {
    run->blocks++;
    run->pivots += shape.pivots;
    run->ids += block_elements(&shape, ARRAY_IDS);
    run->values += block_elements(&shape, ARRAY_VALUES);
}

static pileus_status check_shapes(const saved_outline *outline, const saved_factors *saved,
                                  pileus_error *error) {
    const saved_header *header = &saved->header;
    block_run all = {0};
    for (int b = 0; b < outline->blocks && all.values <= header->length[ARRAY_VALUES]; b++) {
        const lu_block shape = outline_shape(outline, b);
        if (shape.pivots < 1 || shape.pivots > MOST_BLOCK_PIVOTS || shape.listed < shape.pivots ||
            shape.border_count < 0 ||
            (int64_t)shape.listed + shape.border_count > header->order - all.pivots)
            return DAMAGED(saved, error, "block %d has an impossible shape", b);
        extend_run(&all, shape);
    }
    if (all.pivots != header->order || all.ids != header->length[ARRAY_IDS] ||
        all.values != header->length[ARRAY_VALUES])
        return DAMAGED(saved, error, "its %d blocks do not add up to its pivots, ids and values",
                       outline->blocks);
    for (int s = 0, left = outline->blocks; s < outline->subtrees; s++) {
        const int blocks = outline->array[ARRAY_SUBTREE_BLOCKS][s],
                  end = outline->array[ARRAY_SUBTREE_ENDS][s];
        if (blocks < 1 || blocks > left || end < 1 || end > header->order)
            return DAMAGED(saved, error, "subtree %d has an impossible size", s);
        left -= blocks;
    }
    return PILEUS_OK;
}

/* A solve's time follows the values, so each rank gets an even share of them. */
static void deal_out(saved_outline *outline, int64_t values, int ranks) {
    block_run run = {0};
    int64_t dealt = 0;
    for (int b = 0; b < outline->blocks; b++) {
        extend_run(&run, outline_shape(outline, b));
        const int s = outline->run_count;
        const bool is_subtree = ranks == 1 && s < outline->subtrees;
        const bool is_full = is_subtree
                                 ? run.blocks == outline->array[ARRAY_SUBTREE_BLOCKS][s]
                                 : s + 1 < ranks && dealt + run.values >= values / ranks * (s + 1);
        if (!is_full && b + 1 < outline->blocks)
            continue;
        run.owner = ranks == 1 ? 0 : s;
        run.subtrees_end = is_subtree ? outline->array[ARRAY_SUBTREE_ENDS][s] : 0;
        outline->runs[outline->run_count++] = run;
        dealt += run.values;
        run = (block_run){.first_block = b + 1, .first_pivot = run.first_pivot + run.pivots};
    }
}

pileus_status outline_read(saved_outline *outline, const saved_factors *saved, conveyor *belt,
                           int ranks_used, pileus_error *error) {
    const int64_t *length = saved->header.length;
    *outline = (saved_outline){.subtrees = (int)length[ARRAY_SUBTREE_BLOCKS],
                               .blocks = (int)length[ARRAY_BLOCK_PIVOTS]};
    TRY(check_lengths(saved, error));
    pileus_status status = ALLOCATE(outline->runs, outline->subtrees + ranks_used, error);
    for (saved_array a = ARRAY_SUBTREE_BLOCKS; a <= ARRAY_BLOCK_BORDER; a++) {
        THEN(status, ALLOCATE(outline->array[a], length[a], error));
        if (status == PILEUS_OK && saved->ranks->rank == 0)
            archive_transfer(&belt->archive, a, outline->array[a], length[a]);
        THEN(status, belt->archive.status);
    }
    TRY(group_agree(saved->ranks, status, error));
    for (saved_array a = ARRAY_SUBTREE_BLOCKS; a <= ARRAY_BLOCK_BORDER; a++)
        group_broadcast(saved->ranks, outline->array[a], (size_t)length[a] * sizeof(int), 0);
    TRY(check_shapes(outline, saved, error));
    deal_out(outline, length[ARRAY_VALUES], ranks_used);
    return PILEUS_OK;
}

void outline_free(saved_outline *outline) {
    for (int a = 0; a < SAVED_ARRAYS; a++)
        free(outline->array[a]);
    free(outline->runs);
}
