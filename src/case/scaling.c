/* The keys shear_scale and vapour_scale. A scale of 1 changes no bit. */
#include <stdlib.h>

#include "base/memory.h"
#include "src/case/sounding.h"

/* Just short of saturation, which each scheme reckons a little differently. */
static const double MOST_HUMIDITY = 0.99;

/* Vapour that is linear between two saturated levels is supersaturated between them. So a layer in
 * which it is capped is cut into pieces no deeper than this. */
static const double CAPPED_DEPTH = 100.0;

typedef struct height_range {
    double bottom, top; /* NaN if it is empty */
} height_range;

void sounding_scale_shear(sounding *profile, double scale) {
    const sounding_level ground = profile->levels[0];
    for (int k = 1; k < profile->count && scale != 1.0; k++) {
        sounding_level *air = &profile->levels[k];
        air->u = ground.u + scale * (air->u - ground.u);
        air->v = ground.v + scale * (air->v - ground.v);
    }
}

/* Air that was moister than the cap keeps what it had. Returns whether the cap was reached. */
static bool moisten(sounding_level *air, double scale) {
    const double saturated = saturation_qv(air->theta * air->exner, pressure_of(air->exner));
    const double most = fmax(air->qv, MOST_HUMIDITY * saturated), scaled = scale * air->qv;
    air->qv = fmin(scaled, most);
    return scaled > most;
}

/* Writes the scaled levels above level k - 1, up to level k, and gives their number. */
static int moisten_layer(const sounding *profile, int k, double scale, sounding_level *levels,
                         height_range *capped) {
    const double bottom = profile->levels[k - 1].z, depth = profile->levels[k].z - bottom;
    const int pieces = (int)ceil(depth / CAPPED_DEPTH);
    bool is_capped = capped->top == bottom;
    for (int p = 1; p <= pieces; p++) {
        sounding_level *air = &levels[p - 1];
        *air = p < pieces ? sounding_at(profile, bottom + depth * p / pieces) : profile->levels[k];
        if (moisten(air, scale)) {
            *capped = (height_range){fmin(capped->bottom, air->z), air->z};
            is_capped = true;
        }
    }
    if (!is_capped)
        levels[0] = levels[pieces - 1];
    return is_capped ? pieces : 1;
}

/* More vapour makes the column lighter, and so a little warmer aloft. The cap therefore still holds
 * after the new balance. */
pileus_status sounding_scale_vapour(sounding *profile, double scale, pileus_error *error) {
    if (scale == 1.0)
        return PILEUS_OK;
    sounding_level *levels = NULL;
    TRY(ALLOCATE(levels, profile->count + (int)ceil(sounding_top(profile) / CAPPED_DEPTH), error));
    levels[0] = profile->levels[0];
    height_range capped =
        moisten(levels, scale) ? (height_range){0.0, 0.0} : (height_range){NAN, NAN};
    int count = 1;
    for (int k = 1; k < profile->count; k++)
        count += moisten_layer(profile, k, scale, levels + count, &capped);
    free(profile->levels);
    profile->levels = levels;
    profile->count = count;
    sounding_balance(profile);
    if (!isnan(capped.top))
        tell_warning(profile->messages,
                     "vapour_scale = %g would saturate air between %.0f and %.0f m, so the vapour "
                     "there is capped at %.0f%% of saturation",
                     scale, capped.bottom, capped.top, 100.0 * MOST_HUMIDITY);
    return PILEUS_OK;
}
