#include "physics/microphysics/wsm/coefficients.h"

#include <string.h>

#include "base/constants.h"
#include "base/exact_math.h"
#include "physics/microphysics/call.h"
#include "physics/microphysics/common/air.h"

#define DROPLET_NUMBER 3e8f
#define AUTOCONVERSION_RADIUS 8e-6f
#define SNOW_INTERCEPT 2e6f
#define RAIN_A 841.9
#define SNOW_A 11.72
#define RAIN_B 0.8f
#define SNOW_B 0.41f

#define OF_MODEL(name, units, ...)                                                                 \
    [WSM_PARAMETER(model.name)] = {#name, units, __VA_ARGS__, 0, false}
#define KEY(member, name, units, usual, low, high, with_hail)                                      \
    [WSM_PARAMETER(member)] = {name, units, usual, low, high, with_hail, true}

/* The ranges hold the values that models of the Earth use. Within them ice saturates before water
 * does, and snow is porous, both of which the kernels rely on. */
const scheme_parameter WSM_PARAMETERS[] = {
    OF_MODEL(gas_ratio, "1", R_DRY / R_VAPOUR, 0.6f, 0.65f),
    OF_MODEL(r_vapour, "J kg-1 K-1", R_VAPOUR, 450.0f, 470.0f),
    OF_MODEL(cp_dry, "J kg-1 K-1", CP_DRY, 950.0f, 1050.0f),
    OF_MODEL(cp_vapour, "J kg-1 K-1", CP_VAPOUR, 1800.0f, 2000.0f),
    OF_MODEL(c_liquid, "J kg-1 K-1", C_LIQUID, 4100.0f, 4250.0f),
    OF_MODEL(c_ice, "J kg-1 K-1", C_ICE, 2050.0f, 2200.0f),
    OF_MODEL(t_melt, "K", T_MELT, 270.0f, 276.0f),
    OF_MODEL(e_triple, "Pa", E_TRIPLE, 590.0f, 630.0f),
    OF_MODEL(l_vaporisation, "J kg-1", L_VAPORISATION, 2.4e6f, 2.52e6f),
    OF_MODEL(l_sublimation, "J kg-1", L_SUBLIMATION, 2.82e6f, 2.9e6f),
    OF_MODEL(l_fusion, "J kg-1", L_FUSION, 3e5f, 4e5f),
    OF_MODEL(rho_reference, "kg m-3", RHO_REFERENCE, 1.0f, 1.5f),
    OF_MODEL(q_tiny, "kg kg-1", 1e-15f, 1e-20f, 1e-10f),
    KEY(model.rho_water, "rho_water", "kg m-3", RHO_WATER, 950.0f, 1050.0f, 0),
    KEY(model.rho_snow, "rho_snow", "kg m-3", 100.0f, 10.0f, 800.0f, 0),
    KEY(rain.intercept, "rain_intercept", "m-4", 8e6f, 1e4f, 1e9f, 0),
    KEY(rain.a, "rain_speed_a", "m(1-b) s-1", (float)RAIN_A, 50.0f, 5000.0f, 0),
    KEY(rain.b, "rain_speed_b", "1", RAIN_B, 0.4f, 1.0f, 0),
    KEY(snow.intercept, "snow_intercept", "m-4", SNOW_INTERCEPT, 1e4f, 1e9f, 0),
    KEY(snow.a, "snow_speed_a", "m(1-b) s-1", (float)SNOW_A, 1.0f, 100.0f, 0),
    KEY(snow.b, "snow_speed_b", "1", SNOW_B, 0.1f, 0.8f, 0),
    KEY(ice_a, "ice_speed_a", "m(1-b) s-1", 1.49e4f, 100.0f, 5e4f, 0),
    KEY(ice_b, "ice_speed_b", "1", 1.31f, 0.8f, 1.5f, 0),
    KEY(droplet_number, "droplet_number", "m-3", DROPLET_NUMBER, 1e7f, 5e9f, 0),
    KEY(autoconversion_radius, "autoconversion_radius", "m", AUTOCONVERSION_RADIUS, 2e-6f, 3e-5f,
        0),
    KEY(ice_threshold, "ice_threshold", "kg m-3", 8.125e-5f, 1e-6f, 1e-2f, 0),
    KEY(graupel.intercept, "graupel_intercept", "m-4", 4e6f, 100.0f, 1e9f, 4e4f),
    KEY(graupel.a, "graupel_speed_a", "m(1-b) s-1", 330.0f, 5.0f, 1000.0f, 285.0f),
    KEY(graupel.b, "graupel_speed_b", "1", RAIN_B, 0.3f, 1.0f, 0),
    KEY(rho_graupel, "rho_graupel", "kg m-3", 500.0f, 100.0f, 917.0f, 700.0f),
    KEY(snow_threshold, "snow_threshold", "kg kg-1", 6e-4f, 1e-6f, 1e-2f, 0),
    [WSM_PARAMETER(graupel_trace_size)] = {"graupel_trace_size", "m", 1.0f / 6e4f, 1e-5f, 1e-4f,
                                           1.0f / 2e4f, false},
};

/* What WRF takes for Gamma(3 + b), Gamma(4 + b) and Gamma(2.5 + b/2) at its own a and b, and the
 * two factors of the ventilated surface. Its gamma function is a truncated product, up to 0.1% low.
 */
typedef struct particle_shape {
    double a;
    float b, area, mass, ventilation;
    float surface, still, moving;
} particle_shape;

static const particle_shape SPHERES = {RAIN_A,     RAIN_B,      4.6907897f, 17.817297f,
                                       1.8265905f, 2.0f * PI_F, 0.78f,      0.31f};
static const particle_shape FLAKES = {SNOW_A,     SNOW_B, 3.0115650f, 10.265344f,
                                      1.5502995f, 4.0f,   0.65f,      0.44f};

/* Gamma(x) with the error that WRF has at a nearby `usual` x, where it takes `wrfs`. */
static float gamma_like_wrf(float x, float usual, float wrfs) {
    return wrfs * (float)(exact_gamma((double)x) / exact_gamma((double)usual));
}

static particle_law law_of(particle_parameters p, particle_shape shape, float density,
                           float trace_size, float h) {
    const float per_content = 1.0f / (PI_F * density * p.intercept),
                surface = shape.surface * p.intercept;
    const float root_a = (float)sqrt(shape.a * (double)(p.a / (float)shape.a));
    return (particle_law){
        .per_content = per_content,
        .trace_content = trace_size * trace_size * trace_size * trace_size / per_content,
        .b = p.b,
        .speed = p.a * gamma_like_wrf(4.0f + p.b, 4.0f + shape.b, shape.mass) / 6.0f,
        .still = surface * shape.still,
        .moving = surface * shape.moving * root_a *
                  gamma_like_wrf(2.5f + 0.5f * p.b, 2.5f + 0.5f * shape.b, shape.ventilation),
        .area = h * PI_F / 4.0f * p.intercept,
        .sweep = h * (PI_F / 4.0f * p.intercept * p.a *
                      gamma_like_wrf(3.0f + p.b, 3.0f + shape.b, shape.area)),
        .intercept = p.intercept,
        .density = density};
}

/* Hong, Dudhia and Chen (2004): cloud turns to rain once its droplets have reached a radius r. So
 * the threshold goes as rho_w Nc r^3/rho0, and the rate as rho0^(4/3)/(rho_w Nc)^(1/3). */
static void set_autoconversion(wsm_coefficients *co, const wsm_parameters *p) {
    const float usual_threshold = 5.026548e-4f, usual_rate = 6.773894f;
    const float air = co->rho_reference / RHO_REFERENCE,
                water = p->model.rho_water / RHO_WATER * (p->droplet_number / DROPLET_NUMBER),
                radius = p->autoconversion_radius / AUTOCONVERSION_RADIUS;
    const float faster = air * (float)exact_pow((double)(air / water), 1.0 / 3.0);
    co->cloud_threshold = usual_threshold * water / air * (radius * radius * radius);
    co->autoconversion = co->h * (usual_rate * faster);
}

static void set_particles(wsm_coefficients *co, const wsm_parameters *p) {
    const float h = co->h, rho_water = p->model.rho_water;
    co->rain = law_of(p->rain, SPHERES, rho_water, 1.0f / 8e4f, h);
    co->snow = law_of(p->snow, FLAKES, p->model.rho_snow, 1e-5f, h);
    co->most_log_intercept =
        (float)(exact_log((double)MOST_SNOW_INTERCEPT / (double)p->snow.intercept) * M_LOG2E);
    co->ice_surface = 4.0f * h;
    co->snow_melting = h * (PI_F * CONDUCTIVITY_PER_VISCOSITY / (2.0f * co->l_fusion));
    co->cloud_freezing = h / (rho_water * p->droplet_number);
    co->rain_freezing = h * 20.0f * PI_F * PI_F * p->rain.intercept * rho_water;
}

static void set_graupel(wsm_coefficients *co, const wsm_parameters *p) {
    co->graupel = law_of(p->graupel, SPHERES, p->rho_graupel, p->graupel_trace_size, co->h);
    co->snow_threshold = p->snow_threshold;
    co->graupel_melting = co->h * CONDUCTIVITY_PER_VISCOSITY / co->l_fusion;
    co->drop_sweep = co->h * PI_F / 24.0f * p->rain.a *
                     gamma_like_wrf(6.0f + p->rain.b, 6.0f + RAIN_B, 495.45978f);
    co->melted_per_kelvin = p->model.c_liquid / co->l_fusion;
}

static saturation_law saturation_of(const pileus_wsm5_constants *c) {
    const float t_triple = c->t_melt + 0.01f;
    return (saturation_law){
        .t_triple = t_triple,
        .e_triple = c->e_triple,
        .gas_ratio = c->gas_ratio,
        .bound_scale = c->e_triple * c->gas_ratio,
        .tiny = c->q_tiny,
        .water = saturation_curve_of(t_triple, c->r_vapour, c->c_liquid - c->cp_vapour,
                                     c->l_vaporisation),
        .ice =
            saturation_curve_of(t_triple, c->r_vapour, c->c_ice - c->cp_vapour, c->l_sublimation)};
}

void wsm_set_coefficients(const float *parameters, float h, float *coefficients) {
    wsm_parameters p;
    memcpy(&p, parameters, sizeof p);
    const pileus_wsm5_constants *c = &p.model;
    wsm_coefficients co = {.h = h,
                           .t_melt = c->t_melt,
                           .r_vapour = c->r_vapour,
                           .tiny = c->q_tiny,
                           .rho_reference = c->rho_reference,
                           .l_vaporisation = c->l_vaporisation,
                           .l_sublimation = c->l_sublimation,
                           .l_fusion = c->l_fusion,
                           .cp_dry = c->cp_dry,
                           .cp_per_vapour = c->cp_vapour - c->cp_dry,
                           .lv_per_kelvin = c->cp_vapour - c->c_liquid,
                           .saturation = saturation_of(c),
                           .conduction_factor = CONDUCTIVITY_PER_VISCOSITY * c->r_vapour,
                           .ice_a = p.ice_a,
                           .ice_b = p.ice_b,
                           .droplet_number = p.droplet_number,
                           .ice_threshold = p.ice_threshold};
    set_autoconversion(&co, &p);
    set_particles(&co, &p);
    if (p.rho_graupel > 0.0f)
        set_graupel(&co, &p);
    _Static_assert(sizeof co <= MOST_COEFFICIENTS * sizeof(float), "raise MOST_COEFFICIENTS");
    memcpy(coefficients, &co, sizeof co);
}
