/* A storm in one corner, on up to eight ranks with unlike simulated GPUs. All times are the
 * devices' own, so every run is the same. The grid is a strip along y, whose few columns can be
 * shared finely. Along x, a GPU works on four at once. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "src/storm/placement/shares.h"
#include "src/storm/placement/tuner.h"
#include "tests/sim/sim.h"
#include "tests/storm/rig.h"

enum { RANKS = 8, SETTLING_STEPS = 10, FEW = 2, TRIAL_STEPS = 4, FAULTS = 3 };

static const double SMALL_LOSS = 0.1;
static const char *const UNEQUAL = "0.1,0.3";

static const char *const GRID = "e_we=5 e_sn=225 e_vert=17", *const TINY =
                                                                 "e_we=25 e_sn=5 e_vert=7";

static void simulate(const char *speeds, const char *fault) {
    unsetenv("PILEUS_SIM_FAULT");
    setenv("PILEUS_SIM_DEVICES", "8", 1);
    setenv("PILEUS_SIM_SPEEDS", speeds, 1);
    if (fault)
        setenv("PILEUS_SIM_FAULT", fault, 1);
    sim_reset();
}

static void open_rig(storm_rig *rig, const rank_team *team, const char *grid,
                     pileus_device device) {
    rig_load(rig, team, "supercell", grid);
    rig->storm.bubbles[0].centre[AXIS_X] = rig->storm.bubbles[0].centre[AXIS_Y] = 3000.0;
    rig->hardware.device = device;
    rig_open_engine(rig);
}

static pileus_status start_storm(storm_rig *rig) {
    TRY(storm_model_create(&rig->engine, &rig->storm, true, &rig->model, &test_error));
    rig->state = storm_model_state(rig->model);
    FOR_EACH_FIELD (f, rig_table(rig), CONDENSATE)
        FOR_EACH_POINT (rig, f, x, y, z) {
            const bool is_stormy = 3 * x <= rig->storm.x.cells && 3 * y <= rig->storm.y.cells;
            *rig_at(rig, f, x, y, z) = is_stormy ? 1e-3f * (float)((x + y + z + f) % 3) : 0.0f;
        }
    return storm_model_begin(rig->model, &test_error);
}

static void run_steps(storm_rig *rig, int steps) {
    for (int step = 0; step < steps; step++)
        MUST(rig_try_step(rig));
}

/* Every rank of the world gets it. */
static uint64_t fingerprint_on_one_core(const char *grid, int steps) {
    rank_team team;
    uint64_t fingerprint = 0;
    if (team_of_first(1, &team)) {
        storm_rig rig;
        open_rig(&rig, &team, grid, PILEUS_DEVICE_CPU);
        MUST(start_storm(&rig));
        run_steps(&rig, steps);
        fingerprint = rig_fingerprint(&rig);
        rig_close(&rig);
        team_dissolve(&team);
    }
    team_of_first(0, &team);
    MPI_Bcast(&fingerprint, 1, MPI_UINT64_T, 0, world.all);
    return fingerprint;
}

typedef struct rank_share {
    double columns, modes;
} rank_share;

static void gather_shares(const storm_rig *rig, rank_share *shares) {
    const rank_share own = {(double)box_columns(rig->state->fields.layout.box),
                            storm_model_usage(rig->model).modes};
    team_gather(rig->team, &own, shares, sizeof own);
}

/* Gives what the last of the steps lost to imbalance. */
static double lost_after(storm_rig *rig, int steps, rank_share *shares) {
    run_steps(rig, steps);
    gather_shares(rig, shares);
    return storm_model_usage(rig->model).timeline->last.lost;
}

/* The devices are slow, so that latency hides their speeds no more than on a large grid. */
static void shares_follow_the_speeds_and_again_after_a_device_halves_its_own(void) {
    enum { SLOWEST = 7, MIDDLING = 5, FASTEST = 6 }; /* of those outside the storm */
    simulate(".01,.02,.03,.025,.035,.02,.04,.01", NULL);
    storm_rig rig;
    rank_share before[RANKS], after[RANKS];
    open_rig(&rig, &world, GRID, PILEUS_DEVICE_AUTO);
    MUST(storm_tune(rig.engine.context, &rig.engine.known, 0.0, NULL, &test_error));
    MUST(start_storm(&rig));
    const double settled = lost_after(&rig, SETTLING_STEPS, before);
    CHECK(before[FASTEST].columns > 1.7 * before[MIDDLING].columns &&
              before[MIDDLING].columns > 1.7 * before[SLOWEST].columns &&
              before[SLOWEST].columns > before[0].columns,
          "the columns do not follow the speeds and the storm");
    CHECK(before[FASTEST].modes > before[MIDDLING].modes &&
              before[MIDDLING].modes > before[SLOWEST].modes,
          "the modes do not follow the speeds");
    simulate(".01,.02,.03,.025,.035,.02,.02,.01", NULL);
    const double upset = lost_after(&rig, 1, after),
                 settled_again = lost_after(&rig, SETTLING_STEPS - 1, after);
    CHECK_NEAR(after[FASTEST].columns, before[FASTEST].columns * (2.0 / 17.0) / (4.0 / 19.0), 0.15);
    CHECK(after[FASTEST].modes < before[FASTEST].modes, "the slowed device kept its modes");
    CHECK(settled < SMALL_LOSS && upset > 0.3 && settled_again < SMALL_LOSS, "the losses");
    printf("imbalance: %.1f%% before, %.1f%% at the change, %.1f%% after ... ", 100.0 * settled,
           100.0 * upset, 100.0 * settled_again);
    CHECK(rig_fingerprint(&rig) == fingerprint_on_one_core(GRID, 2 * SETTLING_STEPS), "the bits");
    rig_close(&rig);
}

typedef struct trial {
    pileus_status status;
    pileus_error error;
    uint64_t fingerprint;
    rank_share shares[FEW];
    int moves;
    bool kept_gpu;
    long calls[TRIAL_STEPS + 3]; /* of CUDA: after the opening, the start, each step and a fetch */
} trial;

static pileus_status try_steps(storm_rig *rig, trial *how) {
    how->calls[0] = sim_counts_of(world.rank).calls;
    TRY(start_storm(rig));
    for (int step = 0; step <= TRIAL_STEPS; step++) {
        how->calls[1 + step] = sim_counts_of(world.rank).calls;
        if (step < TRIAL_STEPS)
            TRY(rig_try_step(rig));
    }
    gather_shares(rig, how->shares);
    how->moves = storm_model_usage(rig->model).timeline->moves;
    TRY(rig_try_fetch(rig));
    how->calls[TRIAL_STEPS + 2] = sim_counts_of(world.rank).calls;
    return rig_try_step(rig);
}

/* On the first few ranks, whose devices start with equal rates. All get rank 1's account. */
static trial run_trial(pileus_device device) {
    rank_team team;
    trial how = {0};
    if (team_of_first(FEW, &team)) {
        storm_rig rig;
        open_rig(&rig, &team, TINY, device);
        how.status = try_steps(&rig, &how);
        how.error = test_error;
        CHECK(team_sum(&team, how.status) == FEW * how.status, "the ranks ended differently");
        if (how.status == PILEUS_OK)
            how.fingerprint = rig_fingerprint(&rig);
        how.kept_gpu = rig.engine.gpu != NO_GPU;
        rig_close(&rig);
        team_dissolve(&team);
    }
    team_of_first(0, &team);
    MPI_Bcast(&how, sizeof how, MPI_BYTE, 1, world.all);
    return how;
}

static void a_device_found_far_too_slow_gets_nothing(void) {
    simulate("1,0.001", NULL);
    const trial how = run_trial(PILEUS_DEVICE_AUTO);
    CHECK(how.shares[1].columns == 0.0 && how.shares[1].modes == 0.0, "%g columns and %g modes",
          how.shares[1].columns, how.shares[1].modes);
    CHECK(how.fingerprint == fingerprint_on_one_core(TINY, TRIAL_STEPS + 1), "the bits");
}

static void check_fault(long call, uint64_t expected) {
    char fault[64];
    snprintf(fault, sizeof fault, "1:call:%ld", call);
    simulate(UNEQUAL, fault);
    trial how = run_trial(PILEUS_DEVICE_AUTO);
    CHECK(how.fingerprint == expected && !how.kept_gpu, "with the fault %s", fault);
    simulate(UNEQUAL, fault);
    how = run_trial(PILEUS_DEVICE_GPU);
    CHECK(how.status == PILEUS_ERROR_DEVICE && strstr(how.error.message, "failed"),
          "with the fault %s and no fall-back: %s", fault, how.error.message);
}

/* The move is the first part of the step before the fetch. It fetches, frees and sets up. */
static void a_gpu_may_fail_in_the_set_up_a_move_or_a_fetch(void) {
    const uint64_t expected = fingerprint_on_one_core(TINY, TRIAL_STEPS + 1);
    simulate(UNEQUAL, NULL);
    const trial sound = run_trial(PILEUS_DEVICE_AUTO);
    const long *calls = sound.calls;
    CHECK(sound.moves == 1 && sound.fingerprint == expected, "%d moves", sound.moves);
    const long plain = calls[3] - calls[2], last_step = calls[TRIAL_STEPS],
               move = calls[TRIAL_STEPS + 1] - last_step - plain;
    REQUIRE(move > 100);
    for (long part = 1; part < 2 * FAULTS; part += 2) {
        check_fault(calls[0] + (calls[1] - calls[0]) * part / (2L * FAULTS), expected);
        check_fault(last_step + move * part / (2L * FAULTS), expected);
    }
    check_fault((calls[TRIAL_STEPS + 1] + calls[TRIAL_STEPS + 2]) / 2, expected);
}

/* The first GPU's share of the columns, where it is the faster of two that have this memory. */
static double share_within(int kilobytes) {
    setenv("PILEUS_SIM_MEMORY", formatted("%d000", kilobytes).text, 1);
    simulate("1,1", NULL);
    unsetenv("PILEUS_SIM_MEMORY");
    double share = 0.0;
    rank_team team;
    if (team_of_first(FEW, &team)) {
        storm_rig rig;
        open_rig(&rig, &team, "e_we=65 e_sn=65 e_vert=9", PILEUS_DEVICE_GPU);
        rig.engine.known.curve[KERNEL_CLEAR].at[0].mean *= team.rank == 0 ? 1.0 : 1.5;
        MUST(storm_model_create(&rig.engine, &rig.storm, true, &rig.model, &test_error));
        CHECK(rig.engine.context->device_bytes == 0, "the preparation keeps memory");
        MUST(storm_model_begin(rig.model, &test_error));
        share = (double)box_columns(storm_model_state(rig.model)->fields.layout.box) / (64 * 64);
        rig_close(&rig);
        team_dissolve(&team);
    }
    team_of_first(0, &team);
    MPI_Bcast(&share, 1, MPI_DOUBLE, 0, world.all);
    return share;
}

/* The even split takes 11.7 MB, and the balanced one 12.8. */
static void a_gpu_with_little_room_is_not_overfilled(void) {
    CHECK(share_within(12700) == 0.5, "the split does not fit");
    CHECK(share_within(14000) == 0.5, "the split leaves no room for what its estimate misses");
    CHECK(share_within(20000) > 0.55, "the split stays even where there is room");
}

/* Each try costs a run a copy of all its fields to the host. */
static void a_move_that_never_fits_is_tried_ever_more_rarely(void) {
    rank_team team;
    if (team_of_first(FEW, &team)) {
        storm_rig rig;
        storm_shares shares;
        open_rig(&rig, &team, TINY, PILEUS_DEVICE_CPU);
        MUST(shares_create(&shares, &rig.storm, &rig.engine, &test_error));
        const worker_model alike[STORM_WORKS] = {{.per_cell = 1e-3}, {.per_cell = 1e-3}};
        int tries = 0;
        for (int r = 0; r < FEW; r++)
            shares_set_rates(&shares, r, alike);
        for (int step = 0; step < 1000; step++) {
            for (int r = 0; r < FEW; r++)
                shares_observe(&shares, r, (double[]){1.0 + r, 1.0});
            if (shares_want_move(&shares, 1000) && ++tries)
                shares_settle(&shares, false);
        }
        CHECK(tries > 3 && tries < 12, "%d tries", tries);
        shares_free(&shares);
        rig_close(&rig);
        team_dissolve(&team);
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(shares_follow_the_speeds_and_again_after_a_device_halves_its_own),
        TEST(a_device_found_far_too_slow_gets_nothing),
        TEST(a_gpu_may_fail_in_the_set_up_a_move_or_a_fetch),
        TEST(a_gpu_with_little_room_is_not_overfilled),
        TEST(a_move_that_never_fits_is_tried_ever_more_rarely)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
