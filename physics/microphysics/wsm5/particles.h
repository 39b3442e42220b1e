/* Sizes, fall speeds and surfaces of rain, snow and ice. `content` is rho q, in kg/m3. Powers are
 * taken through base-2 logarithms, which several of them then share. */
#ifndef WSM5_PARTICLES_H
#define WSM5_PARTICLES_H

#include "base/lane_math.h"
#include "physics/microphysics/wsm5/coefficients.h"
#include "physics/microphysics/wsm5/constants.h"

/* An exponential distribution of sizes. */
typedef struct spectrum {
    lane size;   /* S, the mean diameter */
    lane size_b; /* S^b */
} spectrum;

/* Sr^4 = rho qr/(pi rho_w N0r). A mere trace has a fixed size. */
LANE_FN lane rain_size_fourth(const wsm5_coefficients *co, lane content, lane_mask above_trace) {
    return co->rain.per_content * lane_select(above_trace, content, co->rain.trace_content);
}

/* log2 Sr^4 */
LANE_FN lane rain_log_size(const wsm5_coefficients *co, lane content, lane_mask above_trace) {
    return lane_log2(rain_size_fourth(co, content, above_trace));
}

/* log2 G, where G = clamp(exp(0.12 (T0 - T)), 1, 5e4) multiplies the intercept of snow. */
LANE_FN lane snow_log_intercept(const wsm5_coefficients *co, lane t) {
    return lane_clamp((0.12f * LOG2_E) * (co->t_melt - t), 0.0f, 15.6096405f);
}

/* log2 Ss^4, where Ss^4 = rho qs/(pi rho_s N0s G). */
LANE_FN lane snow_log_size(const wsm5_coefficients *co, lane content, lane_mask above_trace,
                           lane log_intercept) {
    const lane counted = lane_select(above_trace, content, co->snow.trace_content);
    return lane_log2(co->snow.per_content * counted) - lane_keep(above_trace, log_intercept);
}

/* `log_size` is log2 S^4, and b the exponent of the fall speed. */
LANE_FN spectrum spectrum_of(lane log_size, float b) {
    spectrum particles;
    particles.size = lane_exp2(0.25f * log_size);
    particles.size_b = lane_exp2((0.25f * b) * log_size);
    return particles;
}

/* Mass-weighted speeds. `factor` is F. */
LANE_FN lane rain_speed(spectrum rain, lane factor) {
    return (RAIN_A * RAIN_GAMMA_MASS / 6.0f) * factor * rain.size_b;
}

LANE_FN lane snow_speed(spectrum snow, lane factor) {
    return (SNOW_A * SNOW_GAMMA_MASS / 6.0f) * factor * snow.size_b;
}

/* still S^2 + moving W S^(2.5 + b/2) */
LANE_FN lane ventilated_surface(spectrum particles, lane ventilation, float still, float moving) {
    const lane wind = ventilation * lane_sqrt(particles.size * particles.size_b);
    return particles.size * particles.size * lane_fma(wind, moving, still);
}

/* Cr */
LANE_FN lane rain_surface(spectrum rain, lane ventilation) {
    const float scale = 2.0f * PI_F * RAIN_N0;
    return ventilated_surface(rain, ventilation, scale * 0.78f,
                              scale * 0.31f * RAIN_SQRT_A * RAIN_GAMMA_VENTILATION);
}

/* Cs/G */
LANE_FN lane snow_surface(spectrum snow, lane ventilation) {
    const float scale = 4.0f * SNOW_N0;
    return ventilated_surface(snow, ventilation, scale * 0.65f,
                              scale * 0.44f * SNOW_SQRT_A * SNOW_GAMMA_VENTILATION);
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

/* Vi = 1.49e4 min(D, 5e-4)^1.31, which is positive however little ice there is. */
LANE_FN lane ice_speed(lane log_capped_diameter) {
    return 1.49e4f * lane_exp2(1.31f * log_capped_diameter);
}

#endif
