/* Carries segments between their ranks and the archive, which only rank 0 has, a piece at a time.
 * It goes on after the archive has failed, so that no rank is left waiting. */
#ifndef SAVED_CONVEYOR_H
#define SAVED_CONVEYOR_H

#include "linalg/factors.h"
#include "linalg/saved/archive.h"
#include "linalg/saved/saved.h"

typedef struct conveyor {
    const lu_group *ranks;
    bool saving;
    saved_archive archive; /* all zeros on the other ranks */
    char *piece;
} conveyor;

/* Collective. After it succeeds, rank 0 creates or opens the archive. */
pileus_status conveyor_start(conveyor *belt, const lu_group *ranks, bool saving,
                             pileus_error *error);

/* Collective. Closes the archive, and returns the first failure, with `status` among them. */
pileus_status conveyor_finish(conveyor *belt, pileus_status status, pileus_error *error);

/* The elements that a block has in one of the arrays from ARRAY_BLOCK_PIVOTS on. */
int64_t block_elements(const lu_block *block, saved_array array);

/* Passes the `count` elements that a segment has in such an array. The owner and rank 0 must call
 * it, and only the owner's `segment` is used. */
void conveyor_carry(conveyor *belt, saved_array array, int64_t count, int owner,
                    const lu_segment *segment);

/* Rank 0's part in passing all four arrays of the numbering. */
void conveyor_carry_numbering(conveyor *belt, const lu_numbering *numbering);

#endif
