/* Updraft nudging and the damping of w, against their formulae. */
#include "src/storm/inside.h"
#include "src/storm/processes.h"
#include "tests/storm/channel.h"

static const double STAGE = 7.0;

static float first_w(int x, int y, int z) {
    return (float)((7 * x + 13 * y + 5 * z) % 41 - 20);
}

typedef double expected_w(const storm_case *storm, const double place[3], double w);

/* One stage's relaxation alone, which must change some of the faces and not all. */
static void check_stage(const char *sets, expected_w *expected) {
    storm_rig rig;
    rig_load(&rig, &world, "supercell", sets);
    const storm_case *storm = &rig.storm;
    rig_create(&rig);
    FOR_EACH_POINT (&rig, FIELD_W, x, y, z) {
        *rig_at(&rig, FIELD_W, x, y, z) = z % storm->z.cells ? first_w(x, y, z) : 0.0f;
    }
    rig_begin(&rig);
    subdomain *sub = &rig.model->subdomain;
    subdomain_set_nudging(sub, (float)nudging_rate(&storm->nudging, 1050.0));
    relax_updrafts(sub, &(rk_stage){.to = &sub->now, .dt = (float)STAGE});
    queue_run(sub->queue);
    subdomain_fetch(sub, &rig.state->fields);
    int changed = 0, kept = 0;
    FOR_EACH_POINT (&rig, FIELD_W, x, y, z) {
        const double place[] = {cell_middle(&storm->x, x), cell_middle(&storm->y, y),
                                storm->z.face[z]};
        const double was = z % storm->z.cells ? (double)first_w(x, y, z) : 0.0,
                     w = (double)*rig_at(&rig, FIELD_W, x, y, z);
        CHECK(z % storm->z.cells == 0 ? w == 0.0 : fabs(w - expected(storm, place, was)) < 2e-5,
              "%s: w is %g at %d, %d, %d", sets, w, x, y, z);
        ++*(w == was ? &kept : &changed);
    }
    CHECK(changed > 20 && kept > 20, "%s: %d faces changed and %d did not", sets, changed, kept);
    rig_close(&rig);
}

/* Half way through its fading, around (1 km, the middle, 1.5 km). */
static double nudged(const storm_case *storm, const double place[3], double w) {
    const double length = storm->x.face[storm->x.cells], x = fabs(place[0] - 1000.0);
    const double across = storm->x.low == SIDE_PERIODIC ? fmin(x, length - x) : x,
                 along = place[1] - 0.5 * storm->y.face[storm->y.cells];
    const double r = hypot(hypot(across, along) / 1e4, (place[2] - 1500.0) / 1500.0);
    const double target = 10.0 * pow(cos(M_PI_2 * r), 2.0), pull = STAGE * 0.5 * 0.5;
    return r < 1.0 && w < target ? (w + pull * target) / (1.0 + pull) : w;
}

#define NUDGED "updraft_nudging=t nudging_x=1000 bubble_amplitude=0 "

static void nudging_follows_its_formula_on_any_grid(void) {
    check_stage(NUDGED "e_we=26 e_sn=24", nudged);
    check_stage(NUDGED "e_we=31 e_sn=3 periodic_x=t", nudged);
    check_stage(NUDGED "e_we=22 e_sn=19 stretch_x=1.1 stretch_y=1.2 dz_lowest=200 periodic_x=t",
                nudged);
}

static double damped(const storm_case *storm, const double place[3], double w) {
    const double within = fmax(place[2] - storm->z.face[storm->z.cells] + 4000.0, 0.0);
    return w / (1.0 + STAGE * 5.0 * pow(sin(M_PI_2 * within / 4000.0), 2.0));
}

static void the_top_layers_damp_w_at_a_rate_that_no_forward_step_could_take(void) {
    check_stage("e_we=9 e_sn=7 damp_opt=3 dampcoef=5", damped);
}

/* dw/dt = -0.3 (Courant - 0.15), with the Courant number of the result. */
static double slowed(const storm_case *storm, const double place[3], double w) {
    (void)place;
    const double per_speed = case_dt(storm) / 500.0, pull = STAGE * 0.3;
    return fabs(w) * per_speed <= 0.15
               ? w
               : copysign((fabs(w) + pull * 0.15) / (1.0 + pull * per_speed), w);
}

static void only_winds_past_the_critical_courant_number_are_slowed(void) {
    check_stage("e_we=9 e_sn=7 w_damping=1 w_crit_cfl=0.15", slowed);
}

static double nudged_updraft(const char *step) {
    storm_rig rig;
    rig_load(&rig, &world, "supercell",
             formatted("updraft_nudging=t bubble_amplitude=0 mp_physics=0 e_we=16 e_sn=16 dx=4000 "
                       "dy=4000 e_vert=25 nudging_speed=6 nudging_end_s=800 time_step=%s",
                       step)
                 .text);
    rig_start(&rig);
    rig_run_to(&rig, 600.0);
    const double w = rig_survey(&rig).w.greatest;
    rig_run_to(&rig, 900.0);
    CHECK(rig.model->subdomain.nudging_rate == 0.0f, "the nudging has not ended");
    rig_close(&rig);
    return w;
}

/* The longer step is 30 times the nudging's own time. */
static void nudging_keeps_its_strength_at_a_long_step(void) {
    const double fine = nudged_updraft("10"), coarse = nudged_updraft("60");
    CHECK(fine > 4.5 && fine < 7.0 && fabs(coarse / fine - 1.0) < 0.15, "%g and %g m/s", fine,
          coarse);
}

/* In calm air on a fine grid, the nudging's inflow is all that bounds the step. */
static void nudging_is_stable_at_the_longest_step_that_a_case_allows(void) {
    storm_rig rig;
    rig_load(&rig, &world, "supercell",
             "updraft_nudging=t bubble_amplitude=0 mp_physics=0 shear_scale=0 frame_u=0 frame_v=0 "
             "e_we=81 e_sn=3 dx=500 e_vert=19 use_adaptive_time_step=t max_time_step=900");
    rig.storm.clock.step = rig.storm.clock.adaptive.least = rig.storm.clock.adaptive.most;
    rig_start(&rig);
    rig_run_to(&rig, 600.0);
    const double courant = rig_survey(&rig).courant;
    CHECK(courant > 0.5 && courant < 1.43, "the Courant number is %g", courant);
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(nudging_follows_its_formula_on_any_grid),
        TEST(the_top_layers_damp_w_at_a_rate_that_no_forward_step_could_take),
        TEST(only_winds_past_the_critical_courant_number_are_slowed),

        TEST(nudging_keeps_its_strength_at_a_long_step),
        TEST(nudging_is_stable_at_the_longest_step_that_a_case_allows)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
