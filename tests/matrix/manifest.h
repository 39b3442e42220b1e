/* The collection of real matrices in $SHARED/matrices. */
#ifndef TESTS_SOLVER_MANIFEST_H
#define TESTS_SOLVER_MANIFEST_H

#include <stdbool.h>

enum { MOST_LISTED = 256 };

typedef struct listed_matrix {
    char path[128];      /* in the scratch folder, unpacked */
    const char *refusal; /* a word of the cause, if it is not a real square matrix; or NULL */
    char singular[64];   /* "no", "yes ...", "to working precision", or "" if unknown */
    double n, entries, sum, norm;
} listed_matrix;

/* Copies the files to the scratch folder. Their number is 0 if there is no collection. */
int manifest_unpack(listed_matrix list[MOST_LISTED]);

#endif
