/* Each process over terrain, against a flow whose answer is known. */
#include <stdlib.h>

#include "src/case/levels.h"
#include "tests/storm/channel.h"

/* Its slopes reach 0.4. */
#define RIDGE                                                                                      \
    CHANNEL "e_we=65 e_vert=33 ztop=3200 hill_shape='agnesi' hill_height=300 hill_half_width=480 "

/* A small, periodic, moist storm, to which a test adds its hill. */
#define SMALL_STORM                                                                                \
    "e_we=17 e_sn=15 e_vert=21 dx=1000 dy=1000 ztop=12000 zdamp=3000 time_step=4 frame_u=0 "       \
    "frame_v=0 open_xs=f open_xe=f open_ys=f open_ye=f periodic_x=t periodic_y=t "                 \
    "bubble_radius_x=4000 bubble_radius_y=4000 tracer_top=2500 coriolis=1e-4 "
#define HILL "hill_shape='bell' hill_half_width=1500 hill_height="

static const char *const PROCESSES[] = {
    "km_opt=2 mix_full_fields=f diff_6th_opt=1 surface_drag=0.01",
    "km_opt=3 mix_isotropic=1 mix_full_fields=f diff_6th_opt=2 moist_adv_opt=2 mp_physics=6 "
    "damp_opt=3 w_damping=1",
    "km_opt=1 khdif=800 kvdif=300 mix_full_fields=f mp_physics=10 sf_sfclay_physics=1 isfflx=0 "
    "side_damping_width=3000 side_damping_rate=0.01"};

static void start_small_storm(storm_rig *rig, const char *processes, const char *more) {
    char sets[1024];
    snprintf(sets, sizeof sets, SMALL_STORM "%s %s", processes, more);
    rig_load(rig, &world, "supercell", sets);
    rig_start(rig);
}

static void load_still_storm(storm_rig *rig, const char *processes, const char *more) {
    char sets[1024];
    snprintf(sets, sizeof sets, SMALL_STORM HILL "1200 %s %s", processes, more);
    rig_load(rig, &world, "supercell", sets);
    for (int n = 0; n <= AIR_SAMPLES; n++)
        rig->storm.terrain.air[n].u = rig->storm.terrain.air[n].v = 0.0;
}

static void still_air_stays_still_whatever_mixes_it(void) {
    for (int p = 0; p < COUNT_OF(PROCESSES); p++) {
        storm_rig rig;
        load_still_storm(&rig, PROCESSES[p], "bubble_amplitude=0");
        rig_start(&rig);
        rig_step_to(&rig, 10);
        const storm_statistics s = rig_survey(&rig);
        CHECK(magnitude(s.u) + magnitude(s.w) + magnitude(s.theta) == 0.0, "%s: w is %g",
              PROCESSES[p], magnitude(s.w));
        rig_close(&rig);
    }
}

/* As a share of the range of the first. */
static double greatest_difference(const storm_rig *a, const storm_rig *b, int field) {
    double least = HUGE_VAL, greatest = -HUGE_VAL, difference = 0.0;
    FOR_EACH_POINT (a, field, x, y, z) {
        const double value = *rig_at(a, field, x, y, z);
        least = fmin(least, value);
        greatest = fmax(greatest, value);
        difference = fmax(difference, fabs(value - *rig_at(b, field, x, y, z)));
    }
    return difference / fmax(greatest - least, 1e-4);
}

/* The two differ only in how they average the density over a layer. */
static void a_hill_of_a_millimetre_gives_the_storm_of_flat_ground(void) {
    for (int p = 0; p < COUNT_OF(PROCESSES); p++) {
        storm_rig flat, hill;
        start_small_storm(&flat, PROCESSES[p], "");
        start_small_storm(&hill, PROCESSES[p], HILL "0.001");
        rig_step_to(&flat, 30);
        rig_step_to(&hill, 30);
        rig_fetch(&flat);
        rig_fetch(&hill);
        FOR_EACH_FIELD (f, rig_table(&flat), IS_CARRIED) {
            const double difference = greatest_difference(&flat, &hill, f);
            CHECK(difference < 0.05, "%s: %s differs by %g", PROCESSES[p],
                  rig_table(&flat)->row[f].name, difference);
        }
        rig_close(&flat);
        rig_close(&hill);
    }
}

static double total_of(const storm_rig *rig, int field) {
    double total = 0.0;
    FOR_EACH_POINT (rig, field, x, y, z) {
        total += cell_mass(column_at(&rig->storm, x, y), z) * *rig_at(rig, field, x, y, z);
    }
    return total;
}

static void water_and_tracers_are_conserved_and_bounded_on_a_steep_hill(void) {
    for (int p = 0; p < COUNT_OF(PROCESSES); p++) {
        storm_rig rig;
        start_small_storm(&rig, PROCESSES[p], HILL "1200");
        const int tracer = rig_field(&rig, "tracer1");
        const storm_statistics before = rig_survey(&rig);
        const double traced = total_of(&rig, tracer);
        rig_step_to(&rig, 60);
        const storm_statistics after = rig_survey(&rig);
        rig_fetch(&rig);
        CHECK(after.most[rig_field(&rig, "qc")] > 1e-4, "no cloud has formed");
        CHECK_NEAR(statistics_water(&after) / statistics_water(&before), 1.0, 1e-6);
        CHECK_NEAR(total_of(&rig, tracer) / traced, 1.0, 1e-6);
        bool is_bounded = true;
        FOR_EACH_POINT (&rig, tracer, x, y, z) {
            const float amount = *rig_at(&rig, tracer, x, y, z);
            is_bounded = is_bounded && amount >= 0.0f && amount <= 1.0f;
        }
        CHECK(is_bounded, "%s", PROCESSES[p]);
        rig_close(&rig);
    }
}

static double height_at(const storm_rig *rig, int x, int z) {
    return centre_height(column_at(&rig->storm, x, 0), z);
}

/* On the slope and above the lowest levels, the wave decays as over flat ground, and the part that
 * grows with height stays. Mixing along the levels would move that by 0.1 and more. */
static void mixing_is_at_constant_height(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             RIDGE
             "diff_opt=2 km_opt=1 khdif=200 kvdif=0 prandtl=1 tracer_top=900 tracer_adv_opt=1");
    rig_create(&rig);
    const int fields[] = {FIELD_V, rig_field(&rig, "tracer1")};
    for (const int *f = fields; f < fields + COUNT_OF(fields); f++)
        FOR_EACH_POINT (&rig, *f, x, y, z) {
            *rig_at(&rig, *f, x, y, z) =
                (float)(1.0 + cos(2.0 * M_PI * x / 32) + 0.01 * height_at(&rig, x, z));
        }
    rig_begin(&rig);
    rig_run_to(&rig, 200.0);
    rig_fetch(&rig);
    const double left = exp(-200.0 * pow(2.0 * M_PI / 3200.0, 2.0) * 200.0);
    for (const int *f = fields; f < fields + COUNT_OF(fields); f++)
        for (int x = 24; x < 40; x++)
            CHECK_NEAR(*rig_at(&rig, *f, x, 0, 6) - 0.01 * height_at(&rig, x, 6),
                       1.0 + left * cos(2.0 * M_PI * x / 32), 0.01);
    rig_close(&rig);
}

/* One step, with a wind along the ridge. */
static void drag_and_fluxes_act_on_the_sloping_area(void) {
    enum { X = 29 };
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", RIDGE);
    rig.storm.dynamics.surface = (surface_settings){0.01f, 1.0f, 0.0f};
    rig_create(&rig);
    fill(&rig, FIELD_V, 10.0f);
    rig_begin(&rig);
    MUST(rig_try_step(&rig));
    rig_fetch(&rig);
    const case_column column = column_at(&rig.storm, X, 0);
    const float *ground = &rig.storm.terrain.height[X];
    const double area = hypot(1.0, (ground[1] - ground[-1]) / 200.0);
    const double exposure =
        case_dt(&rig.storm) * area * air_at_face(column, 0).density / cell_mass(column, 0);
    REQUIRE(area > 1.05);
    CHECK_NEAR((10.0 - *rig_at(&rig, FIELD_V, X, 0, 0)) / exposure, 1.0, 5e-3);
    CHECK_NEAR((*rig_at(&rig, FIELD_THETA, X, 0, 0) - 300.0) / exposure, 1.0, 5e-3);
    rig_close(&rig);
}

/* A bubble over the middle of a round hill, in still air, on a square grid. */
static void x_and_y_are_alike(void) {
    for (int p = 0; p < COUNT_OF(PROCESSES); p++) {
        storm_rig rig;
        load_still_storm(&rig, PROCESSES[p], "e_sn=17 coriolis=0");
        rig_start(&rig);
        rig_step_to(&rig, 30);
        rig_fetch(&rig);
        double fastest = 0.0, worst = 0.0;
        FOR_EACH_POINT (&rig, FIELD_U, x, y, z) {
            const double u = *rig_at(&rig, FIELD_U, x, y, z);
            fastest = fmax(fastest, u);
            worst = fmax(worst, fabs(u - *rig_at(&rig, FIELD_V, y, x, z)));
            worst = fmax(worst, fabs(u + *rig_at(&rig, FIELD_U, 16 - x, y, z)));
        }
        CHECK(fastest > 0.5 && worst < 1e-3 * fastest, "%s: %g of %g m/s", PROCESSES[p], worst,
              fastest);
        rig_close(&rig);
    }
}

static double sum_of_squares(storm_rig *rig, int first, int last, double mean) {
    double sum = 0.0;
    rig_fetch(rig);
    for (int f = first; f <= last; f++)
        FOR_EACH_POINT (rig, FIELD_THETA, x, y, z) {
            sum += pow(*rig_at(rig, f, x, y, z) - mean, 2.0);
        }
    return sum;
}

/* The slopes reach 1.3, in cells that are five times as wide as they are deep. Without the cap on
 * slopes, this viscosity would be unstable many times over. */
static void strong_mixing_wears_noise_down_on_steep_slopes(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             CHANNEL "e_we=33 e_vert=129 ztop=2560 hill_shape='agnesi' hill_height=600 "
                     "hill_half_width=300 diff_opt=2 km_opt=1 khdif=700 kvdif=10 prandtl=1 "
                     "tracer_top=900 tracer_adv_opt=1");
    rig_create(&rig);
    const int tracer = rig_field(&rig, "tracer1");
    unsigned short seed[] = {1, 2, 3};
    FOR_EACH_POINT (&rig, FIELD_THETA, x, y, z) {
        *rig_at(&rig, FIELD_U, x, y, z) = (float)(0.1 * erand48(seed) - 0.05);
        *rig_at(&rig, FIELD_V, x, y, z) = (float)(0.1 * erand48(seed) - 0.05);
        *rig_at(&rig, tracer, x, y, z) = (float)(0.5 + erand48(seed));
    }
    rig_begin(&rig);
    double wind = HUGE_VAL, variance = HUGE_VAL;
    for (int step = 1; step <= 256; step *= 2) {
        rig_step_to(&rig, step);
        const double new_wind = sum_of_squares(&rig, FIELD_U, FIELD_W, 0.0),
                     new_variance = sum_of_squares(&rig, tracer, tracer, 1.0);
        CHECK(new_wind < wind && new_variance < variance, "by step %d", step);
        wind = new_wind;
        variance = new_variance;
    }
    rig_close(&rig);
}

/* With the ground's w. */
static void the_budget_of_w_closes(void) {
    enum { STEPS = 10 };
    storm_rig rig;
    start_small_storm(&rig, PROCESSES[0],
                      HILL "1200 history_fields=W_BUDGET damp_opt=3 updraft_nudging=t");
    rig_step_to(&rig, STEPS);
    rig_fetch(&rig);
    double worst = 0.0, ground = 0.0;
    FOR_EACH_POINT (&rig, FIELD_W, x, y, z) {
        double rest = *rig_at(&rig, FIELD_W, x, y, z);
        ground = fmax(ground, z == 0 ? rest : 0.0);
        for (int term = 0; term < W_TERMS; term++)
            rest -= *rig_at(&rig, rig_table(&rig)->w_term[term], x, y, z);
        worst = fmax(worst, fabs(rest));
    }
    CHECK(ground > 0.5 && worst < 1e-4, "%g m/s is not accounted for", worst);
    rig_close(&rig);
}

static void side_layers_relax_to_the_sounding(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", CHANNEL "side_damping_width=200 side_damping_rate=0.004");
    rig_create(&rig);
    fill(&rig, FIELD_V, 5.0f);
    rig_begin(&rig);
    rig_run_to(&rig, 200.0);
    rig_fetch(&rig);
    const double rate = 0.004 * pow(sin(0.5 * M_PI * 150.0 / 200.0), 2.0);
    CHECK_NEAR(*rig_at(&rig, FIELD_V, 0, 0, 3), 5.0 * exp(-rate * 200.0), 1e-2);
    CHECK_NEAR(*rig_at(&rig, FIELD_V, 7, 0, 3), 5.0 * exp(-rate * 200.0), 1e-2);
    CHECK_NEAR(*rig_at(&rig, FIELD_V, 2, 0, 3), 5.0, 1e-6);
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(still_air_stays_still_whatever_mixes_it),
                               TEST(a_hill_of_a_millimetre_gives_the_storm_of_flat_ground),
                               TEST(water_and_tracers_are_conserved_and_bounded_on_a_steep_hill),
                               TEST(mixing_is_at_constant_height),
                               TEST(drag_and_fluxes_act_on_the_sloping_area),
                               TEST(x_and_y_are_alike),
                               TEST(strong_mixing_wears_noise_down_on_steep_slopes),
                               TEST(the_budget_of_w_closes),
                               TEST(side_layers_relax_to_the_sounding)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
