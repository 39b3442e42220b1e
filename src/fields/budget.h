/* Where the domain's water is. The sums are exact, so they do not depend on the split. */
#ifndef FIELDS_BUDGET_H
#define FIELDS_BUDGET_H

#include "src/fields/patch.h"

/* Means over the columns, in kg/m2, which is mm. */
typedef struct water_budget {
    double vapour, condensate, ground;
} water_budget;

/* Collective. */
water_budget budget_measure(const model_patch *patch, const rank_team *team);

#endif
