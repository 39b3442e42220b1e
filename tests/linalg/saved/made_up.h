/* Factors of no matrix, with the segments that one or three ranks would have. Every id and value
 * follows from its block's first pivot, so a block can be checked wherever it turns up. */
#ifndef SAVED_MADE_UP_H
#define SAVED_MADE_UP_H

#include "linalg/saved/saved.h"

enum {
    MADE_UP_SEGMENTS = 12,
    MADE_UP_SUBTREES = 4,
    BLOCKS_A_SEGMENT = 2,
    MADE_UP_BLOCKS = MADE_UP_SEGMENTS * BLOCKS_A_SEGMENT
};

typedef struct made_up {
    int pivots; /* of each block */
    lu_numbering numbering;
    lu_factors factors;
    saved_factors saved;
} made_up;

pileus_status made_up_write(const lu_group *ranks, int pivots, const char *path);

/* Free it whatever happens. */
pileus_status made_up_read(made_up *m, const lu_group *ranks, int pivots, const char *path,
                           read_limits limits);
void made_up_free(made_up *m);

/* How many of this rank's blocks are as they were made, or -1 if the numbering is not. */
int made_up_intact_blocks(const made_up *m);

#endif
