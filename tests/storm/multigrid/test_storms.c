/* Storms whose pressure comes from multigrid. It needs seven ranks. */
#include <math.h>
#include <stdlib.h>

#include "tests/sim/sim.h"
#include "tests/storm/rig.h"

enum { STEPS = 2 };

#define LOOP_X " periodic_x=t"
#define LOOP_Y " periodic_y=t"

static const char *const CASES[] = {
    "e_we=20 e_sn=12 symmetric_xe=t even_cells_x=7 stretch_x=1.1" LOOP_Y,
    "e_we=24 e_sn=18" LOOP_X LOOP_Y, "e_we=18 e_sn=14 dy=2500 symmetric_ys=t symmetric_ye=t",
    "e_we=22 e_sn=11 frame_u=0 frame_v=0 hill_shape='bell' hill_height=900 hill_half_width=2000"};

static void load(storm_rig *rig, const rank_team *team, int c, int depth) {
    char sets[512];
    snprintf(sets, sizeof sets,
             "e_vert=6 mp_physics=0 noise_amplitude=2 noise_top=9000 pressure_depth=%d %s", depth,
             CASES[c]);
    rig_load(rig, team, "supercell", sets);
}

static double greatest_difference(const storm_rig *a, const storm_rig *b) {
    double greatest = 0.0;
    for (int axis = 0; axis < AXES; axis++) {
        const int f = wind_field(axis);
        FOR_EACH_POINT (a, f, x, y, z)
            greatest =
                fmax(greatest, fabs((double)(*rig_at(a, f, x, y, z) - *rig_at(b, f, x, y, z))));
    }
    return greatest;
}

/* The winds reach 30 m/s, where one rounding is 2e-6. The greatest divergence is that of a few
 * roundings, and so varies by chance. */
static void it_agrees_with_the_direct_solver(void) {
    for (int c = world.rank; c < COUNT_OF(CASES); c += world.size) {
        storm_rig rigs[2];
        storm_statistics found[2];
        for (int n = 0; n < 2; n++) {
            load(&rigs[n], &TEAM_ALONE, c, 2 * n);
            rig_start(&rigs[n]);
            rig_step_to(&rigs[n], STEPS);
            found[n] = rig_survey(&rigs[n]);
            rig_fetch(&rigs[n]);
        }
        const double difference = greatest_difference(&rigs[0], &rigs[1]);
        CHECK(difference > 0.0 && difference < 2e-5, "case %d: the winds differ by %g m/s", c,
              difference);
        CHECK(found[1].divergence_after < 2.0 * found[0].divergence_after,
              "case %d left a divergence of %g, and the direct solver %g", c,
              found[1].divergence_after, found[0].divergence_after);
        rig_close(&rigs[0]);
        rig_close(&rigs[1]);
    }
}

typedef struct outcome {
    uint64_t bits;
    int64_t iterations;
    long kernels; /* of the second GPU, halfway through the last step */
    int gpus;
} outcome;

/* Every rank of the world gets the first rank's. */
static outcome run(int c, int ranks, pileus_device device) {
    rank_team team;
    outcome found = {0};
    if (team_of_first(ranks, &team)) {
        storm_rig rig;
        load(&rig, &team, c, 2);
        rig.hardware.device = device;
        rig_start(&rig);
        rig_step_to(&rig, STEPS - 1);
        const long before = sim_counts_of(1).kernels;
        rig_step_to(&rig, STEPS);
        found.kernels = (long)team_max(&team, 0.5 * (double)(before + sim_counts_of(1).kernels));
        found.bits = rig_fingerprint(&rig);
        found.iterations = storm_model_usage(rig.model).pressure.iterations;
        found.gpus = (int)team_sum(&team, rig.engine.gpu != NO_GPU);
        rig_close(&rig);
        team_dissolve(&team);
    }
    team_of_first(0, &team);
    MPI_Bcast(&found, sizeof found, MPI_BYTE, 0, world.all);
    return found;
}

static void it_has_the_same_bits_and_counts_on_any_ranks(void) {
    for (int c = 0; c < COUNT_OF(CASES); c++) {
        const outcome alone = run(c, 1, PILEUS_DEVICE_CPU);
        for (int ranks = 7 - c; ranks > 1; ranks -= COUNT_OF(CASES)) {
            const outcome shared = run(c, ranks, PILEUS_DEVICE_CPU);
            CHECK(shared.bits == alone.bits && shared.iterations == alone.iterations &&
                      alone.iterations > 3 * STEPS,
                  "case %d on %d ranks", c, ranks);
        }
    }
}

static void it_outlives_a_failed_gpu(void) {
    const outcome alone = run(0, 1, PILEUS_DEVICE_CPU);
    setenv("PILEUS_SIM_DEVICES", "2", 1);
    sim_reset();
    const outcome sound = run(0, 3, PILEUS_DEVICE_AUTO);
    CHECK(sound.bits == alone.bits && sound.iterations == alone.iterations && sound.gpus == 2,
          "two GPUs and a CPU differ from one CPU");
    char fault[64];
    snprintf(fault, sizeof fault, "1:kernel:%ld", sound.kernels);
    setenv("PILEUS_SIM_FAULT", fault, 1);
    sim_reset();
    const outcome failed = run(0, 3, PILEUS_DEVICE_AUTO);
    CHECK(failed.bits == alone.bits && failed.gpus == 1, "the fault %s left %d GPUs, or other bits",
          fault, failed.gpus);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(it_agrees_with_the_direct_solver),
                               TEST(it_has_the_same_bits_and_counts_on_any_ranks),
                               TEST(it_outlives_a_failed_gpu)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
