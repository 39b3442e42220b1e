/* Whether a case's bubbles can start a storm. A slab of a bubble's air rises by its buoyancy, and
 * mixes with the air around it, until it stops. docs/validation.md sets this against the model. */
#include "src/case/parts.h"

static const double STEP = 50.0, SLAB_DEPTH = 1000.0, BETWEEN_SLABS = 250.0;
static const double HIGHEST_SLAB = 6000.0, HIGHEST_ASCENT = 12000.0;
static const double ENTRAINMENT = 2e-4;   /* for each metre; 0.2 / R, of a thermal of R = 1 km */
static const double STORM_ENERGY = 150.0; /* J/kg, which is 17 m/s */
static const double LEAST_CAPE = 300.0;   /* with less, it is not the cap that prevents a storm */

static double warmth_on_axis(const case_bubble *bubble, const sounding_level *air) {
    const double r =
        bubble->radius[2] > 0.0 ? (air->z - bubble->centre[2]) / bubble->radius[2] : 0.0;
    const double warmth = fabs(r) < 1.0 ? bubble->amplitude * 0.5 * (1.0 + exact_cos_pi(r)) : 0.0;
    return bubble->is_temperature ? warmth / air->exner : warmth;
}

static sounding_level slab_of(const sounding *profile, const case_bubble *bubble, double bottom,
                              double depth) {
    enum { SAMPLES = 20 };
    sounding_level slab = {.z = bottom + 0.5 * depth};
    for (int s = 0; s < SAMPLES; s++) {
        const sounding_level air = sounding_at(profile, bottom + depth * (s + 0.5) / SAMPLES);
        slab.theta += (air.theta + warmth_on_axis(bubble, &air)) / SAMPLES;
        slab.qv += air.qv / SAMPLES;
    }
    return slab;
}

static void condense(sounding_level *air, double exner) {
    const double temperature = air->theta * exner,
                 most = saturation_qv(temperature, pressure_of(exner));
    const double slope = L_VAPORISATION_D * most / (R_VAPOUR_D * temperature * temperature);
    const double condensed =
        fmax(air->qv - most, 0.0) / (1.0 + L_VAPORISATION_D / CP_DRY_D * slope);
    air->qv -= condensed;
    air->theta += L_VAPORISATION_D / CP_DRY_D * condensed / exner;
}

static bool becomes_a_storm(const sounding *profile, sounding_level slab) {
    double energy = 0.0;
    while (energy >= 0.0 && energy < STORM_ENERGY &&
           slab.z < fmin(HIGHEST_ASCENT, sounding_top(profile))) {
        slab.z += STEP;
        const sounding_level around = sounding_at(profile, slab.z);
        slab.theta += ENTRAINMENT * STEP * (around.theta - slab.theta);
        slab.qv += ENTRAINMENT * STEP * (around.qv - slab.qv);
        condense(&slab, around.exner);
        energy +=
            GRAVITY_D * STEP *
            (slab.theta * virtual_factor(slab.qv) / (around.theta * virtual_factor(around.qv)) -
             1.0);
    }
    return energy >= STORM_ENERGY;
}

static bool starts_a_storm(const sounding *profile, const case_bubble *bubble) {
    const double radius = bubble->radius[2] > 0.0 ? bubble->radius[2] : INFINITY;
    const double bottom = fmax(bubble->centre[2] - radius, 0.0), top = bubble->centre[2] + radius;
    const double depth = fmin(SLAB_DEPTH, top - bottom);
    for (int s = 0; bottom + s * BETWEEN_SLABS <= fmin(top - depth, HIGHEST_SLAB); s++)
        if (becomes_a_storm(profile, slab_of(profile, bubble, bottom + s * BETWEEN_SLABS, depth)))
            return true;
    return false;
}

static bool has_other_trigger(const storm_case *storm) {
    return storm->nudging.is_on || storm->initial_state || storm->cold_pool.amplitude != 0.0 ||
           storm->dynamics.surface.heat_flux > 0.0f;
}

void doubt_cap(const case_settings *s, const sounding *profile, const storm_case *storm) {
    const sounding_indices *indices = &storm->indices;
    if (!storm->microphysics || has_other_trigger(storm) ||
        !(indices->most_unstable.cape >= LEAST_CAPE))
        return;
    bool has_warm_bubble = false;
    for (int b = 0; b < storm->bubble_count; b++) {
        if (storm->bubbles[b].amplitude <= 0.0)
            continue;
        if (starts_a_storm(profile, &storm->bubbles[b]))
            return;
        has_warm_bubble = true;
    }
    const parcel_indices *mixed = &indices->mixed_layer;
    if (has_warm_bubble)
        tell_warning(s->problems.messages,
                     "the bubble is unlikely to break the cap and start a storm, as its air stops "
                     "rising too soon (%s); force an updraft with --set updraft_nudging=.true.",
                     isnan(mixed->lfc)
                         ? "the mixed layer has no CAPE"
                         : formatted("the mixed layer's CIN is %ld J/kg", lround(mixed->cin)).text);
}
