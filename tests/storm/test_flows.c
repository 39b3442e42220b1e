/* Advection, the pressure and the sides, against flows whose answers are known. */
#include "tests/storm/channel.h"

static void a_sounding_with_no_bubble_stays_exactly_as_it_is(void) {
    static const char *const GRIDS[] = {"km_opt=1 khdif=100 kvdif=100", "km_opt=2 dz_lowest=100",
                                        "km_opt=3 mix_isotropic=1"};
    for (int g = 0; g < COUNT_OF(GRIDS); g++) {
        char sets[256];
        snprintf(sets, sizeof sets, "e_we=14 e_sn=11 bubble_amplitude=0 %s", GRIDS[g]);
        storm_rig rig;
        rig_load(&rig, &world, "supercell", sets);
        rig.storm.dynamics.coriolis = 1e-4f;
        rig_start(&rig);
        const storm_statistics first = rig_survey(&rig);
        rig_run_to(&rig, 600.0);
        const storm_statistics last = rig_survey(&rig);
        CHECK(magnitude(last.w) == 0.0 && magnitude(last.theta) == 0.0, "%s: w %g, theta %g",
              GRIDS[g], magnitude(last.w), magnitude(last.theta));
        CHECK(last.u.greatest == first.u.greatest && last.mass[FIELD_QV] == first.mass[FIELD_QV],
              "%s", GRIDS[g]);
        rig_close(&rig);
    }
}

/* A wave of v, which does not act on a flat flow, goes once around the channel at a Courant number
 * so small that the error is that of space. The same for a tracer. */
static double error_after_a_lap(const char *name, int order, int cells) {
    char sets[256];
    snprintf(sets, sizeof sets, CHANNEL "e_we=%d dx=%d time_step=1 e_vert=5", cells + 1,
             3200 / cells);
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", sets);
    rig.storm.dynamics.momentum.horizontal = rig.storm.dynamics.scalars.horizontal = order;
    rig.storm.tracer_count = 1;
    rig.storm.advects_monotonically[OF_TRACERS] = false; /* which would clip the crests */
    rig_create(&rig);
    const int field = rig_field(&rig, name);
    fill(&rig, FIELD_U, 8.0f);
    FOR_EACH_POINT (&rig, field, x, y, z) {
        *rig_at(&rig, field, x, y, z) = (float)(1.5 + sin(2.0 * M_PI * x / cells));
    }
    rig_begin(&rig);
    rig_run_to(&rig, 400.0);
    rig_fetch(&rig);
    double squares = 0.0;
    for (int x = 0; x < cells; x++)
        squares += pow(*rig_at(&rig, field, x, 0, 1) - 1.5 - sin(2.0 * M_PI * x / cells), 2.0);
    rig_close(&rig);
    return sqrt(squares / cells);
}

static void advection_converges_at_its_order(void) {
    static const char *const FIELDS[] = {"v", "tracer1"};
    for (int f = 0; f < COUNT_OF(FIELDS); f++)
        for (int order = 3; order <= 5; order += 2) {
            const double measured = log2(error_after_a_lap(FIELDS[f], order, 16) /
                                         error_after_a_lap(FIELDS[f], order, 32));
            CHECK(fabs(measured - order) < 0.2, "%s: %g, not %d", FIELDS[f], measured, order);
        }
}

static void a_tracer_with_sharp_edges_stays_positive_and_whole(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", "e_we=81 dx=250 e_vert=41 time_step=5 dz_lowest=150");
    rig.storm.tracer_count = 1;
    rig.storm.tracers[0] = (case_region){{9000.0, 0.0, 1000.0}, {10500.0, 1.0, 2500.0}};
    rig_start(&rig);
    double mass[2] = {0}, least = 0.0, highest = 0.0;
    for (int time = 0; time < 2; time++) {
        rig_run_to(&rig, 900.0 * time);
        rig_fetch(&rig);
        FOR_EACH_POINT (&rig, rig_field(&rig, "tracer1"), x, y, z) {
            const double q = *rig_at(&rig, rig_field(&rig, "tracer1"), x, y, z);
            mass[time] += q * rig.storm.level[z].density * cell_width(&rig.storm.z, z);
            least = fmin(least, q);
            highest = q > 0.1 ? fmax(highest, cell_middle(&rig.storm.z, z)) : highest;
        }
    }
    CHECK(least == 0.0 && highest > 6000.0, "down to %g, and up to %g m", least, highest);
    CHECK_NEAR(mass[1], mass[0], 1e-6);
    rig_close(&rig);
}

static double all_water(const storm_statistics *s) {
    return statistics_water(s);
}

static void check_divergence(const storm_statistics *s, const char *name) {
    CHECK(s->divergence_after <= fmax(1e-4 * s->divergence_before, s->divergence_rounding),
          "%s: %g of %g is left; rounding is %g", name, s->divergence_after, s->divergence_before,
          s->divergence_rounding);
}

#define SMALL_STORM                                                                                \
    "e_we=21 e_sn=19 dx=2000 dy=2000 e_vert=25 time_step=12 bubble_x=20000 bubble_y=18000 "

static void a_closed_storm_keeps_its_water_for_an_hour(void) {
    storm_rig rig;
    rig_load(&rig, &world, "supercell",
             SMALL_STORM "open_xs=f open_xe=f open_ys=f open_ye=f periodic_x=t symmetric_ys=t "
                         "symmetric_ye=t mix_full_fields=t dz_lowest=300");
    rig_start(&rig);
    const storm_statistics first = rig_survey(&rig);
    rig_run_to(&rig, 3600.0);
    const storm_statistics last = rig_survey(&rig);
    CHECK(last.rain_mass > 0.005 * all_water(&first), "only %g kg of rain", last.rain_mass);
    CHECK_NEAR(all_water(&last), all_water(&first), 1e-5);
    rig_close(&rig);
}

static void the_greatest_rain_is_much_the_same_in_a_moving_frame(void) {
    static const char *const FRAMES[] = {"frame_u=0 frame_v=0", "frame_u=12.5 frame_v=3"};
    double most[2];
    for (int f = 0; f < 2; f++) {
        char sets[256];
        snprintf(sets, sizeof sets, SMALL_STORM "e_we=33 %s", FRAMES[f]);
        storm_rig rig;
        rig_load(&rig, &world, "supercell", sets);
        rig_start(&rig);
        rig_run_to(&rig, 3000.0);
        most[f] = rig_survey(&rig).most_rain;
        rig_close(&rig);
    }
    CHECK(most[0] > 1.0, "only %g mm of rain", most[0]);
    CHECK_NEAR(most[1], most[0], 0.3);
}

/* The bubble rises steadily, so a step too many or too few would show. */
static void a_head_start_shortens_the_first_step_alone(void) {
    static const struct {
        const char *sets;
        int64_t ticks;
        double head_start, end;
    } RUNS[] = {{"time_step=0.5", 0, 0.0, 8.5}, {"time_step=4", 3, 0.5, 12.0}};
    double w[2];
    for (int r = 0; r < 2; r++) {
        storm_rig rig;
        char sets[128];
        snprintf(sets, sizeof sets, SMALL_STORM "%s", RUNS[r].sets);
        rig_load(&rig, &world, "supercell", sets);
        rig_create(&rig);
        rig.state->ticks = RUNS[r].ticks;
        rig.state->head_start = RUNS[r].head_start;
        rig_begin(&rig);
        rig_run_to(&rig, RUNS[r].end);
        w[r] = rig_survey(&rig).w.greatest;
        rig_close(&rig);
    }
    CHECK_NEAR(w[1], w[0], 0.01);
}

static void stretch(case_axis *axis) {
    const double length = axis->face[axis->cells];
    for (int f = 0; f <= axis->cells; f++)
        axis->face[f] += 0.08 * length * sin(2.0 * M_PI * f / axis->cells);
}

static void every_step_leaves_no_divergence_on_any_sides_and_stretching(void) {
    static const side_kind SIDES[][4] = {
        {SIDE_OPEN, SIDE_OPEN, SIDE_OPEN, SIDE_OPEN},
        {SIDE_WALL, SIDE_WALL, SIDE_WALL, SIDE_WALL},
        {SIDE_PERIODIC, SIDE_PERIODIC, SIDE_PERIODIC, SIDE_PERIODIC},
        {SIDE_WALL, SIDE_OPEN, SIDE_PERIODIC, SIDE_PERIODIC}};
    for (int s = 0; s < 2 * COUNT_OF(SIDES); s++) {
        storm_rig rig;
        rig_load(&rig, &world, "supercell", s % 2 ? SMALL_STORM "dz_lowest=150" : SMALL_STORM);
        storm_case *storm = &rig.storm;
        storm->x.low = SIDES[s / 2][0], storm->x.high = SIDES[s / 2][1];
        storm->y.low = SIDES[s / 2][2], storm->y.high = SIDES[s / 2][3];
        if (s % 2)
            stretch(&storm->x), stretch(&storm->y);
        rig_start(&rig);
        for (int step = 1; step <= 12; step++) {
            MUST(rig_try_step(&rig));
            const storm_statistics now = rig_survey(&rig);
            char name[32];
            snprintf(name, sizeof name, "grid %d, step %d", s, step);
            check_divergence(&now, name);
            CHECK(step == 1 || now.divergence_before > 100.0 * now.divergence_after,
                  "%s: there was none to remove", name);
        }
        rig_close(&rig);
    }
}

/* Long open domains swing their mean pressure most, and thin layers magnify its rounding. */
static void a_swinging_mean_pressure_leaves_no_divergence_in_thin_layers(void) {
    storm_rig rig;
    rig_load(&rig, &world, "squall_line", "dx=2000 e_we=101 time_step=6 dz_lowest=30");
    rig_start(&rig);
    for (int minute = 1; minute <= 90; minute++) {
        rig_run_to(&rig, 60.0 * minute);
        const storm_statistics now = rig_survey(&rig);
        check_divergence(&now, "a squall line");
    }
    rig_close(&rig);
}

/* The mean square of w in the middle 40 km, after a cold bubble's waves have had time to leave. */
static double waves_left(side_kind sides) {
    storm_rig rig;
    rig_load(&rig, &world, "supercell",
             "e_we=41 e_sn=3 mp_physics=0 bubble_x=20000 bubble_z=7000 bubble_amplitude=-0.5 "
             "bubble_radius_z=6000 damp_opt=0 frame_u=0 frame_v=0 time_step=10");
    rig.storm.x.low = rig.storm.x.high = sides;
    for (int k = 0; k < rig.storm.z.cells; k++)
        rig.storm.level[k].u = rig.storm.level[k].v = 0.0;
    rig_start(&rig);
    rig_run_to(&rig, 3600.0);
    rig_fetch(&rig);
    double squares = 0.0;
    FOR_EACH_POINT (&rig, FIELD_W, x, y, z) {
        squares += pow(*rig_at(&rig, FIELD_W, x, y, z), 2.0);
    }
    rig_close(&rig);
    return squares;
}

static void waves_leave_through_open_sides(void) {
    const double open = waves_left(SIDE_OPEN), walled = waves_left(SIDE_WALL);
    CHECK(open < 0.1 * walled, "%g against %g between walls", open, walled);
}

static void an_unstable_flow_is_stopped_with_its_place_and_time(void) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble", "time_step=30 bubble_amplitude=8");
    rig_start(&rig);
    pileus_status status = PILEUS_OK;
    while (status == PILEUS_OK && rig.state->step < 30)
        status = rig_try_step(&rig);
    CHECK(status == PILEUS_ERROR_RESULT, "status %d", status);
    char when[64];
    snprintf(when, sizeof when, "unstable at %d s", 30 * (int)rig.state->step);
    CHECK_HAS(test_error.message, when);
    CHECK_HAS(test_error.message, " km, z = 2.");
    CHECK_HAS(test_error.message, "time_step=15");
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_sounding_with_no_bubble_stays_exactly_as_it_is),
                               TEST(advection_converges_at_its_order),
                               TEST(a_tracer_with_sharp_edges_stays_positive_and_whole),
                               TEST(a_closed_storm_keeps_its_water_for_an_hour),
                               TEST(the_greatest_rain_is_much_the_same_in_a_moving_frame),
                               TEST(a_head_start_shortens_the_first_step_alone),
                               TEST(every_step_leaves_no_divergence_on_any_sides_and_stretching),
                               TEST(a_swinging_mean_pressure_leaves_no_divergence_in_thin_layers),
                               TEST(waves_leave_through_open_sides),
                               TEST(an_unstable_flow_is_stopped_with_its_place_and_time)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
