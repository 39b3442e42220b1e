/* `pileus solve` and `pileus bench lu`, on small matrices of our own. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/statistics.h"
#include "src/matrix/matrix_file.h"
#include "tests/cli/residual.h"
#include "tests/linalg/scaled.h"

#define BANNER "%%MatrixMarket matrix coordinate real general\n"
#define SOLVE "solve -o x.mtx --balance off "
#define SIM "PILEUS_CUDA_MODULE=\"$SIM\""

enum { SIDE = 16, ORDER = SIDE * SIDE };

static void write_matrix(const char *path, const pileus_sparse *a) {
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fprintf(file, "%s%d %d %d\n", BANNER, a->n, a->n, (int)matrix_entries(a));
    for (int j = 0; j < a->n; j++)
        for (int64_t k = a->column_start[j]; k < a->column_start[j + 1]; k++)
            fprintf(file, "%d %d %.17g\n", a->row[k] + 1, j + 1, a->value[k]);
    MUST(fclose(file));
}

/* A grid's pattern with random values, which needs pivoting; three right-hand sides; an order. */
static void write_inputs(void) {
    pileus_sparse a;
    double b[3 * ORDER];
    uint64_t seed = 7;
    MUST(matrix_of_grid((grid_size){2, {SIDE, SIDE}}, &a, &test_error));
    for (int64_t k = 0; k < matrix_entries(&a); k++)
        matrix_writable(&a).value[k] = random_uniform(&seed) - 0.5;
    write_matrix("a.mtx", &a);
    matrix_free(&a);
    for (int k = 0; k < COUNT_OF(b); k++)
        b[k] = random_uniform(&seed);
    MUST(matrix_write_columns("b.mtx", &(dense_columns){ORDER, 3, b}, &test_error));
    MUST(shell("seq %d -1 1 >order.txt", ORDER)->status);
    write_text("two.mtx", BANNER "2 2 3\n1 1 2\n1 2 1\n2 2 4\n");
}

static double reported(const char *key) {
    return json_number_at("r.json", "%s", key);
}

static void the_report_has_its_keys(void) {
    const outcome *result = pileus(1, "solve a.mtx -o x.mtx --json r.json");
    CHECK_HAS(result->out, "Backward error");
    check_solved(result, "a.mtx", NULL, false);
    const char *const positive[] = {
        "analyse_s",       "factor_s",        "solve_s",    "flops",
        "predicted_flops", "predicted_bytes", "peak_bytes", "phases.factor.seconds"};
    for (int k = 0; k < COUNT_OF(positive); k++)
        CHECK(reported(positive[k]) > 0.0, "%s is %g", positive[k], reported(positive[k]));
    CHECK(reported("backward_error") <= 1e-14 && reported("error_from_ones") < 1e-8 &&
              reported("condition") > 1.0 && reported("fill") > 1.0 &&
              reported("input.n") == ORDER && reported("ranks.0.share") == 1.0,
          "%s", shell("cat r.json")->out);
    CHECK_HAS(json_text_at("r.json", "phases.solve.device"), "cpu");
}

static void pipes_serve_at_both_ends(void) {
    write_text("side.mtx", BANNER "2 1 2\n1 1 1\n2 1 2.5\n");
    const outcome *result = shell(
        "cat two.mtx | \"$PILEUS\" solve - side.mtx -o - --balance off --transpose; echo end");
    CHECK(strcmp(result->out, "%%MatrixMarket matrix array real general\n2 1\n0.5\n0.5\nend\n") ==
              0,
          "%s%s", result->out, result->err);
}

static void ranks_share_the_work_only_above_the_limit(void) {
    check_solved(
        pileus(3, SOLVE "a.mtx b.mtx --transpose --ordering metis --share-above 0 --json r.json"),
        "a.mtx", "b.mtx", true);
    double shares = 0.0;
    for (int rank = 0; rank < 3; rank++)
        shares += json_number_at("r.json", "ranks.%d.share", rank);
    CHECK_NEAR(shares, 1.0, 1e-12);
    CHECK(reported("ranks_used") == 3.0 && reported("ranks.0.share") < 0.9, "it was not shared");
    CHECK_HAS(json_text_at("r.json", "ordering"), "metis");
    check_solved(pileus(2, SOLVE "a.mtx --ordering order.txt --pivot-threshold 1 --json r.json"),
                 "a.mtx", NULL, false);
    CHECK(reported("ranks_used") == 1.0, "a small matrix was shared");
    CHECK_HAS(json_text_at("r.json", "ordering"), "given");
}

static void an_empty_matrix_solves(void) {
    write_text("empty.mtx", BANNER "0 0 0\n");
    check_solved(pileus(1, SOLVE "empty.mtx --json r.json"), "empty.mtx", NULL, false);
    CHECK(reported("backward_error") == 0.0, "the report is incomplete");
}

static void a_singular_matrix_leaves_no_file(void) {
    write_text("s.mtx", BANNER "3 3 3\n1 1 1\n1 2 1\n3 3 1\n");
    check_unsolved(pileus(2, SOLVE "s.mtx"), 1, "structurally singular");
    write_text("s.mtx", BANNER "2 2 4\n1 1 1\n1 2 2\n2 1 2\n2 2 4\n");
    const outcome *result = pileus(1, SOLVE "s.mtx --save-factors s.h5");
    check_unsolved(result, 1, "singular");
    CHECK(!strstr(result->err, "--accept") && access("s.h5", F_OK) != 0, "%s", result->err);
}

/* The condition of [1 1; 1 1+d] is about 4/d. */
static void ill_conditioning_is_told(void) {
    write_text("s.mtx", BANNER "2 2 4\n1 1 1\n1 2 1\n2 1 1\n2 2 1.0000000000000002\n");
    const outcome *result = pileus(1, SOLVE "s.mtx");
    check_unsolved(result, 1, "singular to working precision");
    CHECK_HAS(result->err, "e+16");
    CHECK_HAS(result->err, "--accept-ill-conditioned");
    result = pileus(1, SOLVE "s.mtx --accept-ill-conditioned --quiet");
    CHECK_HAS(result->err, "warning: the matrix is singular to working precision");
    check_solved(result, "s.mtx", NULL, false);
    write_text("s.mtx", BANNER "2 2 4\n1 1 1\n1 2 1\n2 1 1\n2 2 1.0000000000001\n");
    CHECK_HAS(pileus(1, SOLVE "s.mtx")->err, "warning: the matrix is ill-conditioned");
    MUST(remove("x.mtx"));
}

static void penalty_rows_give_the_right_solution_and_no_warning(void) {
    const char *const ways[] = {"--save-factors p.h5", "--factors p.h5 --transpose",
                                "--share-above 0"};
    pileus_sparse a = sample_penalty(8, 1e30);
    write_matrix("p.mtx", &a);
    matrix_free(&a);
    for (int w = 0; w < COUNT_OF(ways); w++) {
        const outcome *result = pileus(1 + w / 2, SOLVE "p.mtx --json r.json %s", ways[w]);
        CHECK(!strstr(result->err, "warning"), "%s", result->err);
        check_solved(result, "p.mtx", NULL, w == 1);
        CHECK(reported("error_from_ones") < 1e-12 && reported("condition") < 1e3 &&
                  reported("componentwise_error") <= 1e-14,
              "%s", shell("cat r.json")->out);
    }
}

/* The first unknown's column is 1e-14 of the second's, so b holds only two digits of it. */
static void a_loss_of_digits_that_scaling_hides_is_told(void) {
    write_text("s.mtx", BANNER "2 2 4\n1 1 1e-14\n1 2 1\n2 1 -1e-14\n2 2 1\n");
    CHECK_HAS(pileus(1, SOLVE "s.mtx --json r.json")->err, "ill-conditioned in the units");
    CHECK(reported("condition") > 1e13, "a condition of %g", reported("condition"));
    write_text("side.txt", "2\n0\n");
    const outcome *result = pileus(1, SOLVE "s.mtx side.txt");
    CHECK(!strstr(result->err, "warning"), "%s", result->err);
    check_solved(result, "s.mtx", "side.txt", false);
}

static void a_gpu_that_goes_wrong_is_blamed(void) {
    const char *fault = SIM " PILEUS_SIM_FAULT=0:wrong:1:job_batch";
    const outcome *result = pileus_with(fault, 1, SOLVE "a.mtx --device gpu");
    check_unsolved(result, 1, "gives wrong numbers");
}

/* A file in the place of Open MPI's shared folder fails every start that uses that folder. */
static void a_lone_rank_shares_no_folder_and_leaves_none(void) {
    MUST(shell("mkdir tmp && touch tmp/ompi.$(hostname -s).$(id -u) && ls -A tmp >before")->status);
    check_solved(pileus_with("TMPDIR=\"$PWD/tmp\"", 1, SOLVE "two.mtx"), "two.mtx", NULL, false);
    check_success(shell("ls -A tmp | cmp - before"));
}

static void saved_factors_serve_only_their_matrix(void) {
    check_solved(pileus(2, SOLVE "a.mtx --save-factors f.h5 --share-above 0"), "a.mtx", NULL,
                 false);
    check_solved(pileus(1, SOLVE "a.mtx b.mtx --factors f.h5 --json r.json"), "a.mtx", "b.mtx",
                 false);
    CHECK(reported("load_s") > 0.0 && reported("factor_s") == 0.0, "it factored again");
    check_unsolved(pileus(1, SOLVE "two.mtx --factors f.h5"), 2, "f.h5");
}

static void bad_usage_costs_no_file(void) {
    MUST(shell("cp a.mtx kept.mtx && ln -s a.mtx link.mtx")->status);
    check_unsolved(pileus(1, "solve a.mtx -o link.mtx"), 2, "would replace a.mtx");
    check_unsolved(pileus(1, "solve - -o a.mtx <a.mtx"), 2, "would replace");
    check_unsolved(pileus(1, SOLVE "a.mtx --save-factors ./x.mtx"), 2, "would replace");
    check_unsolved(pileus(1, SOLVE "absent.mtx --save-factors none/f.h5"), 2, "folder does not");
    check_unsolved(pileus(1, SOLVE "a.mtx --ordering colamd"), 2, "auto|amd|metis|landmarks");
    check_unsolved(pileus(2, SOLVE "two.mtx b.mtx"), 2, "b.mtx, line 2");
    check_failure(pileus(1, "bench lu 2000x2000x2000"), 2, "a grid is two or three");
    check_failure(pileus(1, "solve two.mtx --balance off -o /dev/full"), 1, "/dev/full");
    check_success(shell("cmp a.mtx kept.mtx"));
}

static void benchmarks_of_host_and_gpu_can_be_compared(void) {
    const outcome *result =
        pileus_with(SIM, 1, "bench lu 12x10 --steps 2 --balance off --json r.json");
    check_success(result);
    CHECK_HAS(result->out, "GPU fronts");
    CHECK_HAS(result->out, "not measurements");
    CHECK(reported("input.n") == 120.0 && reported("factor_s") > 0.0 &&
              reported("backward_error") <= 1e-14 && reported("results.1.step_us") == 2.0 &&
              reported("by_size.0.fronts") > 0.0,
          "%s", result->out);
    CHECK_HAS(json_text_at("r.json", "ranks.0.device"), "cuda:0");
    check_success(pileus(1, "bench compare r.json r.json --backends cpu,cuda --json c.json"));
    CHECK(json_number_at("c.json", "rows") == 6.0, "the phases do not pair");
    result = pileus(2, "bench lu a.mtx --steps 1 --share-above 0 --balance off");
    check_success(result);
    CHECK_HAS(result->out, "the host alone");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    write_inputs();
    const test_case tests[] = {TEST(the_report_has_its_keys),
                               TEST(pipes_serve_at_both_ends),
                               TEST(ranks_share_the_work_only_above_the_limit),
                               TEST(an_empty_matrix_solves),
                               TEST(a_singular_matrix_leaves_no_file),
                               TEST(ill_conditioning_is_told),
                               TEST(penalty_rows_give_the_right_solution_and_no_warning),
                               TEST(a_loss_of_digits_that_scaling_hides_is_told),
                               TEST(a_gpu_that_goes_wrong_is_blamed),
                               TEST(a_lone_rank_shares_no_folder_and_leaves_none),
                               TEST(saved_factors_serve_only_their_matrix),
                               TEST(bad_usage_costs_no_file),
                               TEST(benchmarks_of_host_and_gpu_can_be_compared)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
