/* Sizes, fall speeds and surfaces of rain, snow, graupel and ice. `content` is rho q, in kg/m3.
 * Powers are taken through base-2 logarithms, which several of them then share. */
#ifndef WSM_PARTICLES_H
#define WSM_PARTICLES_H

#include "physics/microphysics/call.h"
#include "physics/microphysics/wsm/coefficients.h"

LANE_FN const wsm_coefficients *coefficients_of(const microphysics_call *call) {
    return (const wsm_coefficients *)call->coefficients;
}

LANE_FN const particle_law *law_of_species(const wsm_coefficients *co, int species) {
    return species == RAIN ? &co->rain : species == SNOW ? &co->snow : &co->graupel;
}

/* F = sqrt(rho0/rho): particles fall faster in thin air. */
LANE_FN lane density_factor(const wsm_coefficients *co, lane inverse_rho) {
    return lane_sqrt(co->rho_reference * inverse_rho);
}

/* An exponential distribution of sizes. */
typedef struct spectrum {
    lane size;   /* S, the mean diameter */
    lane size_b; /* S^b */
} spectrum;

/* S^4 = rho q/(pi rho_x N0). A mere trace has a fixed size. */
LANE_FN lane size_fourth(const particle_law *law, lane content, lane_mask above_trace) {
    return law->per_content * lane_select(above_trace, content, law->trace_content);
}

/* log2 S^4 */
LANE_FN lane log_size(const particle_law *law, lane content, lane_mask above_trace) {
    return lane_log2(size_fourth(law, content, above_trace));
}

/* log2 G, where G = exp(0.12 (T0 - T)), within limits, multiplies the intercept of snow. */
LANE_FN lane snow_log_intercept(const wsm_coefficients *co, lane t) {
    return lane_clamp((0.12f * LOG2_E) * (co->t_melt - t), 0.0f, co->most_log_intercept);
}

LANE_FN lane snow_log_size(const wsm_coefficients *co, lane content, lane_mask above_trace,
                           lane log_intercept) {
    return log_size(&co->snow, content, above_trace) - lane_keep(above_trace, log_intercept);
}

LANE_FN spectrum spectrum_of(const particle_law *law, lane log_fourth) {
    spectrum particles;
    particles.size = lane_exp2(0.25f * log_fourth);
    particles.size_b = lane_exp2((0.25f * law->b) * log_fourth);
    return particles;
}

/* The same from S^4 itself, which gives the divider some of the work. */
LANE_FN spectrum spectrum_of_fourth(const particle_law *law, lane fourth) {
    spectrum particles;
    particles.size = lane_sqrt(lane_sqrt(fourth));
    particles.size_b = lane_pow(fourth, 0.25f * law->b);
    return particles;
}

/* Weighted by mass. `factor` is F. */
LANE_FN lane mean_speed(const particle_law *law, spectrum particles, lane factor) {
    return law->speed * factor * particles.size_b;
}

/* Cr, Cs/G or Cg. */
LANE_FN lane ventilated_surface(const particle_law *law, spectrum particles, lane ventilation) {
    const lane wind = ventilation * lane_sqrt(particles.size * particles.size_b);
    return particles.size * particles.size * lane_fma(wind, law->moving, law->still);
}

typedef struct ice_crystals {
    lane log_number;   /* Ni = clamp(5.38e7 content^(3/4), 1e3, 1e6) */
    lane log_diameter; /* D = 11.9 sqrt(content/Ni) */
} ice_crystals;

LANE_FN ice_crystals ice_crystals_of(lane content) {
    const lane log_content = lane_log2(content);
    ice_crystals ice;
    ice.log_number =
        lane_clamp(lane_fma(log_content, 0.75f, 25.6811028f), 9.96578428f, 19.9315686f);
    ice.log_diameter = lane_fma(log_content - ice.log_number, 0.5f, 3.57288967f);
    return ice;
}

/* log2 min(D, 5e-4) */
LANE_FN lane ice_log_capped_diameter(ice_crystals ice) {
    return lane_min(ice.log_diameter, -10.9657843f);
}

/* Vi = a min(D, 5e-4)^b, which is positive however little ice there is. */
LANE_FN lane ice_speed(const wsm_coefficients *co, lane log_capped_diameter) {
    return co->ice_a * lane_exp2(co->ice_b * log_capped_diameter);
}

#endif
