/* Sums that do not depend on their order: fixed-point numbers in digits of base 2^20, which are
 * added as whole numbers. They resolve 2^-60, and 2^40 terms of up to 1e12 cannot overflow one. */
#ifndef PARALLEL_EXACT_SUM_H
#define PARALLEL_EXACT_SUM_H

#include <math.h>
#include <stdint.h>

#include "src/parallel/team.h"

enum { EXACT_DIGITS = 5, EXACT_DIGIT_BITS = 20 };

typedef struct exact_sum {
    int64_t digit[EXACT_DIGITS];
} exact_sum;

static inline void exact_add(exact_sum *sum, double term) {
    double rest = fmax(fmin(term, 1e12), -1e12) / (1 << EXACT_DIGIT_BITS);
    for (int d = 0; d < EXACT_DIGITS; d++) {
        const int64_t digit = (int64_t)rest;
        sum->digit[d] += digit;
        rest = (rest - (double)digit) * (1 << EXACT_DIGIT_BITS);
    }
}

/* Collective. */
static inline double exact_total(exact_sum sum, const rank_team *team) {
    MPI_Allreduce(MPI_IN_PLACE, sum.digit, EXACT_DIGITS, MPI_INT64_T, MPI_SUM, team->all);
    double value = 0.0;
    for (int d = EXACT_DIGITS - 1; d >= 0; d--)
        value += ldexp((double)sum.digit[d], EXACT_DIGIT_BITS * (1 - d));
    return value;
}

#endif
