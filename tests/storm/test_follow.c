/* Finding a storm and steering after it, with made-up updrafts and with the model. */
#include <stdlib.h>

#include "src/storm/follow.h"
#include "src/storm/inside.h"
#include "tests/sim/sim.h"
#include "tests/storm/channel.h"

/* A bell of w that turns about its axis, in km on the grid. */
typedef struct made_updraft {
    double x, y, w, vorticity;
} made_updraft;

static double made_wind(const storm_case *storm, const made_updraft *cell, int field, int x,
                        int y) {
    const double length = 1e-3 * storm->x.face[storm->x.cells];
    const double across = 1e-3 * (field == FIELD_U ? storm->x.face[x] : cell_middle(&storm->x, x)),
                 dx = storm->x.low == SIDE_PERIODIC ? remainder(across - cell->x, length)
                                                    : across - cell->x,
                 dy = 1e-3 * (field == FIELD_V ? storm->y.face[y] : cell_middle(&storm->y, y)) -
                      cell->y;
    const double bell = exp(-(dx * dx + dy * dy) / 12.0), turning = 500.0 * cell->vorticity;
    return bell * (field == FIELD_W ? cell->w : field == FIELD_U ? -turning * dy : turning * dx);
}

static void look_at(storm_rig *rig, double seconds, made_updraft a, made_updraft b) {
    rig_fetch(rig);
    for (int f = FIELD_U; f <= FIELD_W; f++)
        FOR_EACH_POINT (rig, f, x, y, z) {
            *rig_at(rig, f, x, y, z) =
                (float)(made_wind(&rig->storm, &a, f, x, y) + made_wind(&rig->storm, &b, f, x, y));
        }
    MUST(storm_model_take_up(rig->model, false, &test_error));
    rig->state->tracker.looked_at = seconds;
    tracker_look(&rig->state->tracker, &rig->model->subdomain, seconds);
}

static void start_still(storm_rig *rig, const char *sets) {
    rig_load(rig, &world, "nudged_supercell",
             formatted("e_we=31 e_sn=31 dx=2000 dy=2000 e_vert=10 mp_physics=0 nudging_z=2000 "
                       "follow_start_u=0 follow_start_v=0 %s",
                       sets)
                 .text);
    rig_start(rig);
}

static bool is_near(const storm_tracker *tracker, double x, double y) {
    return hypot(1e-3 * tracker->place[0] - x, 1e-3 * tracker->place[1] - y) < 0.7;
}

/* The half that is not wanted is the stronger. */
static void it_keeps_to_one_half_of_a_storm_that_splits(void) {
    for (int sense = -1; sense <= 1; sense += 2) {
        storm_rig rig;
        start_still(&rig, sense > 0 ? "" : "coriolis=-1e-4");
        for (int minute = 0; minute <= 12; minute++)
            look_at(&rig, 60.0 * minute, (made_updraft){30.0, 29.0 - minute, 20.0, 0.01 * sense},
                    (made_updraft){30.0, 31.0 + minute, 30.0, -0.01 * sense});
        const storm_tracker *tracker = &rig.state->tracker;
        CHECK(is_near(tracker, 30.0, 17.0) && tracker->motion[1] < -5.0,
              "it is at y = %g m, moving at %g m/s", tracker->place[1], tracker->motion[1]);
        rig_close(&rig);
    }
}

static void it_waits_for_a_storm_and_does_not_jump_to_a_distant_one(void) {
    const made_updraft none = {0}, own = {58.0, 20.0, 15.0, 0.0}, other = {30.0, 50.0, 50.0, 0.02};
    storm_rig rig;
    start_still(&rig, "periodic_x=t");
    const storm_tracker *tracker = &rig.state->tracker;
    look_at(&rig, 60.0, (made_updraft){30.0, 30.0, 3.0, 0.0}, none);
    CHECK(!tracker_has_storm(tracker) &&
              steered_velocity(tracker, &rig.storm, AXIS_X, 0.0f, 60.0) == 0.0f,
          "it follows a weak updraft");
    look_at(&rig, 120.0, own, none);
    look_at(&rig, 180.0, own, other);
    CHECK(is_near(tracker, 58.0, 20.0), "it is at %g, %g", tracker->place[0], tracker->place[1]);
    CHECK_NEAR(steered_velocity(tracker, &rig.storm, AXIS_X, 0.0f, 60.0), 1.0, 1e-6);
    look_at(&rig, 240.0, none, other);
    CHECK(tracker->seen_at == 180.0 &&
              fabsf(steered_velocity(tracker, &rig.storm, AXIS_X, 0.0f, 60.0)) < 0.01f,
          "it does not coast");
    look_at(&rig, 300.0, (made_updraft){58.0, 20.0, 40.0, 0.0}, none);
    look_at(&rig, 360.0, (made_updraft){58.0, 20.0, 7.0, 0.0}, none);
    CHECK(tracker->seen_at == 300.0, "it follows what is left of a strong storm");
    rig_close(&rig);
}

/* Drag, damping and the Coriolis force all act on a wind that departs from the sounding. */
static void winds_over_ground(bool changes, double winds[4]) {
    storm_rig rig;
    rig_load(&rig, &world, "dry_bubble",
             CHANNEL "frame_u=4 surface_drag=0.01 coriolis=0.003 damp_opt=2 zdamp=400 "
                     "dampcoef=0.004");
    rig_create(&rig);
    fill(&rig, FIELD_V, 5.0f);
    rig_begin(&rig);
    rig_run_to(&rig, 40.0);
    rig.storm.first_velocity[0] = changes ? -7.0f : 4.0f;
    rig.storm.first_velocity[1] = changes ? 2.0f : 0.0f;
    rig_run_to(&rig, 100.0);
    const storm_statistics s = rig_survey(&rig);
    memcpy(winds, (double[]){s.u.least, s.u.greatest, s.v.least, s.v.greatest}, 4 * sizeof *winds);
    CHECK_NEAR(frame_place(&rig.state->frame, AXIS_X, 100.0), changes ? -260.0 : 400.0, 1e-12);
    rig_close(&rig);
}

static void a_change_of_velocity_leaves_the_winds_over_the_ground_alone(void) {
    double steady[4], changed[4];
    winds_over_ground(false, steady);
    winds_over_ground(true, changed);
    for (int n = 0; n < 4; n++)
        CHECK(fabs(changed[n] - steady[n]) < 1e-3, "%g became %g", steady[n], changed[n]);
}

enum { STEPS = 18 };

/* A brief, strong updraft off the middle, which the grid turns back for. */
#define STEERED                                                                                    \
    "e_we=12 e_sn=10 e_vert=10 dx=2000 dy=2000 time_step=15 follow_storm=t follow_start_u=0.5 "    \
    "follow_start_v=-30 updraft_nudging=t nudging_x=5000 nudging_z=4000 nudging_radius_z=4000 "    \
    "nudging_radius_x=5000 nudging_radius_y=5000 nudging_speed=25 nudging_fade_s=15 "              \
    "nudging_end_s=55 damp_opt=3 w_damping=1 w_crit_cfl=0.1 surface_drag=0.002"

static uint64_t bits_on_gpus(const char *fault, int *gpus) {
    setenv("PILEUS_SIM_DEVICES", "2", 1);
    setenv("PILEUS_SIM_FAULT", fault, 1);
    if (!*fault)
        unsetenv("PILEUS_SIM_FAULT");
    sim_reset();
    storm_rig rig;
    rig_load(&rig, &world, "supercell", STEERED);
    rig.hardware.device = PILEUS_DEVICE_AUTO;
    rig_start(&rig);
    rig_forgo_copies(&rig);
    rig_step_to(&rig, STEPS);
    CHECK(tracker_has_storm(&rig.state->tracker) && rig.state->frame.velocity[0] < 0.0f,
          "it has not turned");
    *gpus = (int)team_sum(&world, rig.engine.gpu != NO_GPU);
    return rig_finish_at(&rig, STEPS);
}

static void the_bits_are_the_same_on_gpus_and_after_a_fault(void) {
    const uint64_t right = rig_hosts_bits(STEERED, STEPS);
    int gpus = 0;
    CHECK(bits_on_gpus("", &gpus) == right && gpus == 2, "%d GPUs, or other bits", gpus);
    long kernels = sim_counts_of(1).kernels;
    MPI_Bcast(&kernels, 1, MPI_LONG, 1, world.all);
    CHECK(bits_on_gpus(formatted("1:kernel:%ld", kernels * 3 / 4).text, &gpus) == right &&
              gpus == 1,
          "the fault left %d GPUs, or other bits", gpus);
}

/* The arrays change places in a cycle of six steps, and a step may lay the rain or not. */
static void fading_and_steering_need_no_new_graphs(void) {
    rank_team team;
    if (!team_of_first(1, &team))
        return;
    unsetenv("PILEUS_SIM_FAULT");
    sim_reset();
    storm_rig rig;
    rig_load(&rig, &team, "supercell", STEERED " nudging_end_s=450 mp_physics=0 follow_start_v=0");
    rig.hardware.device = PILEUS_DEVICE_GPU;
    rig_start(&rig);
    rig_forgo_copies(&rig);
    rig_step_to(&rig, 14);
    const long captures = sim_counts_of(0).captures;
    rig_step_to(&rig, 29);
    CHECK(sim_counts_of(0).captures == captures, "the fading was captured anew");
    rig_step_to(&rig, 60);
    CHECK(rig.state->frame.since > 800.0 && sim_counts_of(0).captures <= captures + 12,
          "%ld captures became %ld", captures, sim_counts_of(0).captures);
    rig_close(&rig);
    team_dissolve(&team);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(it_keeps_to_one_half_of_a_storm_that_splits),
                               TEST(it_waits_for_a_storm_and_does_not_jump_to_a_distant_one),
                               TEST(a_change_of_velocity_leaves_the_winds_over_the_ground_alone),
                               TEST(the_bits_are_the_same_on_gpus_and_after_a_fault),
                               TEST(fading_and_steering_need_no_new_graphs)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
