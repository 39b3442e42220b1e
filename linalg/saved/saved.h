/* Writes a solver's numbering and factors to a file, and reads them back on any ranks. */
#ifndef SAVED_SAVED_H
#define SAVED_SAVED_H

#include "linalg/analysis/analysis.h"
#include "linalg/factors.h"
#include "linalg/ranks/group.h"
#include "linalg/saved/archive.h"

typedef struct saved_factors {
    const lu_group *ranks;
    const char *path;
    saved_header header;
    lu_numbering *numbering;
    lu_factors *factors;

    double bytes; /* the most that reading took on this rank */
} saved_factors;

/* Collective. It works out the header's lengths. */
pileus_status saved_write(saved_factors *saved, pileus_error *error);

typedef struct read_limits {
    double least_shared_flops; /* factors that took less all go to rank 0 */
    size_t memory;             /* bytes on this rank; 0 for no limit */
} read_limits;

/* Collective. The header comes with the order, entries and hashes of the matrix that is wanted,
 * and the numbering and factors empty. Free those two whatever happens. */
pileus_status saved_read(saved_factors *saved, read_limits limits, pileus_error *error);

#endif
