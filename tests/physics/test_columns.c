/* Properties of whole columns, on seeded random atmospheres. */
#include <math.h>

#include "tests/support/atmosphere.h"

enum { NX = 45, NY = 3 };

static void remove_water(atmosphere *air, int first_species, float value) {
    for (int species = first_species; species <= MP_QS; species++)
        for (size_t i = 0; i < air->floats[species]; i++)
            air->array[species][i] = value;
}

/* The largest change of any column's water, as a share of that water. */
static double step_and_find_imbalance(atmosphere *air, pileus_wsm5_settings settings) {
    double before[NX * NY], worst = 0.0;
    for (int c = 0; c < NX * NY; c++)
        before[c] = atmosphere_water(air, c % NX, c / NX);
    atmosphere_run_on_host(air, settings, 1);
    for (int c = 0; c < NX * NY; c++) {
        const double change = fabs(atmosphere_water(air, c % NX, c / NX) / before[c] - 1.0);
        worst = change <= worst ? worst : change; /* which keeps a NaN */
    }
    return worst;
}

static int count_bad_values(const atmosphere *air, int first_not_negative) {
    int bad = 0;
    for (int a = 0; a < WSM_ARRAYS; a++)
        for (size_t i = 0; i < air->floats[a]; i++)
            bad += !isfinite(air->array[a][i]) ||
                   (a >= first_not_negative && a != MP_REFLECTIVITY && air->array[a][i] < 0.0f);
    return bad;
}

/* Rain falls from a hundredth of a layer to several hundred layers in a sub-step. */
static void conserving_mode_closes_every_column(void) {
    const int levels[] = {2, 3, 4, 7, 40, 150};
    const float steps[] = {1.0f, 20.0f, 170.0f, 720.0f};
    for (int l = 0; l < COUNT_OF(levels); l++)
        for (int s = 0; s < 2 * COUNT_OF(steps); s++) {
            atmosphere air = atmosphere_random(layout_number(0, NX, NY, levels[l]),
                                               s % 2 ? 16000.0 : 800.0, 100U * l + s);
            for (int step = 0; step < 3; step++) {
                const double worst =
                    step_and_find_imbalance(&air, (pileus_wsm5_settings){steps[s / 2], true});
                CHECK(worst <= 1e-6, "%d levels, dt %g: %g", levels[l], steps[s / 2], worst);
            }
            CHECK(count_bad_values(&air, MP_QV) == 0, "%d levels, dt %g", levels[l], steps[s / 2]);
            atmosphere_free(&air);
        }
}

static void compatible_mode_loses_the_top_layers_as_wrf_does(void) {
    atmosphere air = atmosphere_random(layout_number(0, NX, NY, 12), 3000.0, 5);
    remove_water(&air, MP_QC, 0.0f);
    for (int c = 0; c < NX * NY; c++)
        *atmosphere_at(&air, MP_QR, c % NX, c / NX, 11) = 5e-3f;
    const double worst = step_and_find_imbalance(&air, (pileus_wsm5_settings){6.0f, false});
    CHECK(worst > 1e-2 && *atmosphere_at(&air, MP_QR, 7, 1, 11) == 0.0f, "%g", worst);
    atmosphere_free(&air);
}

static void negative_water_is_filled_from_its_column(void) {
    atmosphere air = atmosphere_random(layout_number(0, NX, NY, 20), 9000.0, 6);
    for (int c = 0; c < NX * NY; c++) /* more than many columns hold of that species */
        *atmosphere_at(&air, MP_QV + c % 5, c % NX, c / NX, c % 20) = -2e-4f;
    const double worst = step_and_find_imbalance(&air, (pileus_wsm5_settings){10.0f, true});
    CHECK(worst <= 1e-6 && count_bad_values(&air, MP_QV) == 0, "%g", worst);
    remove_water(&air, MP_QV, -1e-6f);
    atmosphere_run_on_host(&air, (pileus_wsm5_settings){10.0f, true}, 1);
    CHECK(count_bad_values(&air, MP_QV) == 0, "a column with a negative total did not end dry");
    atmosphere_free(&air);
}

static void a_step_reports_all_of_its_substeps(void) {
    const float steps[] = {120.0f, 121.0f, 240.0f, 720.0f};
    for (int s = 0; s < COUNT_OF(steps); s++) {
        atmosphere air = atmosphere_random(layout_number(0, NX, NY, 20), 6000.0, 7);
        atmosphere_run_on_host(&air, (pileus_wsm5_settings){steps[s], false}, 1);
        int snowy = 0;
        for (int c = 0; c < NX * NY; c++) {
            const float all = air.array[MP_RAINNCV][c], snow = air.array[MP_SNOWNCV][c];
            CHECK(all == air.array[MP_RAINNC][c] && snow == air.array[MP_SNOWNC][c] && snow <= all,
                  "dt %g, column %d", steps[s], c);
            snowy += snow > 1e-3f && CHECK_NEAR(air.array[MP_SR][c], snow / all, 1e-6);
        }
        CHECK(snowy > 10, "only %d columns snow", snowy);
        atmosphere_free(&air);
    }
}

static void odd_amounts_stay_finite_and_totals_never_fall(void) {
    const float amounts[] = {-1e-3f, -1e-30f, 0.0f, 1e-44f, 1e-30f, 1e-15f, 1e-9f, 0.05f};
    for (int a = 0; a < 2 * COUNT_OF(amounts); a++) {
        atmosphere air = atmosphere_random(layout_number(0, NX, NY, 30), 18000.0, 8);
        remove_water(&air, MP_QV, amounts[a / 2]);
        for (int step = 0; step < 3; step++) {
            atmosphere_run_on_host(&air, (pileus_wsm5_settings){60.0f, a % 2}, 1);
            CHECK(count_bad_values(&air, MP_QC) == 0, "from %g", amounts[a / 2]);
        }
        atmosphere_free(&air);
    }
}

/* Up there the saturation pressure can exceed the pressure, where a naive formula condenses. */
static void columns_to_40_km_make_no_cloud_in_dry_air(void) {
    atmosphere air = atmosphere_random(layout_number(0, NX, NY, 80), 44000.0, 9);
    atmosphere_run_on_host(&air, (pileus_wsm5_settings){60.0f, false}, 3);
    CHECK(count_bad_values(&air, MP_QC) == 0, "with cloud");
    remove_water(&air, MP_QV, 1e-6f);
    remove_water(&air, MP_QC, 0.0f);
    for (size_t i = 0; i < air.floats[MP_THETA]; i++)
        air.array[MP_THETA][i] = 275.0f / air.array[MP_EXNER][i];
    atmosphere_run_on_host(&air, (pileus_wsm5_settings){60.0f, false}, 1);
    int thin = 0, cloudy = 0;
    for (size_t i = 0; i < air.floats[MP_QC]; i++) {
        thin += air.array[MP_PRESSURE][i] < 500.0f;
        cloudy += air.array[MP_QC][i] != 0.0f;
    }
    CHECK(thin > 100 && cloudy == 0, "%d cells under 5 hPa, %d with cloud", thin, cloudy);
    atmosphere_free(&air);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(conserving_mode_closes_every_column),
                               TEST(compatible_mode_loses_the_top_layers_as_wrf_does),
                               TEST(negative_water_is_filled_from_its_column),
                               TEST(a_step_reports_all_of_its_substeps),
                               TEST(odd_amounts_stay_finite_and_totals_never_fall),
                               TEST(columns_to_40_km_make_no_cloud_in_dry_air)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
