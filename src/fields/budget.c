/* A patch's water budget. */
#include "base/common.h"
#include "src/fields/patch.h"
#include "src/parallel/exact_sum.h"

enum { VAPOUR, CONDENSED, GROUND, KINDS, BLOCK = 256 };

/* Each column's sum is taken level by level, and within a level array by array. */
static void add_columns(const model_patch *patch, size_t first, size_t count, exact_sum *sums) {
    float *const *array = patch->array;
    double water[KINDS][BLOCK] = {{0}};
    for (int k = 0; k < patch->grid.nz; k++)
        for (int a = 0; a < array_count(patch->scheme); a++) {
            const bool surface = array_is_surface(patch->scheme, a);
            if (!array_has(patch->scheme, a, IS_WATER) || (surface && k > 0))
                continue;
            double *sum = water[surface ? GROUND : a == MP_QV ? VAPOUR : CONDENSED];
            for (size_t c = 0, at = first + (size_t)(k * patch->grid.stride_z); c < count;
                 c++, at++) {
                const double air = (double)array[MP_DENSITY][at] * (double)array[MP_THICKNESS][at];
                sum[c] += (surface ? 1.0 : air) * (double)array[a][at];
            }
        }
    for (int kind = 0; kind < KINDS; kind++)
        for (size_t c = 0; c < count; c++)
            exact_add(&sums[kind], water[kind][c]);
}

water_budget budget_measure(const model_patch *patch, const rank_team *team) {
    exact_sum sums[KINDS] = {0};
    const size_t own = box_columns(patch->box);
    for (size_t first = 0; first < own; first += BLOCK)
        add_columns(patch, first, LESSER(own - first, BLOCK), sums);
    const double columns = (double)patch->domain.nx * patch->domain.ny;
    return (water_budget){exact_total(sums[VAPOUR], team) / columns,
                          exact_total(sums[CONDENSED], team) / columns,
                          exact_total(sums[GROUND], team) / columns};
}
