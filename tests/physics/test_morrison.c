/* What WRF's results cannot check in Morrison's scheme: its rates with other parameters, against
 * the equations of docs/morrison.md in double precision, and its bound on saturation. */
#include <math.h>
#include <string.h>

#include "physics/microphysics/common/host.h"
#include "physics/microphysics/morrison/coefficients.h"
#include "physics/microphysics/morrison/saturation.h"
#include "tests/support/suite.h"

/* A step this short keeps every rate clear of its limits. */
static const double DT = 1e-3, T = 258.0, P = 5.5e4, RHO = 5.5e4 / (287.0 * 258.0),
                    TOLERANCE = 2e-4;
static const double Q[] = {2.0e-3, 1e-3, 5e-4, 1e-4, 8e-4, 1e-3},
                    N[] = {0.0, 0.0, 2e3, 1e5, 2e4, 1e3};

/* By species. None is WRF's. */
static const double DENSITY[] = {0, 0, 1020, 800, 60, 600}, A[] = {0, 0, 500, 900, 4.84, 100},
                    B[] = {0, 0, 0.7, 1, 0.25, 0.55};
static const double DROPLETS = 1e8, D0 = 200e-6;

static float values[MOST_MP_ARRAYS][2];
static microphysics_call call;

static void set(microphysics_settings *settings, const char *name, double value) {
    REQUIRE(parameter_named(call.scheme, name) >= 0);
    settings->parameter[parameter_named(call.scheme, name)] = (float)value;
}

/* Two like layers. */
static void take_a_step(void) {
    call = (microphysics_call){.scheme = scheme_named("morrison"),
                               .grid = pileus_grid_netcdf(1, 1, 2, 0)};
    double state[MOST_MP_ARRAYS] = {[MP_DENSITY] = RHO,
                                    [MP_PRESSURE] = P,
                                    [MP_EXNER] = 1.0,
                                    [MP_THICKNESS] = 100.0,
                                    [MP_THETA] = T};
    for (int s = VAPOUR; s <= GRAUPEL; s++) {
        state[MP_QV + s] = Q[s];
        if (s >= RAIN)
            state[NUMBER_ARRAY(s)] = N[s];
    }
    for (int a = 0; a < array_count(call.scheme); a++) {
        values[a][0] = values[a][1] = (float)state[a];
        call.array[a] = values[a];
    }
    microphysics_settings settings = {.dt = (float)DT};
    const char *const names[][3] = {{"rho_water", "rain_speed_a", "rain_speed_b"},
                                    {"rho_ice", "ice_speed_a"},
                                    {"rho_snow", "snow_speed_a", "snow_speed_b"},
                                    {"rho_graupel", "graupel_speed_a", "graupel_speed_b"}};
    for (int s = RAIN; s <= GRAUPEL; s++) {
        set(&settings, names[s - RAIN][0], DENSITY[s]);
        set(&settings, names[s - RAIN][1], A[s]);
        if (s != ICE)
            set(&settings, names[s - RAIN][2], B[s]);
    }
    set(&settings, "droplet_number", DROPLETS);
    set(&settings, "ice_to_snow_size", D0);
    MUST(microphysics_prepare(&call, &settings, &test_error));
    MUST(microphysics_host_run(&(microphysics_host){PILEUS_ISA_PORTABLE, 1, 128}, &call,
                               &test_error));
}

static double rate(int array) {
    return values[array][0] / DT;
}

static double size(int s) {
    return cbrt(Q[s] / (M_PI * DENSITY[s] * N[s]));
}

static double factor(int s) {
    return pow(85000.0 / (287.15 * 273.15) / RHO, s == ICE ? 0.35 : 0.54);
}

static double sweep(int s) {
    return M_PI / 4.0 * tgamma(3.0 + B[s]) * A[s] * factor(s) * RHO * N[s] *
           pow(size(s), 2.0 + B[s]);
}

static double viscosity(void) {
    return 1.496e-6 * pow(T, 1.5) / (T + 120.0);
}

static void cloud_goes_by_its_number(void) {
    const double nc = DROPLETS / RHO, u = 273.15 - T;
    const double mu = pow(5.714e-10 * nc * P / (287.15 * T) + 0.2714, -2.0) - 1.0;
    const double sc =
        cbrt(Q[CLOUD] / (M_PI / 6.0 * DENSITY[RAIN] * (mu + 1) * (mu + 2) * (mu + 3) * nc));
    const double b = 100.0 * (exp(0.66 * u) - 1.0);
    const double j =
        2e3 * M_PI * exp(0.262 * u - 2.8) * 9.2e-17 * T * (1.0 + 255.9028 * T / P) / viscosity();
    const double aut = 1350.0 * pow(Q[CLOUD], 2.47) * pow(DROPLETS / 1e6, -1.79);
    CHECK_NEAR(rate(RATE_AUT), aut, TOLERANCE);
    CHECK_NEAR(rate(NRATE_AUT), aut / (4.0 / 3.0 * M_PI * DENSITY[RAIN] * pow(25e-6, 3.0)),
               TOLERANCE);
    CHECK_NEAR(rate(RATE_CFRZ),
               Q[CLOUD] * (mu + 4) * sc * (j + M_PI / 6.0 * b * (mu + 5) * (mu + 6) * sc * sc),
               TOLERANCE);
    CHECK_NEAR(rate(NRATE_CFRZ), j * nc * (mu + 1) * sc + b * Q[CLOUD] / DENSITY[RAIN], TOLERANCE);
}

static void collection_goes_by_the_speeds_and_densities(void) {
    const double rime = DENSITY[GRAUPEL] - DENSITY[SNOW], bs = B[SNOW], br = B[RAIN];
    const double gcw = 1.47 * M_PI * 85000.0 / (287.15 * 273.15) * tgamma(2.0 + 2.0 * bs) * DT *
                       N[SNOW] * pow(size(SNOW), 1.0 + 2.0 * bs) *
                       pow(A[SNOW] * factor(SNOW) * Q[CLOUD], 2.0) / (RHO * rime);
    CHECK_NEAR(rate(RATE_GCW), gcw, TOLERANCE);
    CHECK_NEAR(rate(NRATE_GCW), gcw * RHO * DENSITY[SNOW] / (1.6e-10 * rime), TOLERANCE);
    CHECK_NEAR(rate(RATE_SACW), 0.7 * sweep(SNOW) * Q[CLOUD] - gcw, TOLERANCE);
    CHECK_NEAR(rate(RATE_GACW), 0.7 * sweep(GRAUPEL) * Q[CLOUD], TOLERANCE);
    CHECK_NEAR(rate(RATE_IACR_G),
               sweep(RAIN) * N[ICE] * M_PI / 6.0 * DENSITY[RAIN] * (3 + br) * (4 + br) * (5 + br) *
                   pow(size(RAIN), 3.0),
               TOLERANCE);
    CHECK_NEAR(rate(NRATE_SAGG),
               110.8 * M_PI / 2880.0 * A[SNOW] * factor(SNOW) * RHO * N[SNOW] * N[SNOW] *
                   pow(size(SNOW), 2.0 + bs),
               TOLERANCE);
    CHECK_NEAR(rate(RATE_GCR) / rate(RATE_SACR),
               pow(DENSITY[RAIN] / DENSITY[SNOW], 2.0) * pow(size(RAIN) / size(SNOW), 6.0),
               TOLERANCE);
}

static void ice_becomes_snow_at_its_size(void) {
    const double ratio = D0 / size(ICE), large = (1.0 + ratio) * exp(-ratio);
    const double drive = rate(RATE_IDEP) / ((1.0 - large) * 2.0 * M_PI * N[ICE] * size(ICE));
    const double saut = 2.0 * M_PI / 3.0 * D0 * D0 * drive * N[ICE] / size(ICE) * exp(-ratio);
    CHECK_NEAR(rate(RATE_SAUT), saut, TOLERANCE);
    CHECK_NEAR(rate(NRATE_SAUT), saut / (M_PI / 6.0 * DENSITY[ICE] * pow(D0, 3.0)), TOLERANCE);
}

/* Otherwise the host would skip cells that a GPU steps. */
static void the_bound_is_under_saturation_at_any_temperature(void) {
    morrison_coefficients co;
    memcpy(&co, call.coefficients, sizeof co);
    int missed = 0;
    for (int i = 0; i < 400000; i++) {
        const float t = 50.0f + 1e-3f * (float)i, p = 1e9f, water = pressure_over_water(t, p);
        const float sw = mixing_ratio_at(water, p),
                    si = mixing_ratio_at(pressure_over_ice(t, water), p);
        missed += !may_be_saturated_over_water(&co.bound, t, p, 0.998f * sw) ||
                  !may_be_saturated_at_all(&co.bound, t, p, 0.998f * si);
    }
    CHECK(missed == 0, "at %d temperatures", missed);
}

int main(int argc, char **argv) {
    take_a_step();
    const test_case tests[] = {
        TEST(cloud_goes_by_its_number), TEST(collection_goes_by_the_speeds_and_densities),
        TEST(ice_becomes_snow_at_its_size), TEST(the_bound_is_under_saturation_at_any_temperature)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
