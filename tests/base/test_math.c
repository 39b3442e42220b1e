/* Our elementary functions against libm's double precision. */
#include "base/exact_math.h"
#include "base/statistics.h"
#include "tests/support/atmosphere.h"

#include "physics/microphysics/wsm/particles.h"

enum { SAMPLES = 200000 };

static void exponentials_keep_their_stated_errors(void) {
    uint64_t seed = 1;
    double plain = 0.0, precise = 0.0, least = 1.0, most = 0.0;
    for (int i = 0; i < SAMPLES; i++) {
        const float x = (float)(250.0 * random_uniform(&seed) - 125.0) * (i % 2 ? 1.0f : 0.01f);
        plain = fmax(plain, fabs(lane_exp2(x) / exp2((double)x) - 1.0));
        precise = fmax(precise, fabs(lane_exp2_precise(x) / exp2((double)x) - 1.0));
        least = fmin(least, lane_exp2_lower_bound(x) / exp2((double)x));
        most = fmax(most, lane_exp2_lower_bound(x) / exp2((double)x));
    }
    CHECK(plain < 3.5e-6 && precise < 2.5e-7, "errors %g and %g", plain, precise);
    CHECK(least > 0.93 && most < 1.0, "the lower bound is %g to %g of the value", least, most);
    CHECK(lane_exp2(0.0f) == 1.0f && lane_exp2(-3.0f) == 0.125f, "not exact at whole numbers");
}

static void logarithms_keep_their_stated_errors(void) {
    uint64_t seed = 2;
    double plain = 0.0, precise = 0.0, arc = 0.0;
    for (int i = 0; i < SAMPLES; i++) {
        const float x = (float)exp2((250.0 * random_uniform(&seed) - 125.0) * (i % 2 ? 1.0 : 0.01));
        const float small = (float)(random_uniform(&seed) - 0.5);
        plain = fmax(plain, fabs(lane_log2(x) / log2((double)x) - 1.0));
        precise = fmax(precise, fabs(lane_log2_precise(x) / log2((double)x) - 1.0));
        arc = fmax(arc, fabs(lane_atan_small(small) / atan((double)small) - 1.0));
    }
    CHECK(plain < 8e-6 && precise < 4e-7 && arc < 3e-7, "errors %g, %g and %g", plain, precise,
          arc);
    CHECK(lane_log2(0.0f) == -127.0f && lane_log2(1e-42f) < -126.0f, "zero gives %g",
          lane_log2(0.0f));
}

static void double_precision_functions_are_accurate(void) {
    uint64_t seed = 3;
    double worst = 0.0;
    for (int i = 0; i < SAMPLES; i++) {
        const double x = 600.0 * (random_uniform(&seed) - 0.5) * (i % 2 ? 1.0 : 0.01);
        worst = fmax(worst, fmax(fabs(exact_exp(x) / exp(x) - 1.0),
                                 fabs(exact_log(exp(x)) / log(exp(x)) - 1.0)));
    }
    CHECK(worst < 1e-15, "error %g", worst);
    for (int i = 1; i < 1000; i++)
        CHECK_NEAR(exact_gamma(0.1 * i), tgamma(0.1 * i), 2e-13);
}

static void the_cosine_is_accurate_and_even(void) {
    uint64_t seed = 5;
    double worst = 0.0;
    int uneven = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const double x = 8.0 * random_uniform(&seed);
        worst = fmax(worst, fabs(exact_cos_pi(x) - (double)cosl(M_PIl * x)));
        uneven += exact_cos_pi(-x) != exact_cos_pi(x);
    }
    CHECK(worst < 3e-16 && uneven == 0, "error %g, and %d are not even", worst, uneven);
    CHECK(exact_cos_pi(0.0) == 1.0 && exact_cos_pi(0.5) == 0.0 && exact_cos_pi(3.0) == -1.0 &&
              exact_cos_pi(1e300) == 1.0,
          "not exact at multiples of 1/2");
}

/* Clear air is skipped on this test's word, so it must never miss saturated air. */
static void check_cheap_test(pileus_wsm5_constants constants) {
    microphysics_settings settings = {.dt = 1.0f};
    microphysics_call call = {.scheme = scheme_numbered(4), .grid = pileus_grid_netcdf(1, 1, 2, 0)};
    memcpy(settings.parameter, &constants, sizeof constants);
    MUST(microphysics_prepare(&call, &settings, &test_error));
    const wsm_coefficients co = *coefficients_of(&call);
    uint64_t seed = 4;
    int missed = 0, false_alarms = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const float t = (float)(50.0 + 400.0 * random_uniform(&seed)),
                    p = (float)pow(10.0, 5.3 * random_uniform(&seed));
        const float sw = saturation_mixing_ratio(&co.saturation,
                                                 log_saturation_over_water(&co.saturation, t), p),
                    si = saturation_mixing_ratio(&co.saturation,
                                                 log_saturation_over_ice(&co.saturation, t), p);
        missed += sw < 1.0f && !may_be_saturated_over_water(&co.saturation, t, p, sw);
        missed +=
            fminf(sw, si) < 1.0f && !may_be_saturated_at_all(&co.saturation, t, p, fminf(sw, si));
        false_alarms += t > 200.0f && t < 310.0f && si < 0.03f &&
                        may_be_saturated_at_all(&co.saturation, t, p, 0.8f * si);
    }
    CHECK(missed == 0 && false_alarms == 0, "%d missed, and %d alarms at 80%% humidity", missed,
          false_alarms);
}

/* The second set is the corner of the ranges where ice and water differ least. */
static void the_cheap_test_for_saturation_misses_nothing(void) {
    check_cheap_test((pileus_wsm5_constants){0});
    check_cheap_test((pileus_wsm5_constants){.cp_vapour = 2000.0f,
                                             .c_liquid = 4250.0f,
                                             .c_ice = 2050.0f,
                                             .l_vaporisation = 2.52e6f,
                                             .l_sublimation = 2.82e6f,
                                             .q_tiny = 1e-20f});
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(exponentials_keep_their_stated_errors), TEST(logarithms_keep_their_stated_errors),
        TEST(double_precision_functions_are_accurate), TEST(the_cosine_is_accurate_and_even),
        TEST(the_cheap_test_for_saturation_misses_nothing)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
