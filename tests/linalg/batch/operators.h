/* Families of matrices with one pattern, for the batch's tests and its benchmark. */
#ifndef TESTS_BATCH_OPERATORS_H
#define TESTS_BATCH_OPERATORS_H

#include "pileus/lu_batch.h"

/* Member m is base + shift[m] times the weights on the diagonal. A member with no shift would be
 * singular, so its first diagonal entry is doubled instead. */
typedef struct family {
    pileus_sparse base;
    double *weight;
    int members;
    double *shift;
    bool symmetric;
} family;

typedef struct plane {
    int nx, ny;
    bool periodic;  /* along each axis of more than two cells */
    double stretch; /* the widths range from 1 to 1 + this */
    double wind;    /* an upwind drift along x, which makes the members unsymmetric */
} plane;

/* The storm model's pressure operators: minus the 5-point Laplacian with closed sides, for each
 * mode of `members` layers that are half as thick as the narrowest cell. */
family family_of_modes(plane grid, int members);

/* Diagonally dominant, with about `degree` random neighbours to an unknown, and a dense row. */
family family_at_random(int n, int degree, bool symmetric, int members, uint64_t seed);

void family_free(family *f);

/* For pileus_batch_members.fill, with the family as its data. */
void family_fill(int member, double *value, void *data);

/* Between -1 and 1. */
double next_random(uint64_t *state);

/* |b - A x| / (|A| |x| + |b|) in the infinity norm; infinite for a NaN. */
double family_backward_error(const family *f, int member, const double *b, const double *x);

/* Zeroed memory, or the end of the program. */
void *zeros(size_t count, size_t size);

#endif
