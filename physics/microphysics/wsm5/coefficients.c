#include "physics/microphysics/wsm5/coefficients.h"

#include "base/exact_math.h"
#include "base/lane_math.h"

#include "physics/microphysics/wsm5/constants.h"

static size_law size_law_of(float particle_density, float intercept, float trace_size) {
    const float per_content = 1.0f / (PI_F * particle_density * intercept);
    return (size_law){per_content, trace_size * trace_size * trace_size * trace_size / per_content};
}

/* Hong, Dudhia and Chen (2004): the threshold of autoconversion goes as rho_w/rho0, and its rate as
 * rho0^(4/3)/rho_w^(1/3). */
static void set_rates(wsm5_coefficients *co) {
    const float h = co->h;
    const float air = co->rho_reference / RHO_REFERENCE, water = co->rho_water / RHO_WATER;
    const float faster = air * (float)exact_pow((double)(air / water), 1.0 / 3.0);
    co->cloud_threshold = CLOUD_THRESHOLD * water / air;
    co->autoconversion = h * (AUTOCONVERSION_RATE * faster);
    co->rain_sweep = h * (PI_F / 4.0f * RAIN_N0 * RAIN_A * RAIN_GAMMA_AREA);
    co->snow_sweep = h * (PI_F / 4.0f * SNOW_N0 * SNOW_A * SNOW_GAMMA_AREA);
    co->snow_area = h * PI_F / 4.0f * SNOW_N0;
    co->ice_surface = 4.0f * h;
    co->melting = h * (PI_F * CONDUCTIVITY_PER_VISCOSITY / (2.0f * co->l_fusion));
    co->cloud_freezing = h / (co->rho_water * CLOUD_DROPLETS);
    co->rain_freezing = h * 20.0f * PI_F * PI_F * RAIN_N0 * co->rho_water;
}

wsm5_coefficients wsm5_coefficients_make(pileus_wsm5_constants c, float h) {
    const float t_triple = c.t_melt + 0.01f;
    wsm5_coefficients co = {
        .h = h,
        .t_melt = c.t_melt,
        .r_vapour = c.r_vapour,
        .tiny = c.q_tiny,
        .rho_reference = c.rho_reference,
        .l_vaporisation = c.l_vaporisation,
        .l_sublimation = c.l_sublimation,
        .l_fusion = c.l_fusion,
        .cp_dry = c.cp_dry,
        .cp_per_vapour = c.cp_vapour - c.cp_dry,
        .lv_per_kelvin = c.cp_vapour - c.c_liquid,
        .saturation = {.t_triple = t_triple,
                       .e_triple = c.e_triple,
                       .gas_ratio = c.gas_ratio,
                       .bound_scale = c.e_triple * c.gas_ratio,
                       .tiny = c.q_tiny,
                       .water = saturation_curve_of(t_triple, c.r_vapour, c.c_liquid - c.cp_vapour,
                                                    c.l_vaporisation),
                       .ice = saturation_curve_of(t_triple, c.r_vapour, c.c_ice - c.cp_vapour,
                                                  c.l_sublimation)},
        .conduction_factor = CONDUCTIVITY_PER_VISCOSITY * c.r_vapour,
        .rain = size_law_of(c.rho_water, RAIN_N0, 1.0f / 8e4f),
        .snow = size_law_of(c.rho_snow, SNOW_N0, 1e-5f),
        .rho_water = c.rho_water,
        .rho_snow = c.rho_snow,
    };
    set_rates(&co);
    return co;
}
