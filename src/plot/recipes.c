#include "src/plot/recipes.h"

#include <strings.h>

#include "base/common.h"
#include "base/constants.h"
#include "src/wrf/read.h"

#define GRAMS .unit = "g kg-1", .factor = 1000.0
#define CONDENSATE GRAMS, .is_mapped_by_greatest = true
#define NUMBER .unit = "kg-1", .factor = 1.0, .is_mapped_by_greatest = true
#define WIND .unit = "m s-1", .factor = 1.0

#define SIGNED(units) .unit = (units), .colours = PALETTE_SIGNED, .factor = 1.0

const field_recipe RECIPES[] = {
    {"REFL_10CM", "Reflectivity", "dBZ", PALETTE_RADAR, .is_mapped_by_greatest = true,
     .factor = 1.0},
    {"REFD_MAX", "Greatest reflectivity", "dBZ", PALETTE_RADAR, .factor = 1.0},
    {"U", "Wind along x", WIND},
    {"V", "Wind along y", WIND},
    {"W", "Vertical velocity", WIND, .is_mapped_by_greatest = true},
    {"QVAPOR", "Water vapour", GRAMS},
    {"QCLOUD", "Cloud water", CONDENSATE},
    {"QRAIN", "Rain water", CONDENSATE},
    {"QICE", "Cloud ice", CONDENSATE},
    {"QSNOW", "Snow", CONDENSATE},
    {"QGRAUP", "Graupel or hail", CONDENSATE},
    {"QNRAIN", "Number of raindrops", NUMBER},
    {"QNICE", "Number of ice crystals", NUMBER},
    {"QNSNOW", "Number of snowflakes", NUMBER},
    {"QNGRAUPEL", "Number of graupel or hail particles", NUMBER},
    {"RAINNC", "Grid-scale precipitation", "mm", PALETTE_RAIN, .factor = 1.0},
    {"SNOWNC", "Snowfall, as water", "mm", PALETTE_RAIN, .factor = 1.0},
    {"GRAUPELNC", "Graupel or hail on the ground, as water", "mm", PALETTE_RAIN, .factor = 1.0},
    {"W_UP_MAX", "Updraft swath", WIND},
    {"WSPD10MAX", "Surface wind swath", WIND},
    {"UP_HELI_MAX", "Updraft helicity swath", "m2 s-2", .factor = 1.0},

    {"XVORT", "Vorticity along x", SIGNED("s-1")},
    {"YVORT", "Vorticity along y", SIGNED("s-1")},
    {"ZVORT", "Vertical vorticity", SIGNED("s-1")},
    {"TILTING", "Tilting into vertical vorticity", SIGNED("s-2")},
    {"STRETCHING", "Stretching of vertical vorticity", SIGNED("s-2")},
    {"BUOYANCY", "Buoyancy", SIGNED("m s-2")},
    {"WB_ADV", "Change of w by advection", SIGNED("m s-2")},
    {"WB_BUOY", "Change of w by buoyancy", SIGNED("m s-2")},
    {"WB_PGRAD", "Change of w by the pressure gradient", SIGNED("m s-2")},
    {"WB_MIX", "Change of w by mixing", SIGNED("m s-2")},
    {"WB_DAMP", "Change of w by damping", SIGNED("m s-2")},
    {"WB_NUDGE", "Change of w by updraft nudging", SIGNED("m s-2")},

    {"CLOUD", "Cloud water and ice", CONDENSATE, .terms = {"QCLOUD", "QICE"},
     .any_term_will_do = true},
    {"CONDENSATE", "Cloud and precipitation", CONDENSATE,
     .terms = {"QCLOUD", "QICE", "QRAIN", "QSNOW", "QGRAUP"}, .any_term_will_do = true},
    {"RAIN", "Accumulated precipitation", "mm", PALETTE_RAIN,
     .terms = {"RAINNC", "RAINC", "RAINSH"}, .any_term_will_do = true, .factor = 1.0},
    {"THETA", "Potential temperature", "K", .terms = {"T"}, .factor = 1.0,
     .offset = WRF_BASE_THETA},
    {"THETA_PERT", "θ perturbation", "K", PALETTE_WARMTH, .terms = {"T"}, .factor = 1.0},
    {"PRESSURE", "Pressure", "hPa", .terms = {"P", "PB"}, .factor = 0.01},
    {"HEIGHT", "Height", "km", .terms = {"PH", "PHB"}, .factor = 0.001 / GRAVITY},
};
const int RECIPE_COUNT = COUNT_OF(RECIPES);

field_recipe recipe_for(const char *key) {
    field_recipe recipe = {.key = key, .factor = 1.0};
    for (int r = 0; r < RECIPE_COUNT; r++)
        if (strcasecmp(key, RECIPES[r].key) == 0)
            recipe = RECIPES[r];
    recipe.terms[0] = recipe.terms[0] ? recipe.terms[0] : recipe.key;
    return recipe;
}
