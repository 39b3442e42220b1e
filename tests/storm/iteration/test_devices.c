/* The pressure's iteration on any ranks and simulated GPUs, sound or not. The tests with GPUs
 * need two ranks. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tests/sim/sim.h"
#include "tests/storm/iteration/rough.h"

enum { STEPS = 3 };

static const grid_case FLAT = {STRETCHED "e_we=38 e_sn=10 pressure_depth=2",
                               {LOOP, LOOP, WALL, OPEN}},
                       TINY = {HILL "e_we=6 e_sn=5 e_vert=7 dz_lowest=700 pressure_depth=1",
                               {WALL, WALL, LOOP, LOOP}};

typedef struct outcome {
    uint64_t bits;
    iteration_counts counts;
} outcome;

static outcome finish(storm_rig *rig) {
    do {
        rig_step_to(rig, STEPS);
        rig_fetch(rig);
    } while (rig->state->step < STEPS);
    const outcome end = {rig_fingerprint(rig), counts_of(rig)};
    rig_close(rig);
    return end;
}

static void start(storm_rig *rig, const rank_team *team, const grid_case *grid,
                  pileus_device device) {
    load_rough(rig, team, grid, 100.0);
    rig->hardware.device = device;
    rig_start(rig);
}

static outcome run_alone(const grid_case *grid) {
    storm_rig rig;
    start(&rig, &TEAM_ALONE, grid, PILEUS_DEVICE_CPU);
    return finish(&rig);
}

static bool is_same(outcome a, outcome b) {
    return a.bits == b.bits && a.counts.iterations == b.counts.iterations &&
           a.counts.most == b.counts.most && a.counts.iterations > 0;
}

static void use_one_gpu(const char *fault) {
    setenv("PILEUS_SIM_DEVICES", "1", 1);
    setenv("PILEUS_SIM_FAULT", fault, 1);
    sim_reset();
}

/* The tiny grid has fewer levels than seven ranks, and leaves some of them with no columns. */
static void any_ranks_take_the_same_iterations_to_the_same_bits(void) {
    const grid_case *const grids[] = {&TINY, &FLAT, &ROUGH_CASES[2]};
    for (int ranks = 2; ranks <= world.size; ranks++) {
        const grid_case *grid = grids[(ranks - 1) % COUNT_OF(grids)];
        rank_team team;
        if (!team_of_first(ranks, &team))
            continue;
        storm_rig rig;
        start(&rig, &team, grid, PILEUS_DEVICE_CPU);
        const outcome shared = finish(&rig);
        CHECK(team.rank > 0 || is_same(shared, run_alone(grid)), "on %d ranks", ranks);
        team_dissolve(&team);
    }
}

/* Before the next step, the first rank hands on most of its columns and all its modes. */
static void force_move(storm_model *model) {
    const worker_model slow[STORM_WORKS] = {{.per_cell = 4.0}, {.per_cell = 100.0}},
                       fast[STORM_WORKS] = {{.per_cell = 1.0}, {.per_cell = 1.0}};
    for (int r = 0; r < world.size; r++)
        shares_set_rates(&model->shares, r, r == 0 ? slow : fast);
    model->shares.proposes[WORK_COLUMNS] = model->shares.proposes[WORK_MODES] = true;
    model->balances = model->wants_move = true;
}

static void a_move_from_a_gpu_changes_no_bit_or_count(void) {
    const grid_case *const grids[] = {&ROUGH_CASES[2], &FLAT};
    for (int g = 0; g < COUNT_OF(grids); g++) {
        use_one_gpu("");
        storm_rig rig;
        start(&rig, &world, grids[g], PILEUS_DEVICE_AUTO);
        rig_step_to(&rig, 1);
        const int modes = storm_model_usage(rig.model).modes;
        const size_t columns = box_columns(rig.state->fields.layout.box);
        force_move(rig.model);
        rig_step_to(&rig, 2);
        CHECK(storm_model_usage(rig.model).modes != modes &&
                  box_columns(rig.state->fields.layout.box) != columns &&
                  (rig.engine.gpu != NO_GPU) == (world.rank == 0),
              "grid %d kept its split, or lost its GPU", g);
        CHECK(is_same(finish(&rig), run_alone(grids[g])), "grid %d", g);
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
 * has not come up before may still bring a few new graphs. A step waits for each stage's true
 * residual, for the closed domain's constant, and at its end. */
static void a_gpu_reuses_its_graphs_and_sends_only_the_totals(void) {
    enum { WARM = 26, MORE = 12 };
    if (world.rank > 0)
        return;
    use_one_gpu("");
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
    CHECK(waits <= 2.0 * iterations + 5 * MORE, "%g waits for %g iterations", waits, iterations);
    CHECK(after.counts.host_bytes - before.counts.host_bytes < 1000.0 * waits, "too many bytes");
    rig_close(&rig);
}

/* How many kernels of a family the first rank's GPU has run in the middle of the second step. */
static long kernels_by_second_step(const char *family) {
    use_one_gpu(formatted("0:hang:1000000000:%s", family).text);
    storm_rig rig;
    start(&rig, &world, &TINY, PILEUS_DEVICE_AUTO);
    long count = 0;
    for (int step = 1; step <= 2; step++) {
        rig_step_to(&rig, step);
        count += sim_counts_of(0).targets;
    }
    rig_close(&rig);
    return count / 2;
}

static void check_fault(const char *kind, long kernel, const char *family) {
    const text_value fault = formatted("0:%s:%ld:%s", kind, GREATER(kernel, 1), family);
    use_one_gpu(fault.text);
    storm_rig rig;
    start(&rig, &world, &TINY, PILEUS_DEVICE_AUTO);
    const outcome end = finish(&rig), sound = run_alone(&TINY);
    CHECK(end.bits == sound.bits && end.counts.solves > sound.counts.solves, "%s", fault.text);
}

/* The second rank has no GPU, and must leave the solve with the first. */
static void a_fault_in_the_middle_of_a_solve_changes_no_bit(void) {
    const long reductions = kernels_by_second_step("reduction");
    check_fault("fail", reductions, "reduction");
    check_fault("idle", reductions, "reduction");
    check_fault("nan", kernels_by_second_step("batch"), "batch");
}

static void a_sound_gpu_is_not_blamed_for_ground_that_is_too_steep(void) {
    if (world.rank != 1)
        return;
    use_one_gpu("");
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
    const test_case tests[] = {TEST(any_ranks_take_the_same_iterations_to_the_same_bits),
                               TEST(a_move_from_a_gpu_changes_no_bit_or_count),
                               TEST(a_restart_takes_the_same_iterations_to_the_same_bits),
                               TEST(a_gpu_reuses_its_graphs_and_sends_only_the_totals),
                               TEST(a_fault_in_the_middle_of_a_solve_changes_no_bit),
                               TEST(a_sound_gpu_is_not_blamed_for_ground_that_is_too_steep)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
