/* The fields that have a name, a palette or a formula of their own. */
#ifndef PLOT_RECIPES_H
#define PLOT_RECIPES_H

#include "src/plot/colours.h"

typedef struct field_recipe {
    const char *key, *name, *unit;
    palette colours;
    bool is_mapped_by_greatest;
    const char *terms[5]; /* the variables to add up, if it is not the one that `key` names */
    bool any_term_will_do;
    double factor, offset;
} field_recipe;

extern const field_recipe RECIPES[];
extern const int RECIPE_COUNT;

/* Capitals do not matter. Any other key gets a recipe with no name, for the variable itself. */
field_recipe recipe_for(const char *key);

#endif
