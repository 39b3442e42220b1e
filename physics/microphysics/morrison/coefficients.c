#include "physics/microphysics/morrison/coefficients.h"

#include <stddef.h>
#include <string.h>

#include "base/common.h"
#include "base/exact_math.h"
#include "physics/microphysics/call.h"

typedef struct particle_parameters {
    float density, a, b;
} particle_parameters;

typedef struct morrison_parameters {
    particle_parameters rain, snow, graupel;
    float rho_ice, ice_a;
    float droplet_number, cloud_threshold, snow_size;
} morrison_parameters;

_Static_assert(sizeof(morrison_parameters) == MORRISON_PARAMETER_COUNT * sizeof(float),
               "a row each");

#define KEY(member, name, units, usual, low, high, with_hail)                                      \
    [offsetof(morrison_parameters, member) / sizeof(float)] = {name, units,     usual, low,        \
                                                               high, with_hail, true}

/* Graupel must be denser than snow, which riming makes it of. */
const scheme_parameter MORRISON_PARAMETERS[] = {
    KEY(rain.density, "rho_water", "kg m-3", 997.0f, 950.0f, 1050.0f, 0),
    KEY(rain.a, "rain_speed_a", "m(1-b) s-1", 841.99667f, 50.0f, 5000.0f, 0),
    KEY(rain.b, "rain_speed_b", "1", 0.8f, 0.4f, 1.0f, 0),
    KEY(snow.density, "rho_snow", "kg m-3", 100.0f, 10.0f, 250.0f, 0),
    KEY(snow.a, "snow_speed_a", "m(1-b) s-1", 11.72f, 1.0f, 100.0f, 0),
    KEY(snow.b, "snow_speed_b", "1", 0.41f, 0.1f, 0.8f, 0),
    KEY(graupel.density, "rho_graupel", "kg m-3", 400.0f, 300.0f, 917.0f, 900.0f),
    KEY(graupel.a, "graupel_speed_a", "m(1-b) s-1", 19.3f, 5.0f, 1000.0f, 114.5f),
    KEY(graupel.b, "graupel_speed_b", "1", 0.37f, 0.3f, 1.0f, 0.5f),
    KEY(rho_ice, "rho_ice", "kg m-3", 500.0f, 100.0f, 917.0f, 0),
    KEY(ice_a, "ice_speed_a", "m(1-b) s-1", 700.0f, 100.0f, 5000.0f, 0),
    KEY(droplet_number, "droplet_number", "m-3", 2.5e8f, 1e7f, 5e9f, 0),
    KEY(cloud_threshold, "cloud_threshold", "kg kg-1", 1e-6f, 1e-8f, 1e-2f, 0),
    KEY(snow_size, "ice_to_snow_size", "m", 125e-6f, 5e-5f, 1e-3f, 0),
};

/* What a caller cannot set. */
typedef struct particle_shape {
    float least_size, greatest_size, top_speed;
    float still, moving;
} particle_shape;

static float gamma_of(float x) {
    return (float)exact_gamma((double)x);
}

static float cube_of(float x) {
    return x * x * x;
}

static float log2_of(float x) {
    return (float)(exact_log((double)x) * M_LOG2E);
}

static float sphere_mass(float density, float diameter) {
    return PI_F / 6.0f * density * cube_of(diameter);
}

static particle_law make_law(particle_parameters p, particle_shape shape, float dt) {
    const float volume = 1.0f / (PI_F * p.density);
    return (particle_law){.density = p.density,
                          .least_per_mass = volume / cube_of(shape.greatest_size),
                          .most_per_mass = volume / cube_of(shape.least_size),
                          .log_volume = log2_of(volume),
                          .a = p.a,
                          .b = p.b,
                          .mass_speed = gamma_of(4.0f + p.b) / 6.0f,
                          .number_speed = gamma_of(1.0f + p.b),
                          .top_speed = shape.top_speed,
                          .sweep = dt * PI_F / 4.0f * gamma_of(3.0f + p.b),
                          .still = 2.0f * PI_F * shape.still,
                          .moving = 2.0f * PI_F * shape.moving * gamma_of(2.5f + 0.5f * p.b)};
}

static void set_laws(morrison_coefficients *co, const morrison_parameters *p) {
    const particle_parameters particles[] = {
        p->rain, {p->rho_ice, p->ice_a, 1.0f}, p->snow, p->graupel};
    const particle_shape shapes[] = {{20e-6f, 2800e-6f, 9.1f, 0.78f, 0.308f},
                                     {1e-6f, 2.0f * p->snow_size + 100e-6f, 1.2f, 1.0f, 0.0f},
                                     {10e-6f, 2000e-6f, 1.2f, 0.86f, 0.28f},
                                     {20e-6f, 2000e-6f, 20.0f, 0.86f, 0.28f}};
    for (int s = 0; s < COUNT_OF(shapes); s++)
        co->law[s] = make_law(particles[s], shapes[s], co->dt);
}

static void set_cloud(morrison_coefficients *co, const morrison_parameters *p) {
    co->droplet_number = p->droplet_number;
    co->cloud_threshold = p->cloud_threshold;
    co->shape = droplet_shape(p->droplet_number);
    const float volume = 1.0f / droplet_mass_factor(p->rain.density, co->shape);
    co->least_droplets = volume / cube_of(GREATEST_DROPLET / (co->shape + 1.0f));
    co->most_droplets = volume / cube_of(LEAST_DROPLET / (co->shape + 1.0f));
    co->droplet_log_volume = log2_of(volume);
}

/* From 175 K up, the cheap bound on these curves is under 0.999 of the scheme's own saturation. */
static saturation_law saturation_bound_law(void) {
    const float t_triple = T_MELT;
    return (saturation_law){
        .t_triple = t_triple,
        .bound_scale = E_TRIPLE * R_DRY / R_VAPOUR,
        .t_unbounded = 175.0f,
        .water = saturation_curve_of(t_triple, R_VAPOUR, C_LIQUID - CP_VAPOUR, L_VAPORISATION),
        .ice = saturation_curve_of(t_triple, R_VAPOUR, C_ICE - CP_VAPOUR, L_SUBLIMATION)};
}

void morrison_set_coefficients(const float *parameters, float dt, float *coefficients) {
    morrison_parameters p;
    memcpy(&p, parameters, sizeof p);
    const float rime_density = p.graupel.density - p.snow.density,
                density_ratio = p.rain.density / p.snow.density;
    morrison_coefficients co = {.dt = dt,
                                .bound = saturation_bound_law(),
                                .snow_size = p.snow_size,
                                .per_new_drop = 1.0f / sphere_mass(p.rain.density, 50e-6f),
                                .per_new_flake = 1.0f / sphere_mass(p.rho_ice, p.snow_size),
                                .nucleus_mass = sphere_mass(p.rho_ice, 20e-6f),
                                .splinter_mass = sphere_mass(p.rho_ice, 10e-6f),
                                .aggregation = 110.8f / 720.0f / gamma_of(3.0f + p.snow.b),
                                .drop_mass = sphere_mass(p.rain.density, 1.0f) * (3.0f + p.rain.b) *
                                             (4.0f + p.rain.b) * (5.0f + p.rain.b),
                                .riming = 1.47f * PI_F * RHO_STANDARD *
                                          gamma_of(2.0f + 2.0f * p.snow.b) * dt * dt / rime_density,
                                .rimed_number = p.snow.density / (1.6e-10f * rime_density),
                                .density_ratio_squared = density_ratio * density_ratio};
    set_laws(&co, &p);
    set_cloud(&co, &p);
    _Static_assert(sizeof co <= MOST_COEFFICIENTS * sizeof(float), "raise MOST_COEFFICIENTS");
    memcpy(coefficients, &co, sizeof co);
}
