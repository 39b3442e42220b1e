/* Monotonic advection, the tracers' range, and the sixth-order filter. */
#include "base/statistics.h"
#include "base/text.h"
#include "tests/storm/channel.h"

typedef struct amount_survey {
    double least, greatest, mass;
} amount_survey;

static amount_survey survey_of(storm_rig *rig, const char *name) {
    const storm_case *storm = &rig->storm;
    const int field = rig_field(rig, name);
    amount_survey found = {INFINITY, -INFINITY, 0.0};
    rig_fetch(rig);
    FOR_EACH_POINT (rig, field, x, y, z) {
        const double q = *rig_at(rig, field, x, y, z);
        found.least = fmin(found.least, q);
        found.greatest = fmax(found.greatest, q);
        found.mass += q * storm->level[z].density * cell_width(&storm->x, x) *
                      cell_width(&storm->y, y) * cell_width(&storm->z, z);
    }
    return found;
}

/* Plateaus at both ends of the range, with random cells between them. */
static void fill_roughly(storm_rig *rig, const char *name, float least, float greatest) {
    const int field = rig_field(rig, name);
    uint64_t seed = 3;
    FOR_EACH_POINT (rig, field, x, y, z) {
        const bool is_high = x % 12 < 4 || (x % 12 < 8 && random_uniform(&seed) < 0.5);
        *rig_at(rig, field, x, y, z) = is_high && z < 7 ? greatest : least;
    }
}

static void check_range(storm_rig *rig, const char *name, int steps, const char *sets) {
    const amount_survey first = survey_of(rig, name);
    amount_survey last = first;
    for (int step = 1; step <= steps; step++) {
        rig_step_to(rig, step);
        last = survey_of(rig, name);
        if (!CHECK(last.least >= first.least && last.greatest <= first.greatest,
                   "%s: %.9g to %.9g at step %d", sets, last.least, last.greatest, step))
            break;
    }
    const bool is_open = rig->storm.x.low == SIDE_OPEN;
    CHECK(is_open || fabs(last.mass / first.mass - 1.0) < 1e-6, "%s: the mass changed by %g", sets,
          last.mass / first.mass - 1.0);
}

#define THERMAL                                                                                    \
    "e_we=25 e_sn=9 e_vert=11 dx=200 ztop=2000 bubble_x=2400 bubble_y=600 bubble_z=500 "           \
    "bubble_radius_x=800 bubble_radius_y=600 bubble_radius_z=500 bubble_amplitude=6 "              \
    "time_step=5 tracer_top=1000 periodic_y=t "

static void a_tracer_keeps_its_range_and_its_mass(void) {
    static const char *const SETS[] = {
        "v_sca_adv_order=3 diff_opt=2 km_opt=2 mix_isotropic=1 stretch_x=1.3 stretch_y=1.2",
        "diff_opt=2 km_opt=3 c_s=2 mix_upper_bound=0.25 open_xs=t open_xe=t frame_u=-9",
        "diff_opt=2 km_opt=3 c_s=1 time_step=2 e_vert=8 z_faces=0,500,540,580,1e3,1040,1500,2e3",
        "diff_opt=2 km_opt=1 khdif=420 kvdif=420 diff_6th_opt=1 diff_6th_factor=1",
        "diff_6th_opt=2 stretch_x=1.2 even_cells_x=18 e_sn=3"};
    for (int s = 0; s < COUNT_OF(SETS); s++) {
        storm_rig rig;
        rig_load(&rig, &world, "dry_bubble", formatted(THERMAL "%s", SETS[s]).text);
        rig_create(&rig);
        fill_roughly(&rig, "tracer1", s % 2 ? 0.3f : 0.0f, s % 2 ? 7.7f : 1.0f);
        rig_begin(&rig);
        check_range(&rig, "tracer1", 60, SETS[s]);
        CHECK(rig_survey(&rig).w.greatest > 0.5, "%s: there is no thermal", SETS[s]);
        rig_close(&rig);
    }
}

/* The wind takes 1.35 times a cell's air out of it in a step, which upwind fluxes cannot follow. */
static void so_it_does_where_the_wind_crosses_more_than_a_cell(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             CHANNEL "e_we=25 e_sn=9 periodic_y=t frame_u=-45 frame_v=22.5 tracer_top=100");
    rig_create(&rig);
    fill_roughly(&rig, "tracer1", 0.0f, 1.0f);
    rig_begin(&rig);
    check_range(&rig, "tracer1", 30, "a fast wind");
    rig_close(&rig);
}

/* The greatest value after a square wave, from 1 to 2 g/kg, has gone once around. */
static double peak_after_a_lap(const char *name, const char *sets) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             formatted(CHANNEL "e_we=41 e_vert=5 frame_u=-20 surface_vapour_flux=1e-30 "
                               "tracer_top=800 %s",
                       sets)
                 .text);
    rig_create(&rig);
    const int field = rig_field(&rig, name);
    FOR_EACH_POINT (&rig, field, x, y, z) {
        *rig_at(&rig, field, x, y, z) = x < 10 ? 0x1p-9f : 0x1p-10f;
    }
    rig_begin(&rig);
    rig_step_to(&rig, 100);
    const double peak = survey_of(&rig, name).greatest * 0x1p10;
    rig_close(&rig);
    return peak;
}

/* First-order fluxes alone would leave about 1.7. */
static void each_key_makes_its_own_amounts_monotonic_and_keeps_them_sharp(void) {
    static const struct {
        const char *name, *sets;
        bool is_monotonic;
    } RUNS[] = {{"qv", "scalar_adv_opt=2 tke_adv_opt=2", false},
                {"qv", "moist_adv_opt=2", true},
                {"tracer1", "", true},
                {"tracer1", "moist_adv_opt=2 tracer_adv_opt=1", false}};
    for (int r = 0; r < COUNT_OF(RUNS); r++) {
        const double peak = peak_after_a_lap(RUNS[r].name, RUNS[r].sets);
        CHECK(RUNS[r].is_monotonic ? peak <= 2.0 && peak > 1.97 : peak > 2.03, "%s with %s: %g",
              RUNS[r].name, RUNS[r].sets, peak);
    }
}

/* What one step leaves of a wave of that length along x, and of two cells along y if
 * `is_chequered`. Nothing else acts on it. */
static double filtered_wave(const char *name, const char *sets, int length, bool is_chequered) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             formatted(CHANNEL "periodic_y=t tracer_top=100 diff_6th_factor=0.24 %s", sets).text);
    rig_create(&rig);
    const int field = rig_field(&rig, name);
    FOR_EACH_POINT (&rig, field, x, y, z) {
        *rig_at(&rig, field, x, y, z) =
            (float)(1.0 + (is_chequered && y % 2 ? -0.5 : 0.5) * cos(2.0 * M_PI * x / length));
    }
    rig_begin(&rig);
    rig_step_to(&rig, 1);
    rig_fetch(&rig);
    const double left = 2.0 * (*rig_at(&rig, field, 0, 0, 2) - 1.0);
    rig_close(&rig);
    return left;
}

static void the_filter_damps_waves_at_the_documented_rate(void) {
    CHECK_NEAR(filtered_wave("v", "diff_6th_opt=1", 2, false), 1.0 - 0.12, 1e-6);
    CHECK_NEAR(filtered_wave("v", "diff_6th_opt=2", 2, false), 1.0 - 0.12, 1e-6);
    CHECK_NEAR(filtered_wave("v", "diff_6th_opt=1", 4, false), 1.0 - 0.12 / 8.0, 1e-6);
    CHECK_NEAR(filtered_wave("tracer1", "diff_6th_opt=2 e_sn=5", 2, true), 1.0 - 0.24, 1e-6);
    CHECK_NEAR(filtered_wave("tracer1", "diff_6th_opt=2 tracer_mix6_off=t", 2, false), 1.0, 1e-6);
}

/* In still air nothing may pass a side, whatever its kind. */
static void the_filter_keeps_amounts_positive_and_whole(void) {
    static const char *const SIDES[] = {"symmetric_xs=t symmetric_xe=t periodic_x=f periodic_y=t",
                                        "open_xs=t open_xe=t periodic_x=f open_ys=t open_ye=t"};
    for (int s = 0; s < COUNT_OF(SIDES); s++) {
        storm_rig rig;
        rig_load(&rig, &world, "dry_bubble",
                 formatted(CHANNEL "e_we=19 e_sn=11 stretch_x=1.3 tracer_top=100 tracer_adv_opt=1 "
                                   "diff_6th_opt=1 diff_6th_factor=1 %s",
                           SIDES[s])
                     .text);
        rig_create(&rig);
        fill_roughly(&rig, "tracer1", 0.0f, 1.0f);
        rig_begin(&rig);
        const amount_survey first = survey_of(&rig, "tracer1");
        rig_step_to(&rig, 50);
        const amount_survey last = survey_of(&rig, "tracer1");
        CHECK(last.least == 0.0 && last.greatest > 1.0 && last.greatest < 1.5, "%s: %g to %g",
              SIDES[s], last.least, last.greatest);
        CHECK_NEAR(last.mass, first.mass, 1e-6);
        rig_close(&rig);
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_tracer_keeps_its_range_and_its_mass),
                               TEST(so_it_does_where_the_wind_crosses_more_than_a_cell),
                               TEST(each_key_makes_its_own_amounts_monotonic_and_keeps_them_sharp),
                               TEST(the_filter_damps_waves_at_the_documented_rate),
                               TEST(the_filter_keeps_amounts_positive_and_whole)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
