/* What a step asks of a lone GPU, by the program's own counts and by the simulated device's. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#include "tests/sim/sim.h"
#include "tests/storm/rig.h"
#include "tests/support/suite.h"

/* The arrays change places every 6 steps, and phases are timed every 12. */
enum { CYCLE = 12 };

static void start(storm_rig *rig, const char *sets) {
    sim_reset();
    rig_load(rig, &world, "supercell", sets);
    rig->hardware.device = PILEUS_DEVICE_GPU;
    rig_create(rig);
    rig->state->step = 1; /* a run's first step has more projections */
    rig_begin(rig);
    rig_forgo_copies(rig);
    MUST(cudaDeviceSynchronize()); /* the first halos belong to no step */
}

static work_counts counts_of_steps(storm_rig *rig, int steps) {
    const work_counts before = storm_model_usage(rig->model).counts;
    const sim_counts then = sim_counts_of(0);
    for (int step = 0; step < steps; step++)
        MUST(rig_try_step(rig));
    const work_counts after = storm_model_usage(rig->model).counts;
    const sim_counts now = sim_counts_of(0);
    CHECK_NEAR(after.kernels - before.kernels, (double)(now.kernels - then.kernels), 0.0);
    CHECK_NEAR(after.launches - before.launches, (double)(now.launches - then.launches), 0.0);
    CHECK_NEAR(after.host_waits - before.host_waits, (double)(now.waits - then.waits), 0.0);
    CHECK(now.uploads == then.uploads && now.downloads == then.downloads, "a step made copies");
    return (work_counts){(after.kernels - before.kernels) / steps,
                         (after.launches - before.launches) / steps,
                         (after.host_waits - before.host_waits) / steps,
                         (after.host_bytes - before.host_bytes) / steps};
}

/* The frame moves, so some of the steps lay their rain on the ground. */
static void check_one_graph(const char *sets) {
    storm_rig rig;
    start(&rig, sets);
    counts_of_steps(&rig, 2 * CYCLE);
    const long captures = sim_counts_of(0).captures;
    const work_counts counts = counts_of_steps(&rig, 3 * CYCLE);
    CHECK_NEAR(counts.launches, 1.0, 0.0);
    CHECK_NEAR(counts.host_waits, 1.0, 0.0);
    CHECK(captures > 0 && sim_counts_of(0).captures == captures, "%ld captures became %ld",
          captures, sim_counts_of(0).captures);
    rig_close(&rig);
}

static void a_step_is_one_graph_and_one_wait_and_soon_needs_no_capture(void) {
    check_one_graph(
        "e_we=12 e_sn=9 e_vert=9 tracer_top=2000 parcel_count_z=1 parcel_minutes=0,3,4");
    check_one_graph("e_we=7 e_sn=6 e_vert=5 mp_physics=10 history_fields=HEAT_*");
}

/* The count follows the plane, through the depth of the pressure's tree, and not the levels. */
static void a_step_on_512_by_512_columns_has_at_most_200_kernels(void) {
    storm_rig rig;
    start(&rig, "e_we=513 e_sn=513 e_vert=5");
    const double kernels = counts_of_steps(&rig, 1).kernels;
    enum { NOT_IN_EVERY_STEP = 6 }; /* a check of columns, and laying on the ground */
    CHECK(kernels + NOT_IN_EVERY_STEP <= 200.0, "it has %g", kernels);
    rig_close(&rig);
}

/* It lays five planes in every fourth step, and less than one may cross. */
static void only_the_edges_of_moving_ground_cross_the_bus(void) {
    double bytes[2];
    for (int moves = 0; moves < 2; moves++) {
        storm_rig rig;
        start(&rig,
              moves ? "e_we=41 e_sn=41 e_vert=5" : "e_we=41 e_sn=41 e_vert=5 frame_u=0 frame_v=0");
        bytes[moves] = counts_of_steps(&rig, CYCLE).host_bytes;
        rig_close(&rig);
    }
    const double more = bytes[1] - bytes[0];
    CHECK(more > 0.0 && more < 40.0 * 40.0 * sizeof(float) / 4.0, "it adds %g bytes a step", more);
}

static void steps_that_are_not_timed_share_their_time_as_the_timed_ones_did(void) {
    storm_rig rig;
    start(&rig, "e_we=12 e_sn=9 e_vert=9 frame_u=0 frame_v=0");
    storm_usage usage[4] = {0};
    for (int step = 0; step < COUNT_OF(usage); step++) {
        usage[step] = storm_model_usage(rig.model);
        MUST(rig_try_step(&rig));
    }
    for (int phase = 0; phase < PHASE_WAITING; phase++) {
        const double timed = usage[2].seconds[phase] - usage[1].seconds[phase];
        CHECK(timed > 0.0, "phase %d took no time", phase);
        CHECK_NEAR(usage[3].seconds[phase] - usage[2].seconds[phase], timed, 0.1);
    }
    rig_close(&rig);
}

#ifdef WATCHED /* only a build that watches every load and store can count this */
static void the_fields_kernels_move_under_a_kilobyte_a_cell(void) {
    storm_rig rig;
    start(&rig, "e_we=129 e_sn=129 e_vert=65");
    const sim_counts then = sim_counts_of(0);
    MUST(rig_try_step(&rig));
    const sim_counts now = sim_counts_of(0);
    const double cells = domain_cells(rig_table(&rig)->domain),
                 solves = (double)(now.moved_by_batches - then.moved_by_batches) / cells,
                 fields = (double)(now.moved_bytes - then.moved_bytes) / cells - solves;
    printf("%.0f bytes a cell, and %.0f in the pressure's solves ", fields, solves);
    CHECK(fields > 400.0 && fields < 1000.0, "they move %g bytes a cell", fields);
    rig_close(&rig);
}
#endif

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(a_step_is_one_graph_and_one_wait_and_soon_needs_no_capture),
        TEST(a_step_on_512_by_512_columns_has_at_most_200_kernels),
        TEST(only_the_edges_of_moving_ground_cross_the_bus),
        TEST(steps_that_are_not_timed_share_their_time_as_the_timed_ones_did),
#ifdef WATCHED
        TEST(the_fields_kernels_move_under_a_kilobyte_a_cell)
#endif
    };
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
