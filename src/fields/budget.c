#include "src/fields/budget.h"

#include "base/common.h"
#include "src/parallel/exact_sum.h"

enum { VAPOUR, CONDENSATE, GROUND, KINDS, BLOCK = 256 };

static void add_columns(const model_patch *patch, size_t first, size_t count, exact_sum *sums) {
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
        exact_add(&sums[VAPOUR], vapour[c]);
        exact_add(&sums[CONDENSATE], condensate[c]);
        exact_add(&sums[GROUND], (double)array[WSM5_PRECIPITATION][first + c]);
    }
}

water_budget budget_measure(const model_patch *patch, const rank_team *team) {
    exact_sum sums[KINDS] = {0};
    const size_t own = box_columns(patch->box);
    for (size_t first = 0; first < own; first += BLOCK)
        add_columns(patch, first, LESSER(own - first, BLOCK), sums);
    const double columns = (double)patch->domain.nx * patch->domain.ny;
    return (water_budget){exact_total(sums[VAPOUR], team) / columns,
                          exact_total(sums[CONDENSATE], team) / columns,
                          exact_total(sums[GROUND], team) / columns};
}
