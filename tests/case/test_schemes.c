/* The keys that come from the schemes' records. */
#include <string.h>

#include "base/text.h"
#include "tests/case/loading.h"

static bool set_with(const microphysics_scheme *scheme, bool hail, const char *key, double value) {
    const text_value hail_key = formatted("%s=%d", scheme->hail_key ? scheme->hail_key : "", hail);
    return SET(formatted("mp_physics=%d %s %s=%.9g", scheme->mp_physics,
                         scheme->hail_key ? hail_key.text : "", key, value)
                   .text);
}

static void check_parameter(const microphysics_scheme *scheme, bool hail, int p) {
    const scheme_parameter *about = &scheme->parameters[p];
    const float usual = parameter_default(about, hail);
    const text_value line = formatted("\n%s = ", about->name);
    LOADS(set_with(scheme, hail, about->name, usual));
    CHECK(storm.scheme_settings.parameter[p] == 0.0f && !strstr(storm.identity, line.text),
          "the usual %s makes another case", about->name);
    const float ends[] = {about->low, about->high};
    for (int end = 0; end < 2; end++) {
        if (LOADS(set_with(scheme, hail, about->name, ends[end])) && ends[end] != usual)
            CHECK(storm.scheme_settings.parameter[p] == ends[end] &&
                      strstr(storm.identity, line.text),
                  "%s is not taken", about->name);
        REFUSED(set_with(scheme, hail, about->name, ends[end] * (end ? 1.001 : 0.999)),
                "is not within");
    }
    REFUSED(set_with(scheme, hail, about->name, 0.0), about->name);
}

static void each_parameter_is_taken_within_its_range(void) {
    for (int s = 0; scheme_at(s); s++)
        for (int hail = 0; hail <= (scheme_at(s)->hail_key != NULL); hail++)
            for (int p = 0; p < scheme_at(s)->parameter_count; p++)
                if (scheme_at(s)->parameters[p].is_key)
                    check_parameter(scheme_at(s), hail, p);
}

static void the_keys_are_read_like_the_others(void) {
    LOADS(load_with("&physics mp_physics = 6, hail_opt = 1 / &pileus RHO_Graupel = 9d2 /"));
    CHECK_HAS(storm.identity, "\nhail_opt = 1\nrho_graupel = 900\n");
    LOADS(SET("mp_physics=10 morr_rimed_ice=1 hail_opt=1"));
    CHECK(storm.scheme_settings.hail == HAIL_AS_USUAL && !strstr(storm.identity, "hail_opt"),
          "another scheme's switch counts");
    REFUSED(SET("mp_physics=6 hail_opt=2"), "is not 0, for graupel, or 1");
    REFUSED(SET("rain_intercep=1e6"), "did you mean rain_intercept?");
    REFUSED(SET("rain_intercept=1e99"), "is not within");
    REFUSED(SET("rain_intercept=8,000,000"), "rain_intercept");
    REFUSED(SET("cp_dry=1000"), "is not a key");
}

static void a_scheme_that_is_lacking_names_the_nearest(void) {
    REFUSED(SET("mp_physics=1"), "WSM5 is the nearest; use --set mp_physics=4");
    REFUSED(SET("mp_physics=2"), "WSM6 is the nearest; use --set mp_physics=6");
    REFUSED(SET("mp_physics=8"), "Morrison is the nearest; use --set mp_physics=10");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(each_parameter_is_taken_within_its_range),
                               TEST(the_keys_are_read_like_the_others),
                               TEST(a_scheme_that_is_lacking_names_the_nearest)};
    return case_suite_run(tests, COUNT_OF(tests), argc, argv);
}
