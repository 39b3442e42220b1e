/* CAPE and CIN of the surface parcel, lifted pseudo-adiabatically over water, from its virtual
 * temperature; and the shear. */
#include "src/case/sounding.h"

static const double LIFT_STEP = 10.0, SHEAR_TOP = 6000.0;
static const double LEAST_EXNER = 0.35; /* 25 hPa, which no parcel reaches */

typedef struct parcel {
    double temperature, qv, exner;
    bool is_saturated;
} parcel;

/* dT / d ln(exner) on a pseudo-adiabat (Bakhshaii and Stull, 2013). */
static double moist_lapse(double temperature, double exner) {
    const double latent = L_VAPORISATION_D * saturation_qv(temperature, pressure_of(exner));
    return (temperature + latent / R_DRY_D) /
           (1.0 + latent * L_VAPORISATION_D / (CP_DRY_D * R_VAPOUR_D * temperature * temperature));
}

static parcel lifted(parcel air, double exner) {
    const double pressure = pressure_of(exner);
    if (air.is_saturated) {
        const double middle = 0.5 * (air.exner + exner), rise = (exner - air.exner) / middle;
        const double half = air.temperature + 0.5 * rise * moist_lapse(air.temperature, air.exner);
        const double temperature = air.temperature + rise * moist_lapse(half, middle);
        return (parcel){temperature, saturation_qv(temperature, pressure), exner, true};
    }
    const double dry = air.temperature * exner / air.exner, most = saturation_qv(dry, pressure);
    if (air.qv <= most)
        return (parcel){dry, air.qv, exner, false};
    const double condensed = (air.qv - most) / (1.0 + L_VAPORISATION_D * L_VAPORISATION_D * most /
                                                          (CP_DRY_D * R_VAPOUR_D * dry * dry));
    return (parcel){dry + L_VAPORISATION_D / CP_DRY_D * condensed, air.qv - condensed, exner, true};
}

/* The level of free convection is the first at which the parcel is saturated and buoyant. CAPE is
 * the positive area above it, and CIN the negative area below; with no such level both are 0. */
void sounding_survey(const sounding *profile, storm_case *storm) {
    const sounding_level *ground = profile->levels;
    parcel air = {ground->theta * ground->exner, ground->qv, ground->exner, false};
    double cape = 0.0, cin = 0.0;
    for (int step = 0; (step + 0.5) * LIFT_STEP < sounding_top(profile); step++) {
        const sounding_level around = sounding_at(profile, (step + 0.5) * LIFT_STEP);
        if (around.exner < LEAST_EXNER)
            break;
        air = lifted(air, around.exner);
        const double ambient = around.theta * around.exner * virtual_factor(around.qv);
        const double work =
            GRAVITY_D * LIFT_STEP * (air.temperature * virtual_factor(air.qv) / ambient - 1.0);
        if (work > 0.0 && air.is_saturated)
            cape += work;
        else if (work < 0.0 && cape == 0.0)
            cin += work;
    }
    const sounding_level aloft = sounding_at(profile, SHEAR_TOP);
    const double du = aloft.u - ground->u, dv = aloft.v - ground->v;
    storm->cape = cape;
    storm->cin = cape > 0.0 ? cin : 0.0;
    storm->shear = sqrt(du * du + dv * dv);
}
