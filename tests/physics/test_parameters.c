/* The parameters and the hail switch of every scheme. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "tests/support/atmosphere.h"

enum { NX = 32, NY = 2, NZ = 24 };

static atmosphere stepped(const microphysics_scheme *scheme, microphysics_settings settings,
                          int steps) {
    atmosphere air = atmosphere_of(scheme, false, layout_number(0, NX, NY, NZ), 13000.0, 4);
    if (steps > 0)
        atmosphere_advance(&air, settings, steps);
    return air;
}

static bool changes_the_result(const microphysics_scheme *scheme, microphysics_settings settings) {
    atmosphere usual = stepped(scheme, (microphysics_settings){settings.dt}, 1),
               got = stepped(scheme, settings, 1);
    bool differs = false;
    for (int a = 0; a < got.arrays; a++)
        differs |= array_has(scheme, a, IS_CARRIED) &&
                   memcmp(usual.array[a], got.array[a], got.floats[a] * sizeof(float)) != 0;
    atmosphere_free(&usual);
    atmosphere_free(&got);
    return differs;
}

static void check_refused(const microphysics_scheme *scheme, microphysics_settings settings,
                          const char *cause) {
    microphysics_call call = {.scheme = scheme, .grid = layout_number(0, 1, 1, 2)};
    CHECK(microphysics_prepare(&call, &settings, &test_error) == PILEUS_ERROR_INPUT, "%s", cause);
    CHECK_HAS(test_error.message, cause);
}

static void each_acts_and_is_checked_and_its_default_changes_nothing(void) {
    for (int s = 0; scheme_at(s); s++)
        for (int p = 0; p < scheme_at(s)->parameter_count; p++) {
            const microphysics_scheme *scheme = scheme_at(s);
            const scheme_parameter *about = &scheme->parameters[p];
            microphysics_settings settings = {.dt = 20.0f};
            settings.parameter[p] = parameter_default(about, scheme->usually_hail);
            CHECK(!changes_the_result(scheme, settings), "%s: %s", scheme->name, about->name);
            settings.parameter[p] = about->high;
            CHECK(changes_the_result(scheme, settings), "%s: %s", scheme->name, about->name);
            const float bad[] = {nextafterf(about->high, INFINITY), nextafterf(about->low, 0.0f),
                                 NAN};
            for (int b = 0; b < COUNT_OF(bad); b++) {
                settings.parameter[p] = bad[b];
                check_refused(scheme, settings, about->name);
            }
        }
}

static void the_hail_switch_acts_where_there_is_graupel(void) {
    for (int s = 0; scheme_at(s); s++) {
        const microphysics_scheme *scheme = scheme_at(s);
        const microphysics_settings on = {.dt = 20.0f, .hail = HAIL_ON},
                                    off = {.dt = 20.0f, .hail = HAIL_OFF};
        CHECK(changes_the_result(scheme, off) == scheme->usually_hail, "%s", scheme->name);
        if (scheme->hail_key)
            CHECK(changes_the_result(scheme, on) != scheme->usually_hail, "%s", scheme->name);
        else
            check_refused(scheme, on, "has no graupel");
    }
}

static void the_corners_of_the_ranges_stay_finite_and_keep_the_water(void) {
    uint64_t seed = 1;
    for (int trial = 0; scheme_at(trial / 40); trial++) {
        const microphysics_scheme *scheme = scheme_at(trial / 40);
        microphysics_settings settings = {trial % 2 ? 10.0f : 150.0f, true};
        for (int p = 0; p < scheme->parameter_count; p++)
            if (scheme->parameters[p].is_key)
                settings.parameter[p] = random_uniform(&seed) < 0.5 ? scheme->parameters[p].low
                                                                    : scheme->parameters[p].high;
        atmosphere before = stepped(scheme, settings, 0), after = stepped(scheme, settings, 1);
        int bad = 0;
        for (int c = 0; c < NX * NY; c++)
            bad += !(fabs(atmosphere_water(&after, c % NX, c / NX) /
                              atmosphere_water(&before, c % NX, c / NX) -
                          1.0) <= 1e-6);
        for (int a = 0; a < after.arrays; a++)
            for (size_t i = 0; i < after.floats[a]; i++)
                bad += !isfinite(after.array[a][i]);
        CHECK(bad == 0, "%s, trial %d: %d bad values", scheme->name, trial, bad);
        atmosphere_free(&before);
        atmosphere_free(&after);
    }
}

/* A row of the table in the manual starts with a key's name. */
static void the_manual_lists_every_key_and_rate(void) {
    static char text[1 << 16];
    char name[4096];
    snprintf(name, sizeof name, "%s/docs/schemes.md", getenv("SOURCE"));
    FILE *file = fopen(name, "r");
    REQUIRE(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    for (int s = 0; scheme_at(s); s++) {
        const microphysics_scheme *scheme = scheme_at(s);
        for (int p = 0; p < scheme->parameter_count; p++) {
            snprintf(name, sizeof name, "| `%s` |", scheme->parameters[p].name);
            CHECK(!scheme->parameters[p].is_key || strstr(text, name), "%s is missing", name);
        }
        for (int r = 0; r < scheme->rate_count; r++) {
            snprintf(name, sizeof name, "`%s`", strchr(scheme->rates[r].field.name, '_') + 1);
            CHECK(strstr(text, name), "%s is missing", name);
        }
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(each_acts_and_is_checked_and_its_default_changes_nothing),
                               TEST(the_hail_switch_acts_where_there_is_graupel),
                               TEST(the_corners_of_the_ranges_stay_finite_and_keep_the_water),
                               TEST(the_manual_lists_every_key_and_rate)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
