/* Each process alone, against the equations of docs/wsm5.md written out plainly in double
 * precision, with none of the product's constants or rearrangements. */
#include <complex.h>

#include "physics/microphysics/wsm5/kernel.h"
#include "tests/support/atmosphere.h"

/* A step this short keeps every rate clear of its limits. */
static const double H = 0.5, TOLERANCE = 1e-4;

/* What the equations use, and what the product makes of it. */
static pileus_wsm5_constants given;
static wsm_parameters own;
static wsm_coefficients co;

/* Gamma(x + b), with the error that WRF's value has at its own b. */
static double rain_gamma(double x, double per_b, double wrfs) {
    return wrfs * tgamma(x + per_b * own.rain.b) / tgamma(x + per_b * 0.8);
}

static double snow_gamma(double x, double per_b, double wrfs) {
    return wrfs * tgamma(x + per_b * own.snow.b) / tgamma(x + per_b * 0.41);
}

typedef struct plain {
    double t, p, rho, qv, qc, qr, qi, qs;
    double u, f, g, lv, cp, sw, si, k, w, aw, ai, sr, ss, cr, cs, ni, d, b, vr, vs, vi;
} plain;

static double plain_saturation(double c, double latent, double t, double p) {
    const double a = (c - given.cp_vapour) / given.r_vapour, triple = given.t_melt + 0.01,
                 b = a + latent / (given.r_vapour * triple);
    const double e =
        fmin(given.e_triple * exp(a * log(triple / t) + b * (1.0 - triple / t)), 0.99 * p);
    return given.gas_ratio * e / (p - e);
}

static plain plain_state(double t, double p, double humidity) {
    plain s = {.t = t,
               .p = p,
               .rho = p / (287.0 * t),
               .qc = 1.2e-3,
               .qr = 2e-3,
               .qi = 2e-4,
               .qs = 1.5e-3,
               .u = (double)given.t_melt - t};
    s.sw = plain_saturation(given.c_liquid, given.l_vaporisation, t, p);
    s.si =
        t < given.t_melt + 0.01 ? plain_saturation(given.c_ice, given.l_sublimation, t, p) : s.sw;
    s.qv = humidity * s.sw;
    s.f = sqrt(given.rho_reference / s.rho);
    s.g = fmin(fmax(exp(0.12 * s.u), 1.0), 1e11 / own.snow.intercept);
    s.lv = given.l_vaporisation + (given.c_liquid - given.cp_vapour) * s.u;
    s.cp = given.cp_dry * (1.0 - s.qv) + given.cp_vapour * s.qv;
    const double mu = 1.496e-6 * pow(t, 1.5) / (t + 120.0), nu = mu / s.rho,
                 psi = 8.794e-5 * pow(t, 1.81) / p;
    s.k = 1414.0 * mu;
    s.w = cbrt(nu / psi) / sqrt(nu) * sqrt(s.f);
    s.aw = s.rho * s.lv * s.lv / (s.k * given.r_vapour * t * t) + 1.0 / (s.sw * psi);
    s.ai = s.rho * given.l_sublimation * given.l_sublimation / (s.k * given.r_vapour * t * t) +
           1.0 / (s.si * psi);
    s.sr = pow(s.rho * s.qr / (M_PI * given.rho_water * own.rain.intercept), 0.25);
    s.ss = pow(s.rho * s.qs / (M_PI * given.rho_snow * own.snow.intercept * s.g), 0.25);
    s.cr = 2.0 * M_PI * own.rain.intercept *
           (0.78 * s.sr * s.sr + 0.31 * sqrt((double)own.rain.a) * rain_gamma(2.5, 0.5, 1.8265905) *
                                     s.w * pow(s.sr, 2.5 + own.rain.b / 2.0));
    s.cs = 4.0 * own.snow.intercept * s.g *
           (0.65 * s.ss * s.ss + 0.44 * sqrt((double)own.snow.a) * snow_gamma(2.5, 0.5, 1.5502995) *
                                     s.w * pow(s.ss, 2.5 + own.snow.b / 2.0));
    s.ni = fmin(fmax(5.38e7 * pow(s.rho * s.qi, 0.75), 1e3), 1e6);
    s.d = 11.9 * sqrt(s.rho * s.qi / s.ni);
    s.vr = own.rain.a * rain_gamma(4.0, 1.0, 17.817297) / 6.0 * pow(s.sr, own.rain.b) * s.f;
    s.vs = own.snow.a * snow_gamma(4.0, 1.0, 10.265344) / 6.0 * pow(s.ss, own.snow.b) * s.f;
    s.vi = own.ice_a * pow(fmin(s.d, 5e-4), own.ice_b);
    s.b = 100.0 * (exp(0.66 * fmin(s.u, 50.0)) - 1.0);
    return s;
}

/* With every amount found, and none applied. */
static mp_cell cell_of(plain s) {
    mp_cell c = {.t = (float)s.t,
                 .p = (float)s.p,
                 .rho = (float)s.rho,
                 .qv = (float)s.qv,
                 .qc = (float)s.qc,
                 .qr = (float)s.qr,
                 .qi = (float)s.qi,
                 .qs = (float)s.qs,
                 .qr_unmelted = (float)s.qr,
                 .lv = (float)s.lv,
                 .inverse_cp = (float)(1.0 / s.cp)};
    const cell_list cells = {1, {&c}};
    c.supercooling = (float)s.u;
    find_saturation(&co, &cells);
    find_amounts(&co, &cells);
    return c;
}

static void saturation_and_fall_speeds(void) {
    for (int i = 0; i < 5; i++) {
        const plain s = plain_state(215.0 + 20.0 * i, 2e4 + 2e4 * i, 0.9);
        const mp_cell c = cell_of(s);
        CHECK_NEAR(c.sw, s.sw, 1e-5);
        CHECK_NEAR(c.si, s.si, 1e-5);
        CHECK_NEAR(mean_speed(&co.rain, c.rain, c.factor), s.vr, TOLERANCE);
        CHECK_NEAR(mean_speed(&co.snow, c.snow, c.factor), s.vs, TOLERANCE);
        CHECK_NEAR(ice_speed(&co, ice_log_capped_diameter(ice_crystals_of(c.rho * c.qi))), s.vi,
                   TOLERANCE);
    }
    CHECK_NEAR(saturation_mixing_ratio(&co.saturation,
                                       log_saturation_over_water(&co.saturation, 280.0f), 300.0f),
               99.0 * given.gas_ratio, TOLERANCE);
}

static void warm_rates(void) {
    CHECK_NEAR(co.cloud_threshold,
               4.0 / 3.0 * M_PI * given.rho_water * pow(own.autoconversion_radius, 3.0) *
                   own.droplet_number / given.rho_reference,
               TOLERANCE);
    for (int i = 0; i < 4; i++) {
        const plain s = plain_state(260.0 + 12.0 * i, 5e4 + 1.5e4 * i, i == 1 ? 1.05 : 0.7);
        const wsm_amounts a = cell_of(s).amount;
        CHECK_NEAR(a.aut,
                   H * 0.104 * 9.8 * 0.55 * pow(given.rho_reference, 4.0 / 3.0) /
                       (1.718e-5 * cbrt((double)own.droplet_number * given.rho_water)) *
                       pow(s.qc, 7.0 / 3.0),
                   TOLERANCE);
        CHECK_NEAR(a.racw,
                   H * M_PI / 4.0 * own.rain.intercept * own.rain.a *
                       rain_gamma(3.0, 1.0, 4.6907897) * pow(s.sr, 3.0 + own.rain.b) * s.qc * s.f,
                   TOLERANCE);
        CHECK_NEAR(a.sacw,
                   H * M_PI / 4.0 * own.snow.intercept * s.g * own.snow.a *
                       snow_gamma(3.0, 1.0, 3.0115650) * pow(s.ss, 3.0 + own.snow.b) * s.qc * s.f,
                   TOLERANCE);
        CHECK_NEAR(a.revp, H * (s.qv / s.sw - 1.0) * s.cr / s.aw, TOLERANCE);
    }
}

static void cold_rates(void) {
    for (int i = 0; i < 4; i++) {
        plain s = plain_state(232.0 + 11.0 * i, 3e4 + 1.2e4 * i, i % 2 ? 0.98 : 0.4);
        const wsm_amounts a = cell_of(s).amount;
        const double d = fmin(s.d, 5e-4), closing = fabs(s.vs - s.vi);
        CHECK_NEAR(a.saci,
                   H * M_PI / 4.0 * s.qi * exp(-0.07 * s.u) * own.snow.intercept * s.g * closing *
                       (2.0 * pow(s.ss, 3.0) + 2.0 * d * s.ss * s.ss + d * d * s.ss),
                   3.0 * TOLERANCE);
        CHECK_NEAR(a.idep, H * 4.0 * s.d * s.ni * (s.qv / s.si - 1.0) / s.ai, TOLERANCE);
        CHECK_NEAR(a.sdep, H * (s.qv / s.si - 1.0) * s.cs / s.ai, TOLERANCE);
        CHECK_NEAR(a.saut, s.qi - own.ice_threshold / s.rho, TOLERANCE);
        s.qi = 1e-7;
        CHECK_NEAR(cell_of(s).amount.igen,
                   i % 2 ? 4.92e-11 * pow(1e3 * exp(0.1 * s.u), 1.33) / s.rho - s.qi : 0.0,
                   TOLERANCE);
    }
    const wsm_amounts warm = cell_of(plain_state(280.0, 8e4, 1.1)).amount;
    CHECK(warm.saci == 0 && warm.idep == 0 && warm.sdep == 0 && warm.igen == 0 && warm.saut == 0,
          "cold processes act in warm air");
}

static void melting(void) {
    plain s = plain_state(278.0, 7e4, 0.9);
    s.qr = 0.0;
    mp_cell c = cell_of(s);
    describe_warm_snow(&co, &(cell_list){1, {&c}});
    melt_snow(&co, &c);
    const double melted = M_PI / 2.0 * s.k * -s.u * s.cs * H / (s.rho * given.l_fusion);
    CHECK_NEAR(c.qr, melted, TOLERANCE);
    CHECK_NEAR(c.qs, s.qs - melted, 1e-6);
    melt_ice(&co, &c);
    CHECK_NEAR(c.qc, s.qc + s.qi, 1e-6);
    CHECK_NEAR(s.t - c.t, (melted + s.qi) * given.l_fusion / s.cp, 1e-3);
}

static void freezing(void) {
    plain s = plain_state(259.0, 5e4, 0.9);
    mp_cell c = cell_of(s);
    c.qi = c.qs = 0.0f;
    freeze_liquid(&co, &c);
    CHECK_NEAR(c.qi, s.b * s.rho * s.qc * s.qc * H / (given.rho_water * own.droplet_number),
               TOLERANCE);
    CHECK_NEAR(c.qs,
               20.0 * M_PI * M_PI * s.b * own.rain.intercept * given.rho_water / s.rho *
                   pow(s.sr, 7.0) * H,
               TOLERANCE);
    s = plain_state(230.0, 3e4, 0.9);
    c = cell_of(s);
    freeze_liquid(&co, &c);
    CHECK(c.qc == 0.0f && c.qr == 0.0f, "liquid survives at -43 C");
    CHECK_NEAR(c.t - s.t, (s.qc + s.qr) * (given.l_sublimation - s.lv) / s.cp, TOLERANCE);
}

static void condensation(void) {
    const double humidities[] = {1.08, 0.95, 0.3};
    for (int i = 0; i < COUNT_OF(humidities); i++) {
        const plain s = plain_state(288.0, 9e4, humidities[i]);
        mp_cell c = cell_of(s);
        condense(&co, &c, c.sw);
        const double amount =
            fmax((s.qv - s.sw) / (1.0 + s.lv * s.lv * s.sw / (given.r_vapour * s.cp * s.t * s.t)),
                 -s.qc);
        CHECK_NEAR(c.qc - s.qc, amount, TOLERANCE);
        CHECK_NEAR(c.t - s.t, amount * s.lv / s.cp, 2.0 * TOLERANCE);
    }
}

/* The cloud can afford a quarter of its losses, and the ice half of its own. */
static void limits_scale_whole_rows_in_order(void) {
    mp_cell c = {
        .t = 250.0f,
        .qv = 1e-3f,
        .qc = 1e-3f,
        .qi = 1e-4f,
        .lv = 2.5e6f,
        .inverse_cp = 1e-3f,
        .amount = {.aut = 1e-3f, .racw = 1e-3f, .sacw = 2e-3f, .saci = 3e-4f, .idep = 1e-4f}};
    limit_amounts(&co, &c);
    apply_amounts(&co, &c, false);
    CHECK_NEAR(c.qr, 5e-4, 1e-6);
    CHECK_NEAR(c.qs, 5e-4 + 1.5e-4, 1e-6);
    CHECK_NEAR(c.qv, 1e-3 - 5e-5, 1e-6);
    CHECK_NEAR(c.t - 250.0,
               (given.l_sublimation * 5e-5 + (given.l_sublimation - 2.5e6) * 5e-4) * 1e-3,
               TOLERANCE);
    CHECK(c.qc < 1e-9f && c.qi < 1e-10f, "%g and %g are left", c.qc, c.qi);
}

static double complex plain_mixture(double complex m, double complex i, double x) {
    const double complex beta = 2.0 * m / (i - m) * (i / (i - m) * clog(i / m) - 1.0);
    return ((1.0 - x) * m + x * beta * i) / (1.0 - x + x * beta);
}

static double plain_wet_echo(double f, double size, double intercept) {
    const double complex ew = 79.77199 - 25.08965 * I, ei = 3.1884 - 0.00048157 * I;
    const double r = given.rho_snow, o = 0.9 + 0.1 * f,
                 v = f <= (900.0 - r) / (900.0 * o - 0.1 * r)
                         ? 1.0 - o * f
                         : r * ((1.0 - f) / 900.0 + f / 1000.0);
    const double ice = r * (1.0 - f) / (900.0 * v), water = r * f / (1000.0 * v);
    const double complex e =
        plain_mixture(plain_mixture(ew, ei, ice / (ice + water)), 1.0, 1.0 - ice - water);
    double sum = 0.0;
    for (int b = 1; b <= 50; b++) {
        const double low = 1e-4 * pow(200.0, (b - 1) / 50.0), high = 1e-4 * pow(200.0, b / 50.0),
                     d = sqrt(low * high);
        sum += intercept * exp(-d / size) * pow(d, 6.0) * (high - low) *
               (b == 1  ? 1.0
                : b % 2 ? 2.0
                        : 4.0) /
               3.0;
    }
    return 1e18 * v * v * pow(cabs((e - 1.0) / (e + 2.0)) / cabs((ew - 1.0) / (ew + 2.0)), 2.0) *
           sum;
}

static float snow_echo(float content, float t, float unmelted) {
    return frozen_echo(radar_target_at(&co, SNOW, t, content), size_bins_of(false), content,
                       unmelted);
}

static void diagnostics(void) {
    const plain s = plain_state(255.0, 5e4, 0.9);
    const float snow = (float)(s.rho * s.qs), rain = (float)(s.rho * s.qr);
    CHECK_NEAR(cloud_radius(&co, (float)(s.rho * s.qc)),
               1.5 * cbrt(6.0 * s.rho * s.qc / (M_PI * given.rho_water * own.droplet_number)),
               TOLERANCE);
    CHECK_NEAR(ice_radius((float)(s.rho * s.qi)), 0.75 * 0.163 * s.d, TOLERANCE);
    CHECK_NEAR(snow_radius(&co, snow, 255.0f), 0.5 * s.ss, TOLERANCE);
    CHECK_NEAR(rain_echo(radar_target_at(&co, RAIN, 255.0f, rain), rain),
               1e18 * 720.0 * own.rain.intercept * pow(s.sr, 7.0), TOLERANCE);
    const double dry_intercept = own.snow.intercept * exp(0.12 * (273.15 - 255.0));
    CHECK_NEAR(snow_echo(snow, 255.0f, 0.0f),
               1e18 * 0.176 / 0.93 * pow(given.rho_snow / 900.0, 2.0) * 720.0 * dry_intercept *
                   pow(snow / (M_PI * given.rho_snow * dry_intercept), 1.75),
               TOLERANCE);
    const double intercept = own.snow.intercept * exp(0.12 * 0.001),
                 melted[] = {0.02, 0.4, 0.85, 0.95};
    for (int i = 0; i < COUNT_OF(melted); i++)
        CHECK_NEAR(snow_echo(snow, 276.0f, (float)(snow / (1.0 - melted[i]))),
                   plain_wet_echo(melted[i], pow(snow / (M_PI * given.rho_snow * intercept), 0.25),
                                  intercept),
                   TOLERANCE);
}

static const wsm_parameters WRF_PARAMETERS = {.rain = {8e6f, 841.9f, 0.8f},
                                              .snow = {2e6f, 11.72f, 0.41f},
                                              1.49e4f,
                                              1.31f,
                                              3e8f,
                                              8e-6f,
                                              8.125e-5f};
static const wsm_parameters OTHER_PARAMETERS = {
    .rain = {1e6f, 400.0f, 0.7f}, .snow = {1e7f, 4.84f, 0.25f}, 700.0f, 1.0f, 1e8f, 1e-5f, 5e-5f};

static void use_constants(pileus_wsm5_constants constants, wsm_parameters parameters) {
    own = parameters;
    own.model = given = constants;
    float values[WSM_PARAMETER_COUNT], coefficients[MOST_COEFFICIENTS];
    memcpy(values, &own, sizeof own);
    wsm_set_coefficients(values, (float)H, coefficients);
    memcpy(&co, coefficients, sizeof co);
}

static void all_of_them_with_other_constants(void) {
    use_constants(OTHER_CONSTANTS, OTHER_PARAMETERS);
    saturation_and_fall_speeds();
    warm_rates();
    cold_rates();
    melting();
    freezing();
    condensation();
    diagnostics();
    use_constants(WRF_CONSTANTS, WRF_PARAMETERS);
}

static void zeros_stand_for_the_constants_of_wrf(void) {
    microphysics_call call = {.scheme = &wsm5_scheme, .grid = layout_number(0, 1, 1, 2)};
    microphysics_settings settings = {.dt = (float)H};
    MUST(microphysics_prepare(&call, &settings, &test_error));
    float expected[sizeof co / sizeof(float)], found[COUNT_OF(expected)];
    memcpy(expected, &co, sizeof co);
    memcpy(found, call.coefficients, sizeof co);
    for (int i = 0; i < COUNT_OF(expected); i++)
        CHECK(found[i] == expected[i], "coefficient %d is %a, not %a", i, found[i], expected[i]);
    settings.parameter[offsetof(pileus_wsm5_constants, rho_snow) / sizeof(float)] = NAN;
    CHECK(microphysics_prepare(&call, &settings, &test_error) == PILEUS_ERROR_INPUT,
          "NaN is taken");
    CHECK_HAS(test_error.message, "rho_snow");
}

int main(int argc, char **argv) {
    use_constants(WRF_CONSTANTS, WRF_PARAMETERS);
    const test_case tests[] = {TEST(saturation_and_fall_speeds),
                               TEST(warm_rates),
                               TEST(cold_rates),
                               TEST(melting),
                               TEST(freezing),
                               TEST(condensation),
                               TEST(limits_scale_whole_rows_in_order),
                               TEST(diagnostics),
                               TEST(all_of_them_with_other_constants),
                               TEST(zeros_stand_for_the_constants_of_wrf)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
