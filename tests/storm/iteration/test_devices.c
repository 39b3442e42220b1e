/* The pressure's iteration on any ranks and simulated GPUs, sound or not. It needs seven ranks. */
#include <stdlib.h>
#include <string.h>

#include "tests/sim/sim.h"
#include "tests/storm/iteration/rough.h"

enum { RANKS = 7, STEPS = 3 };

static const grid_case FLAT = {STRETCHED "e_we=38 e_sn=10 pressure_depth=2",
                               {LOOP, LOOP, WALL, OPEN}},
                       TINY = {HILL "e_we=6 e_sn=5 e_vert=7 dz_lowest=700",
                               {OPEN, WALL, LOOP, LOOP}};

typedef struct outcome {
    uint64_t bits;
    iteration_counts counts;
    bool kept_gpu;
} outcome;

static outcome finish(storm_rig *rig) {
    do {
        rig_step_to(rig, STEPS);
        rig_fetch(rig);
    } while (rig->state->step < STEPS);
    const outcome end = {rig_fingerprint(rig), counts_of(rig), rig->engine.gpu != NO_GPU};
    rig_close(rig);
    return end;
}

static void start(storm_rig *rig, const rank_team *team, const grid_case *grid,
                  pileus_device device) {
    load_rough(rig, team, grid, 100.0);
    rig->hardware.device = device;
    rig_start(rig);
}

/* The ranks that had no part sleep until the others come. */
static void share_from(int rank, void *data, int bytes) {
    rank_team all;
    team_of_first(world.size, &all);
    MPI_Bcast(data, bytes, MPI_BYTE, rank, all.all);
    team_dissolve(&all);
}

/* Rank 0's, on every rank of the world. */
static outcome run(const grid_case *grid, int ranks, pileus_device device) {
    rank_team team;
    outcome end = {0};
    if (team_of_first(ranks, &team)) {
        storm_rig rig;
        start(&rig, &team, grid, device);
        end = finish(&rig);
        team_dissolve(&team);
    }
    share_from(0, &end, sizeof end);
    return end;
}

static bool is_same(outcome a, outcome b) {
    return a.bits == b.bits && a.counts.iterations == b.counts.iterations &&
           a.counts.most == b.counts.most && a.counts.iterations > 0;
}

static void use_gpus(const char *devices, const char *fault) {
    setenv("PILEUS_SIM_DEVICES", devices, 1);
    setenv("PILEUS_SIM_FAULT", fault, 1);
    sim_reset();
}

/* The tiny grid leaves some of seven ranks with no columns. */
static void any_ranks_and_devices_take_the_same_iterations_to_the_same_bits(void) {
    const grid_case *const grids[] = {&ROUGH_CASES[2], &FLAT, &TINY};
    use_gpus("2", "");
    for (int g = 0; g < COUNT_OF(grids); g++) {
        const outcome alone = run(grids[g], 1, PILEUS_DEVICE_CPU);
        for (int ranks = 2 + g; ranks <= RANKS; ranks += g == 2 ? 3 : 2)
            CHECK(is_same(run(grids[g], ranks, PILEUS_DEVICE_CPU), alone), "grid %d, %d ranks", g,
                  ranks);
        const outcome on_gpus = run(grids[g], 1 + g, PILEUS_DEVICE_AUTO);
        CHECK(on_gpus.kept_gpu && is_same(on_gpus, alone), "grid %d on GPUs", g);
    }
}

/* Like a checkpoint, it hands on the fields' own points, and no halos or scratch arrays. */
static void a_restart_takes_the_same_iterations_to_the_same_bits(void) {
    if (world.rank > 0)
        return;
    storm_rig first, second;
    start(&first, &TEAM_ALONE, &ROUGH_CASES[2], PILEUS_DEVICE_CPU);
    rig_step_to(&first, STEPS - 1);
    rig_fetch(&first);
    load_rough(&second, &TEAM_ALONE, &ROUGH_CASES[2], 100.0);
    rig_create(&second);
    for (int f = 0; f < rig_table(&first)->first_column; f++)
        if (rig_table(&first)->has[f])
            FOR_EACH_POINT (&first, f, x, y, z) {
                *rig_at(&second, f, x, y, z) = *rig_at(&first, f, x, y, z);
            }
    second.state->step = first.state->step;
    second.state->ticks = first.state->ticks;
    rig_begin(&second);
    const int64_t before = counts_of(&first).iterations;
    rig_step_to(&first, STEPS);
    rig_step_to(&second, STEPS);
    CHECK(counts_of(&first).iterations - before == counts_of(&second).iterations, "the counts");
    rig_fetch(&first);
    rig_fetch(&second);
    for (int f = FIELD_U; f <= FIELD_THETA; f++)
        CHECK(field_digest(&TEAM_ALONE, &first.state->fields, f) ==
                  field_digest(&TEAM_ALONE, &second.state->fields, f),
              "field %d", f);
    rig_close(&first);
    rig_close(&second);
}

/* The arrays change places every 6 steps, and phases are timed every 12. A count of iterations that
 * has not come up before may still bring a few new graphs. */
static void a_gpu_reuses_its_graphs_and_sends_only_the_totals(void) {
    enum { WARM = 26, MORE = 12 };
    if (world.rank > 0)
        return;
    use_gpus("1", "");
    storm_rig rig;
    start(&rig, &TEAM_ALONE, &TINY, PILEUS_DEVICE_GPU);
    rig_forgo_copies(&rig);
    rig_step_to(&rig, WARM);
    const storm_usage before = storm_model_usage(rig.model);
    const long captures = sim_counts_of(0).captures;
    rig_step_to(&rig, WARM + MORE);
    const storm_usage after = storm_model_usage(rig.model);
    const double iterations = (double)(after.pressure.iterations - before.pressure.iterations),
                 waits = after.counts.host_waits - before.counts.host_waits;
    CHECK((double)(sim_counts_of(0).captures - captures) < 0.05 * waits, "%ld captures became %ld",
          captures, sim_counts_of(0).captures);
    CHECK(waits <= 2.0 * iterations + 4 * MORE, "%g waits for %g iterations", waits, iterations);
    CHECK(after.counts.host_bytes - before.counts.host_bytes < 1000.0 * waits, "too many bytes");
    rig_close(&rig);
}

/* How many kernels of a family the second rank's GPU has run in the middle of the second step. */
static long kernels_by_second_step(const char *family) {
    char fault[64];
    snprintf(fault, sizeof fault, "1:hang:1000000000:%s", family);
    use_gpus("2", fault);
    rank_team team;
    long count = 0;
    if (team_of_first(2, &team)) {
        storm_rig rig;
        start(&rig, &team, &TINY, PILEUS_DEVICE_AUTO);
        for (int step = 1; step <= 2; step++) {
            rig_step_to(&rig, step);
            count += sim_counts_of(1).targets;
        }
        rig_close(&rig);
        team_dissolve(&team);
    }
    share_from(1, &count, sizeof count);
    return count / 2;
}

static void a_fault_in_the_middle_of_a_solve_changes_no_bit(void) {
    static const struct {
        const char *kind, *family;
    } FAULTS[] = {{"fail", "reduction"}, {"idle", "reduction"}, {"nan", "batch"}};
    const uint64_t bits = run(&TINY, 1, PILEUS_DEVICE_CPU).bits;
    for (int f = 0; f < COUNT_OF(FAULTS); f++) {
        char fault[64];
        snprintf(fault, sizeof fault, "1:%s:%ld:%s", FAULTS[f].kind,
                 kernels_by_second_step(FAULTS[f].family), FAULTS[f].family);
        use_gpus("2", fault);
        const outcome end = run(&TINY, 2, PILEUS_DEVICE_AUTO);
        CHECK(end.bits == bits && end.counts.solves > 1 + 3 * STEPS, "%s", fault);
    }
}

static void a_sound_gpu_is_not_blamed_for_ground_that_is_too_steep(void) {
    if (world.rank > 0)
        return;
    use_gpus("1", "");
    storm_rig rig;
    load_cliffs(&rig, &TEAM_ALONE);
    rig.hardware.device = PILEUS_DEVICE_GPU;
    rig_start(&rig);
    CHECK(rig_try_step(&rig) == PILEUS_ERROR_RESULT && strstr(test_error.message, "too steep") &&
              rig.state->setbacks > 1,
          "%s", test_error.message);
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(any_ranks_and_devices_take_the_same_iterations_to_the_same_bits),
        TEST(a_restart_takes_the_same_iterations_to_the_same_bits),
        TEST(a_gpu_reuses_its_graphs_and_sends_only_the_totals),
        TEST(a_fault_in_the_middle_of_a_solve_changes_no_bit),
        TEST(a_sound_gpu_is_not_blamed_for_ground_that_is_too_steep)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
