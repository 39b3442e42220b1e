/* Square sparse matrices, and the orders in which their unknowns are eliminated. */
#ifndef PILEUS_SPARSE_H
#define PILEUS_SPARSE_H

#include <stdint.h>

#define PILEUS_SPARSE_MAX_ORDER 2000000000

/* Compressed columns, counted from 0. Column j holds entries column_start[j] up to, and not with,
 * column_start[j + 1]. Its rows may come in any order, but none twice. Compressed rows are the
 * compressed columns of the transpose. */
typedef struct pileus_sparse {
    int32_t n;
    const int64_t *column_start; /* n + 1 of them */
    const int32_t *row;
    const double *value;
} pileus_sparse;

/* All but the last are found from the graph alone. */
typedef enum pileus_ordering {
    PILEUS_ORDERING_AUTO = 0,      /* the next three compete, as far as trying them repays itself */
    PILEUS_ORDERING_AMD = 1,       /* approximate minimum degree */
    PILEUS_ORDERING_METIS = 2,     /* multilevel nested dissection */
    PILEUS_ORDERING_LANDMARKS = 3, /* nested dissection by distance: diagonal cuts, on a grid */
    PILEUS_ORDERING_GIVEN = 4
} pileus_ordering;

#endif
