/* The rates of every scheme's processes, on seeded random atmospheres. */
#include <math.h>
#include <string.h>

#include "tests/support/atmosphere.h"

enum { NX = 61, NY = 6, NZ = 30, CELLS = NX * NY * NZ, STEPS = 2 };

static atmosphere air_of(const microphysics_scheme *scheme, bool with_rates) {
    return atmosphere_of(scheme, with_rates, layout_number(0, NX, NY, NZ), 13000.0, 3);
}

static const float *rate_values(const atmosphere *air, int rate) {
    return air->array[MP_ROWS + air->scheme->field_count + rate];
}

/* The worst gap between an array's change and its rates, in units of the greatest term. */
static double worst_gap(const atmosphere *before, const atmosphere *after, int array) {
    const microphysics_scheme *scheme = after->scheme;
    double worst = 0.0;
    for (int i = 0; i < CELLS; i++) {
        const double start = before->array[array][i], end = after->array[array][i];
        double gap = end - start, scale = fmax(fmax(fabs(start), fabs(end)), 1e-30);
        for (int r = 0; r < scheme->rate_count; r++) {
            const int sign = (scheme->rates[r].to == array) - (scheme->rates[r].from == array);
            gap -= sign * (double)rate_values(after, r)[i];
            scale = fmax(scale, fabs(sign * (double)rate_values(after, r)[i]));
        }
        worst = fabs(gap) / scale <= worst ? worst : fabs(gap) / scale; /* which keeps a NaN */
    }
    return worst;
}

/* One step, since rates that cancel over several would hide the size of their rounding. */
static void they_add_up_to_the_change_of_each_field(void) {
    for (int trial = 0; scheme_at(trial / 4); trial++) {
        const microphysics_scheme *scheme = scheme_at(trial / 4);
        atmosphere before = air_of(scheme, false), after = air_of(scheme, true);
        atmosphere_advance(&after, (microphysics_settings){trial & 1 ? 8.0f : 100.0f, trial & 2},
                           1);
        for (int a = 0; a < before.arrays; a++)
            if (array_has(scheme, a, IS_CARRIED)) {
                const double worst = worst_gap(&before, &after, a);
                CHECK(worst < 2e-6, "%s, trial %d: %s is off by %g", scheme->name, trial % 4,
                      array_field(scheme, a)->name, worst);
            }
        atmosphere_free(&before);
        atmosphere_free(&after);
    }
}

static void asking_for_them_changes_no_bit(void) {
    for (int trial = 0; scheme_at(trial / 2); trial++) {
        const microphysics_settings settings = {trial % 2 ? 20.0f : 300.0f, trial % 2};
        atmosphere plain = air_of(scheme_at(trial / 2), false), rated = air_of(plain.scheme, true);
        atmosphere_advance(&plain, settings, STEPS);
        atmosphere_advance(&rated, settings, STEPS);
        check_same_bits(&rated, &plain, plain.scheme->name);
        atmosphere_free(&plain);
        atmosphere_free(&rated);
    }
}

/* 0 for vapour, 1 for liquid and 2 for ice. */
static int phase_of(const microphysics_scheme *scheme, int array) {
    return array == MP_QV ? 0 : 1 + array_has(scheme, array, IS_FROZEN);
}

/* It is about L/(cp Pi) times the rate, though WSM6's melting snow evaporates with Lv. */
static void check_heating(const atmosphere *air, int r) {
    const microphysics_scheme *scheme = air->scheme;
    const scheme_rate *rate = &scheme->rates[r], *heating = rate + 1;
    const double heats[] = {0.0, 2.5e6, 2.84e6};
    const double heat = heats[phase_of(scheme, rate->to)] - heats[phase_of(scheme, rate->from)];
    const bool has_heating = r + 1 < scheme->rate_count && heating->to == MP_THETA;
    if (!CHECK(has_heating == (heat != 0.0), "%s: %s", scheme->name, rate->field.name) ||
        !has_heating)
        return;
    CHECK(strcmp(heating->field.name + 4, rate->field.name + 4) == 0, "%s", heating->field.name);
    int wrong = 0;
    for (int i = 0; i < CELLS; i++) {
        const double expected = heat / 1004.5 * rate_values(air, r)[i] / air->array[MP_EXNER][i];
        wrong += fabs(rate_values(air, r + 1)[i] - expected) > 0.5 * fabs(expected) + 1e-7;
    }
    CHECK(wrong == 0, "%s: %s in %d cells", scheme->name, heating->field.name, wrong);
}

static void each_acts_and_each_change_of_phase_has_its_heat(void) {
    for (int s = 0; scheme_at(s); s++) {
        atmosphere air = air_of(scheme_at(s), true);
        air.array[MP_QV][CELLS / 2] = -1e-6f; /* to be repaired */
        atmosphere_advance(&air, (microphysics_settings){30.0f, true}, 1);
        for (int r = 0; r < air.scheme->rate_count; r++) {
            const scheme_rate *rate = &air.scheme->rates[r];
            int acting = 0;
            for (int i = 0; i < CELLS; i++)
                acting += rate_values(&air, r)[i] != 0.0f;
            CHECK(acting > 0, "%s: %s is 0 everywhere", air.scheme->name, rate->field.name);
            if (rate->from != NO_ARRAY && rate->to != NO_ARRAY &&
                array_has(air.scheme, rate->to, IS_WATER))
                check_heating(&air, r);
        }
        atmosphere_free(&air);
    }
}

static void any_of_them_may_be_asked_for_alone(void) {
    for (int s = 0; scheme_at(s); s++) {
        const microphysics_settings settings = {30.0f, true};
        atmosphere all = air_of(scheme_at(s), true), some = air_of(scheme_at(s), true);
        atmosphere asked = some;
        for (int a = all.arrays - all.scheme->rate_count; a < all.arrays; a++)
            asked.array[a] = a % 3 ? NULL : some.array[a];
        atmosphere_advance(&all, settings, 1);
        atmosphere_advance(&asked, settings, 1);
        for (int a = 0; a < all.arrays; a++)
            if (!asked.array[a])
                memcpy(some.array[a], all.array[a], CELLS * sizeof(float));
        check_same_bits(&some, &all, all.scheme->name);
        atmosphere_free(&all);
        atmosphere_free(&some);
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(they_add_up_to_the_change_of_each_field),
                               TEST(asking_for_them_changes_no_bit),
                               TEST(each_acts_and_each_change_of_phase_has_its_heat),
                               TEST(any_of_them_may_be_asked_for_alone)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
