/* Properties of whole columns under every scheme, on seeded random atmospheres. */
#include <math.h>
#include <string.h>

#include "tests/support/atmosphere.h"

enum { NX = 45, NY = 3 };

static const microphysics_scheme *scheme;

static atmosphere air_of(int levels, double top, uint64_t seed) {
    return atmosphere_of(scheme, false, layout_number(0, NX, NY, levels), top, seed);
}

static void set_water(atmosphere *air, int first_species, float value) {
    for (int species = first_species; array_has(scheme, species, IS_WATER | IS_CARRIED); species++)
        for (size_t i = 0; i < air->floats[species]; i++)
            air->array[species][i] = value;
}

static const float *values_of(const atmosphere *air, const char *wrf_name) {
    for (int a = MP_ROWS; a < air->arrays; a++)
        if (strcmp(array_field(scheme, a)->wrf_name, wrf_name) == 0)
            return air->array[a];
    return NULL;
}

/* The largest change of any column's water, as a share of that water. */
static double step_and_find_imbalance(atmosphere *air, float dt, bool conserve) {
    double before[NX * NY], worst = 0.0;
    for (int c = 0; c < NX * NY; c++)
        before[c] = atmosphere_water(air, c % NX, c / NX);
    atmosphere_advance(air, (microphysics_settings){dt, conserve}, 1);
    for (int c = 0; c < NX * NY; c++) {
        const double change = fabs(atmosphere_water(air, c % NX, c / NX) / before[c] - 1.0);
        worst = change <= worst ? worst : change; /* which keeps a NaN */
    }
    return worst;
}

/* A mass without particles counts too, and so do particles without mass. */
static int count_bad_values(const atmosphere *air, int first_not_negative) {
    int bad = 0;
    for (int a = 0; a < air->arrays; a++)
        for (size_t i = 0; i < air->floats[a]; i++)
            bad +=
                !isfinite(air->array[a][i]) || (a >= first_not_negative && air->array[a][i] < 0.0f);
    for (const scheme_number *n = scheme->numbers; n && n < scheme->numbers + scheme->number_count;
         n++)
        for (size_t i = 0; i < air->floats[n->mass]; i++)
            bad += (air->array[n->mass][i] > 0.0f) != (air->array[n->number][i] > 0.0f);
    return bad;
}

/* Rain falls from a hundredth of a layer to thousands of layers in a step. */
static void conserving_mode_closes_every_column(void) {
    const int levels[] = {2, 3, 4, 7, 40, 150};
    const float steps[] = {1.0f, 20.0f, 170.0f, 720.0f};
    for (int l = 0; l < COUNT_OF(levels); l++)
        for (int s = 0; s < 2 * COUNT_OF(steps); s++) {
            const bool is_slow = scheme->number_count > 0 && levels[l] > 7 && s % 2 == 0 && s > 2;
            atmosphere air = air_of(levels[l], s % 2 ? 16000.0 : 800.0, 100U * l + s);
            for (int step = 0; step < (is_slow ? 1 : 3); step++) {
                const double worst = step_and_find_imbalance(&air, steps[s / 2], true);
                CHECK(worst <= 1e-6, "%d levels, dt %g: %g", levels[l], steps[s / 2], worst);
            }
            CHECK(count_bad_values(&air, MP_QV) == 0, "%d levels, dt %g", levels[l], steps[s / 2]);
            atmosphere_free(&air);
        }
}

/* WRF's remap empties the top layers. Its Morrison does not. */
static void compatible_mode_loses_the_top_layers_as_wrf_does(void) {
    atmosphere air = air_of(12, 3000.0, 5);
    set_water(&air, MP_QC, 0.0f);
    for (int c = 0; c < NX * NY; c++)
        *atmosphere_at(&air, MP_QR, c % NX, c / NX, 11) = 5e-3f;
    const double worst = step_and_find_imbalance(&air, 6.0f, false);
    const bool is_lost = worst > 1e-2 && *atmosphere_at(&air, MP_QR, 7, 1, 11) == 0.0f;
    CHECK(is_lost == (scheme->number_count == 0), "%g", worst);
    atmosphere_free(&air);
}

static void negative_water_is_filled_from_its_column(void) {
    atmosphere air = air_of(20, 9000.0, 6);
    for (int c = 0; c < NX * NY; c++) /* more than many columns hold of that species */
        *atmosphere_at(&air, MP_QV + c % (scheme->hail_key ? 6 : 5), c % NX, c / NX, c % 20) =
            -2e-4f;
    const double worst = step_and_find_imbalance(&air, 10.0f, true);
    CHECK(worst <= 1e-6 && count_bad_values(&air, MP_QV) == 0, "%g", worst);
    set_water(&air, MP_QV, -1e-6f);
    step_and_find_imbalance(&air, 10.0f, true);
    CHECK(count_bad_values(&air, MP_QV) == 0, "a column with a negative total did not end dry");
    atmosphere_free(&air);
}

static void a_step_reports_all_of_its_substeps(void) {
    const float steps[] = {120.0f, 121.0f, 240.0f, 720.0f};
    for (int s = 0; s < COUNT_OF(steps); s++) {
        atmosphere air = air_of(20, 6000.0, 7);
        step_and_find_imbalance(&air, steps[s], false);
        const float *all = values_of(&air, "RAINNCV"), *snow = values_of(&air, "SNOWNCV"),
                    *graupel = values_of(&air, "GRAUPELNCV");
        REQUIRE(all && snow && values_of(&air, "RAINNC") && values_of(&air, "SNOWNC") &&
                values_of(&air, "SR"));
        int snowy = 0;
        for (int c = 0; c < NX * NY; c++) {
            const float frozen = snow[c] + (graupel ? graupel[c] : 0.0f);
            CHECK(
                all[c] == values_of(&air, "RAINNC")[c] && snow[c] == values_of(&air, "SNOWNC")[c] &&
                    (!graupel || graupel[c] == values_of(&air, "GRAUPELNC")[c]) && frozen <= all[c],
                "dt %g, column %d", steps[s], c);
            snowy += frozen > 1e-3f && CHECK_NEAR(values_of(&air, "SR")[c], frozen / all[c], 1e-6);
        }
        CHECK(snowy > 10, "only %d columns snow", snowy);
        atmosphere_free(&air);
    }
}

static void odd_amounts_stay_finite_and_totals_never_fall(void) {
    const float amounts[] = {-1e-3f, -1e-30f, 0.0f, 1e-44f, 1e-30f, 1e-15f, 1e-14f, 1e-9f, 0.05f};
    for (int a = 0; a < 2 * COUNT_OF(amounts); a++) {
        atmosphere air = air_of(30, 18000.0, 8);
        set_water(&air, MP_QV, amounts[a / 2]);
        /* WRF's Morrison runs away with that much water. */
        const bool runs_away = scheme->number_count > 0 && amounts[a / 2] > 0.01f && a % 2 == 0;
        for (int step = 0; step < (runs_away ? 1 : 3); step++) {
            step_and_find_imbalance(&air, 60.0f, a % 2);
            CHECK(count_bad_values(&air, a % 2 ? MP_QV : MP_QC) == 0, "from %g", amounts[a / 2]);
        }
        atmosphere_free(&air);
    }
}

static void a_nan_stays(void) {
    for (int a = MP_THETA; array_has(scheme, a, IS_CARRIED); a++) {
        atmosphere air = air_of(20, 12000.0, 10);
        for (int c = 0; c < NX * NY; c++)
            *atmosphere_at(&air, a, c % NX, c / NX, c % 20) = NAN;
        step_and_find_imbalance(&air, 30.0f, true);
        int lost = 0;
        for (int c = 0; c < NX * NY; c++)
            lost += !isnan(*atmosphere_at(&air, a, c % NX, c / NX, c % 20));
        CHECK(lost == 0, "%d were lost from %s", lost, array_field(scheme, a)->name);
        atmosphere_free(&air);
    }
}

/* Up there the saturation pressure can exceed the pressure, where a naive formula condenses. */
static void columns_to_40_km_make_no_cloud_in_dry_air(void) {
    atmosphere air = air_of(80, 44000.0, 9);
    atmosphere_advance(&air, (microphysics_settings){60.0f, false}, 3);
    CHECK(count_bad_values(&air, MP_QC) == 0, "with cloud");
    set_water(&air, MP_QV, 1e-6f);
    set_water(&air, MP_QC, 0.0f);
    for (size_t i = 0; i < air.floats[MP_THETA]; i++)
        air.array[MP_THETA][i] = 275.0f / air.array[MP_EXNER][i];
    step_and_find_imbalance(&air, 60.0f, false);
    int thin = 0, cloudy = 0;
    for (size_t i = 0; i < air.floats[MP_QC]; i++) {
        thin += air.array[MP_PRESSURE][i] < 500.0f;
        cloudy += air.array[MP_QC][i] != 0.0f;
    }
    CHECK(thin > 100 && cloudy == 0, "%d cells under 5 hPa, %d with cloud", thin, cloudy);
    atmosphere_free(&air);
}

static void check_scheme(const char *name) {
    scheme = scheme_named(name);
    conserving_mode_closes_every_column();
    compatible_mode_loses_the_top_layers_as_wrf_does();
    negative_water_is_filled_from_its_column();
    a_step_reports_all_of_its_substeps();
    odd_amounts_stay_finite_and_totals_never_fall();
    a_nan_stays();
    columns_to_40_km_make_no_cloud_in_dry_air();
}

static void wsm5(void) {
    check_scheme("wsm5");
}

static void wsm6(void) {
    check_scheme("wsm6");
}

static void morrison(void) {
    check_scheme("morrison");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(wsm5), TEST(wsm6), TEST(morrison)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
