/* The solver on ranks that have a simulated GPU each. */
#include <stdio.h>
#include <stdlib.h>

#include "src/cli/process/session.h"
#include "src/device/engine.h"
#include "tests/gpu/lu/checked_run.h"
#include "tests/gpu/lu/solver_run.h"
#include "tests/sim/sim.h"

static rank_team team;
static int rank;

static solver_outcome run_on(const pileus_sparse *matrix, pileus_device device) {
    sim_reset();
    return run_solver_on_ranks(
        matrix, (pileus_options){.device = device, .gpu_index = rank},
        (pileus_lu_options){.rates = rates_with_cublas(true), .least_shared_flops = 1.0},
        MPI_COMM_WORLD);
}

static void subtrees_and_shared_fronts_go_to_each_ranks_gpu(void) {
    pileus_sparse matrix = cube_matrix(12);
    const solver_outcome first = run_on(&matrix, PILEUS_DEVICE_GPU);
    check_solved(&first, "on ranks");
    CHECK(first.report.ranks_used > 1, "one rank did it all");
    CHECK(first.report.factor.gpu_share > 0.9, "a share of %g", first.report.factor.gpu_share);
    CHECK(first.report.solve.gpu_share > 0.0 && sim_counts_of(rank).kernels > 0, "no sweep");
    CHECK(run_on(&matrix, PILEUS_DEVICE_GPU).hash == first.hash, "a repeat gave other bits");
    matrix_free(&matrix);
}

static void a_rank_with_no_gpu_works_with_those_that_have_one(void) {
    pileus_sparse matrix = delaying_matrix(150);
    const solver_outcome mixed = run_on(&matrix, rank == 1 ? PILEUS_DEVICE_CPU : PILEUS_DEVICE_GPU);
    check_solved(&mixed, "on mixed ranks");
    matrix_free(&matrix);
}

static void one_ranks_fault_is_survived_or_ends_them_all(void) {
    pileus_sparse matrix = cube_matrix(9);
    run_on(&matrix, PILEUS_DEVICE_AUTO);
    long downloads = sim_counts_of(1).downloads;
    MPI_Bcast(&downloads, 1, MPI_LONG, 1, MPI_COMM_WORLD);
    for (long at = downloads; at > 0; at -= at > downloads - 8 ? 2 : 8) {
        char fault[48];
        snprintf(fault, sizeof fault, "1:download:%ld", at);
        setenv("PILEUS_SIM_FAULT", fault, 1);
        const solver_outcome saved = run_on(&matrix, PILEUS_DEVICE_AUTO);
        check_solved(&saved, fault);
        CHECK(run_on(&matrix, PILEUS_DEVICE_GPU).status == PILEUS_ERROR_DEVICE,
              "%s was not reported on rank %d", fault, rank);
    }
    unsetenv("PILEUS_SIM_FAULT");
    matrix_free(&matrix);
}

static void one_ranks_wrong_numbers_are_found(void) {
    const char *const faults[] = {"1:wrong:1:job_batch", "2:wrong:1:sweep",
                                  "0:wrong:1:elimination"};
    pileus_sparse matrix = cube_matrix(9);
    for (int f = 0; f < 2 * COUNT_OF(faults); f++) {
        setenv("PILEUS_SIM_FAULT", faults[f / 2], 1);
        sim_reset();
        const pileus_options on = {.device = f % 2 ? PILEUS_DEVICE_GPU : PILEUS_DEVICE_AUTO,
                                   .gpu_index = rank};
        const checked_outcome outcome = run_checked(&matrix, on, MPI_COMM_WORLD);
        if (f % 2 == 0)
            check_right(&outcome, faults[f / 2]);
        CHECK(f % 2 == 0 || outcome.status == PILEUS_ERROR_DEVICE, "%s", faults[f / 2]);
        CHECK_HAS(f % 2 ? test_error.message : outcome.notice.message, "wrong numbers");
    }
    unsetenv("PILEUS_SIM_FAULT");
    matrix_free(&matrix);
}

/* Rank 1 is slowed, and rank 2's GPU dies while it is being calibrated. */
static void calibration_gives_each_rank_its_rate(void) {
    setenv("PILEUS_CACHE_DIR", "no-such-folder", 1);
    setenv("PILEUS_SIM_FAULT", "2:kernel:3", 1);
    sim_reset();
    rank_engine engine;
    pileus_lu_rates rates;
    double own = 0.0, all[3];
    const hardware_request request = {.threads = 1, .slowdown = rank == 1 ? 3 : 1};
    MUST(engine_open(&engine, &team, request, &test_error));
    MUST(engine_lu_rates(&engine, &rates, &own, &test_error));
    CHECK((engine.gpu == NO_GPU) == (rank == 2), "rank %d has GPU %d", rank, engine.gpu);
    CHECK(own >= rates.host_flops_per_second[8] && own > 0.0, "a rate of %g", own);
    team_gather(&team, &rates.gpu_flops_per_second[3], all, sizeof all[0]);
    CHECK_NEAR(all[0] / all[1], 3.0, 0.01);
    engine_close(&engine);
    unsetenv("PILEUS_SIM_FAULT");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(subtrees_and_shared_fronts_go_to_each_ranks_gpu),
                               TEST(a_rank_with_no_gpu_works_with_those_that_have_one),
                               TEST(one_ranks_fault_is_survived_or_ends_them_all),
                               TEST(one_ranks_wrong_numbers_are_found),
                               TEST(calibration_gives_each_rank_its_rate)};
    team = team_start();
    rank = team.rank;
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    team_finish(&team);
    return status;
}
