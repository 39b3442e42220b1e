#include "src/model/budget.h"

#include <math.h>
#include <stdint.h>

#include "base/common.h"

enum { VAPOUR, CONDENSATE, GROUND, KINDS, BLOCK = 256 };

/* A fixed-point number in digits of base 2^20, whose sums are whole numbers and so have no order.
 * It resolves 2^-60 mm, and 2^40 columns cannot overflow it. */
enum { DIGITS = 5, DIGIT_BITS = 20 };

static void add_exactly(int64_t *sum, double mm) {
    double rest = fmax(fmin(mm, 1e12), -1e12) / (1 << DIGIT_BITS);
    for (int d = 0; d < DIGITS; d++) {
        const int64_t digit = (int64_t)rest;
        sum[d] += digit;
        rest = (rest - (double)digit) * (1 << DIGIT_BITS);
    }
}

static double value_of(const int64_t *sum) {
    double value = 0.0;
    for (int d = DIGITS - 1; d >= 0; d--)
        value += ldexp((double)sum[d], DIGIT_BITS * (1 - d));
    return value;
}

static void add_columns(const model_patch *patch, size_t first, size_t count,
                        int64_t sums[KINDS][DIGITS]) {
    float *const *array = patch->array;
    double vapour[BLOCK] = {0}, condensate[BLOCK] = {0};
    for (int k = 0; k < patch->grid.nz; k++)
        for (size_t c = 0; c < count; c++) {
            const size_t at = first + c + (size_t)(k * patch->grid.stride_z);
            const double air = (double)array[WSM5_DENSITY][at] * (double)array[WSM5_THICKNESS][at];
            vapour[c] += air * (double)array[WSM5_QV][at];
            for (int species = WSM5_QC; species <= WSM5_QS; species++)
                condensate[c] += air * (double)array[species][at];
        }
    for (size_t c = 0; c < count; c++) {
        add_exactly(sums[VAPOUR], vapour[c]);
        add_exactly(sums[CONDENSATE], condensate[c]);
        add_exactly(sums[GROUND], (double)array[WSM5_PRECIPITATION][first + c]);
    }
}

water_budget budget_measure(const model_patch *patch, const rank_team *team) {
    int64_t sums[KINDS][DIGITS] = {{0}};
    const size_t own = box_columns(patch->box);
    for (size_t first = 0; first < own; first += BLOCK)
        add_columns(patch, first, LESSER(own - first, BLOCK), sums);
    MPI_Allreduce(MPI_IN_PLACE, sums, KINDS * DIGITS, MPI_INT64_T, MPI_SUM, team->all);
    const double columns = (double)patch->domain.nx * patch->domain.ny;
    return (water_budget){value_of(sums[VAPOUR]) / columns, value_of(sums[CONDENSATE]) / columns,
                          value_of(sums[GROUND]) / columns};
}
