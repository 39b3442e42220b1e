/* The sounding on the model's levels, and the damping layer. */
#include "base/memory.h"
#include "src/case/parts.h"

enum { DAMPING_OF_W = 3 }; /* WRF's damp_opt */

static const double MOST_SHORTFALL = 500.0; /* WRF's own squall line lacks 125 m */
static const double LEAST_TEMPERATURE = 100.0, MOST_TEMPERATURE = 400.0;
static const double LEAST_WITHOUT_CLOUD = 40.0; /* WRF's own hill has 48 K at its lid */

static pileus_status reach_lid(case_settings *s, sounding *profile, pileus_error *error) {
    const double top = sounding_top(profile), lid = s->ztop.value;
    const double last_layer = top - profile->levels[profile->count - 2].z;
    if (top >= lid)
        return PILEUS_OK;
    if (is_on(&s->extend_sounding))
        return sounding_extend(profile, lid, error);
    if (lid - top > fmin(MOST_SHORTFALL, 2.0 * last_layer))
        problem_add(&s->problems, s->ztop.line,
                    "ztop = %.0f m is above the sounding, which ends %.0f m above the ground; "
                    "lower it with --set ztop=%.0f, or add isothermal air with --set "
                    "extend_sounding=.true.",
                    lid, floor(top), floor(top));
    return PILEUS_OK;
}

/* dampcoef sin^2(pi s / 2), where s goes from 0 to 1 over the top zdamp metres. */
static double damping_at(const case_settings *s, double z) {
    const double within = z - (s->ztop.value - s->zdamp.value);
    if (!is_on(&s->damp_opt) || within <= 0.0)
        return 0.0;
    return s->dampcoef.value * 0.5 * (1.0 - exact_cos_pi(within / s->zdamp.value));
}

/* Notes a problem, and returns false, if the temperature there is impossible. */
static bool set_level(case_settings *s, const sounding *profile, double z, base_level *level) {
    const sounding_level air = sounding_at(profile, z);
    const double temperature = air.theta * air.exner;
    const double least = is_on(&s->mp_physics) ? LEAST_TEMPERATURE : LEAST_WITHOUT_CLOUD;
    if (temperature < least || temperature > MOST_TEMPERATURE) {
        problem_add(&s->problems, s->ztop.line,
                    "the sounding's theta of %.0f K at %.0f m is a temperature of %.0f K, which is "
                    "not within %g to %g K; check it, or lower ztop",
                    air.theta, z, temperature, least, MOST_TEMPERATURE);
        return false;
    }
    const double pressure = pressure_of(air.exner);
    *level = (base_level){.theta = air.theta,
                          .qv = air.qv,
                          .u = air.u,
                          .v = air.v,
                          .pressure = pressure,
                          .exner = air.exner,
                          .density = pressure / (temperature * (R_DRY_D + R_VAPOUR_D * air.qv))};
    *(s->damp_opt.value == DAMPING_OF_W ? &level->w_damping : &level->damping) = damping_at(s, z);
    return true;
}

/* Over terrain, the cells lie at all heights. */
static pileus_status sample_air(case_settings *s, const sounding *profile, storm_case *storm,
                                pileus_error *error) {
    case_terrain *terrain = &storm->terrain;
    const double spacing = storm->z.face[storm->z.cells] / AIR_SAMPLES;
    TRY(ALLOCATE_IN(&storm->pool, terrain->air, AIR_SAMPLES + 1, error));
    TRY(ALLOCATE_IN(&storm->pool, terrain->mass_below, AIR_SAMPLES + 1, error));
    for (int n = 0; n <= AIR_SAMPLES; n++)
        if (!set_level(s, profile, n * spacing, &terrain->air[n]))
            return PILEUS_OK;
    for (int n = 0; n < AIR_SAMPLES; n++)
        terrain->mass_below[n + 1] =
            terrain->mass_below[n] +
            0.5 * spacing * (terrain->air[n].density + terrain->air[n + 1].density);
    return PILEUS_OK;
}

pileus_status make_base_state(case_settings *s, sounding *profile, storm_case *storm,
                              pileus_error *error) {
    const case_axis *z = &storm->z;
    const int known = s->problems.count;
    TRY(ALLOCATE_IN(&storm->pool, storm->level, z->cells, error));
    TRY(ALLOCATE_IN(&storm->pool, storm->interface, z->cells + 1, error));
    TRY(reach_lid(s, profile, error));
    if (s->problems.count == known && has_eta_levels(s))
        fit_eta_levels(s, profile, &storm->z);
    if (s->problems.count > known)
        return PILEUS_OK;
    for (int k = 0; k <= z->cells; k++)
        if (!set_level(s, profile, z->face[k], &storm->interface[k]) ||
            (k < z->cells && !set_level(s, profile, cell_middle(z, k), &storm->level[k])))
            return PILEUS_OK;
    if (case_has_terrain(storm))
        TRY(sample_air(s, profile, storm, error));
    profile->wind_top = INFINITY; /* in a case, the last wind holds all the way up */
    storm->indices = sounding_survey(profile);
    return PILEUS_OK;
}
