/* What the batch refuses, and how it fails. */
#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/linalg/batch/trial.h"

static atomic_long allocations, failing_allocation;

/* NOLINTBEGIN(bugprone-reserved-identifier): these are the linker's names. */
int __real_posix_memalign(void **memory, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t bytes) {
    return ++allocations == failing_allocation ? ENOMEM
                                               : __real_posix_memalign(memory, alignment, bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static pileus_context *host;

static void check_failure(pileus_status status, pileus_status expected, const char *words) {
    CHECK(status == expected, "the status is %d, for \"%s\"", (int)status, words);
    CHECK_HAS(test_error.message, words);
}

/* Nine 2 x 2 members in their own order, of which member 6 has these values, by columns. */
static pileus_status factor_among_sound_ones(const double odd[4], bool symmetric,
                                             pileus_precision precision) {
    const pileus_sparse pattern = {2, (const int64_t[]){0, 2, 4}, (const int32_t[]){0, 1, 0, 1}};
    const pileus_batch_options options = {symmetric, PILEUS_ORDERING_GIVEN,
                                          (const int32_t[]){0, 1}};
    double values[9 * 4];
    for (int k = 0; k < COUNT_OF(values); k++)
        values[k] = k / 4 == 6 ? odd[k % 4] : k % 4 % 3 == 0 ? 2.0 : 1.0;
    const pileus_batch_members members = {9, values, 4, .precision = precision};
    pileus_batch *batch = NULL;
    MUST(pileus_batch_create(host, &pattern, &options, &batch, &test_error));
    const pileus_status status = pileus_batch_factor(batch, &members, &test_error);
    pileus_batch_destroy(batch);
    return status;
}

static void an_unsuitable_member_is_named(void) {
    const struct {
        double values[4];
        bool symmetric;
        pileus_status status;
        const char *words;
    } cases[] = {{{0, 1, 1, 0}, true, PILEUS_ERROR_SINGULAR, "unknown 0 is too small in member 6"},
                 {{1, 2, 3, 6}, false, PILEUS_ERROR_SINGULAR, "unknown 1 is too small in member 6"},
                 {{0, 0, 0, 0}, false, PILEUS_ERROR_SINGULAR, "member 6, which is singular"},
                 {{1e-20, 1, 1, 2}, false, PILEUS_ERROR_SINGULAR, "pivoting of pileus_lu"},
                 {{1.1e-6, 1, 1, 2}, true, PILEUS_ERROR_SINGULAR, "unknown 0 is too small"},
                 {{2, 1, 0.5, 2}, true, PILEUS_ERROR_RESULT, "member 6 failed its test"},
                 {{1, 0.7, 0.7, 0.49 + 1e-12}, true, PILEUS_ERROR_SINGULAR, "member 6"},
                 {{1e30, -1, -1, 2}, true, PILEUS_ERROR_RESULT, "value 1 of member 6 couples rows"},
                 {{2, 1, NAN, 2}, true, PILEUS_ERROR_INPUT, "value 2 of member 6"},
                 {{INFINITY, 1, 1, 2}, false, PILEUS_ERROR_INPUT, "value 0 of member 6"}};
    for (pileus_precision p = PILEUS_PRECISION_32; p <= PILEUS_PRECISION_64; p++) {
        MUST(factor_among_sound_ones((const double[]){-3, 1, 1, 2}, true, p));
        MUST(factor_among_sound_ones((const double[]){1e30, -1, -1, 2}, false, p));
        MUST(factor_among_sound_ones((const double[]){2e30, -1e15, -1e15, 2}, true, p));
        for (int k = 0; k < COUNT_OF(cases); k++)
            check_failure(factor_among_sound_ones(cases[k].values, cases[k].symmetric, p),
                          cases[k].status, cases[k].words);
    }
}

/* Rounding leaves its last pivot small, but not zero. */
static void an_unpinned_gravest_mode_is_singular(void) {
    for (int k = 0; k < 8; k++) {
        trial t =
            trial_of(family_of_modes((plane){20 + 19 * k, 31 + 7 * k, k % 4 < 2, 1.3}, 1), k % 2);
        float *x = zeros(t.count, sizeof *x);
        t.f.shift[0] = 1e-300;
        check_failure(trial_attempt(&t, host, x), PILEUS_ERROR_SINGULAR, "singular");
        trial_free(&t);
        free(x);
    }
}

/* Ones on the diagonal and -1.7 below it: every pivot is 1, and the condition is 1.7^n. */
static void ill_condition_shows_without_a_small_pivot(void) {
    for (int wide = 0; wide < 2; wide++) {
        trial t = trial_of(family_of_modes((plane){80, 1, false, 0.0, 1.0}, 1), wide);
        const pileus_sparse *a = &t.f.base;
        float x[80];
        for (int j = 0; j < a->n; j++)
            for (int64_t e = a->column_start[j]; e < a->column_start[j + 1]; e++)
                ((double *)a->value)[e] = a->row[e] == j ? 1.0 : a->row[e] > j ? -1.7 : 0.0;
        check_failure(trial_attempt(&t, host, x), PILEUS_ERROR_SINGULAR, "too near to it");
        trial_free(&t);
    }
}

static void a_bad_right_hand_side_spoils_only_its_member(void) {
    const float bad[] = {NAN, -INFINITY, 3e38f};
    for (int k = 0; k < 2 * COUNT_OF(bad); k++) {
        trial t = trial_of(family_of_modes((plane){30, 30}, 8), k % 2);
        t.f.shift[3] = 1e-3;
        float *expected = trial_solve(&t, ON_THE_HOST), *x = zeros(t.count, sizeof *x);
        for (size_t i = 0; i < 9; i++)
            t.b[3 * t.n + i] = bad[k / 2];
        check_failure(trial_attempt(&t, host, x), PILEUS_ERROR_RESULT, "member 3 is not finite");
        for (size_t m = 0; m < 8; m++)
            CHECK(m == 3 || same_bits(x + m * t.n, expected + m * t.n, t.n * sizeof *x), "%zu", m);
        trial_free(&t);
        free(expected);
        free(x);
    }
}

static void bad_systems_are_refused(void) {
    trial t = trial_of(family_of_modes((plane){4, 3}, 3), 2);
    pileus_batch *batch = trial_batch(&t, host);
    float x[36];
    const pileus_batch_strides planes = {12, 1};
    const struct {
        pileus_batch_system system;
        const char *words;
    } cases[] = {{{0, 0, NULL, x, planes, planes}, "NULL"},
                 {{0, 0, t.b, x, planes, {11, 1}}, "do not keep 3 members of 12 unknowns apart"},
                 {{0, 0, t.b, x, planes, {12, 0}}, "apart"},
                 {{0, 0, x, x, planes, {1, 3}}, "strides differ"},
                 {{0, PILEUS_PRECISION_64, t.b, x, planes, planes}, "member 1 was factored in 32"},
                 {{0, 32, t.b, x, planes, planes}, "no pileus_precision"},
                 {{2, 0, t.b, x, planes, planes}, "no pileus_memory"}};
    for (int k = 0; k < COUNT_OF(cases); k++)
        check_failure(pileus_batch_solve(batch, &cases[k].system, &test_error), PILEUS_ERROR_INPUT,
                      cases[k].words);
    const pileus_batch_system on_device = {PILEUS_MEMORY_DEVICE, 0, t.b, x, planes, planes};
    check_failure(pileus_batch_solve(batch, &on_device, &test_error), PILEUS_ERROR_NO_DEVICE,
                  "GPU");
    pileus_batch_destroy(batch);
    trial_free(&t);
}

static void bad_members_are_refused_and_none_are_allowed(void) {
    trial t = trial_of(family_of_modes((plane){4, 3}, 1), 0);
    pileus_batch *batch = trial_batch(&t, host);
    float x[12];
    const pileus_batch_system system = trial_system(&t, x);
    const double nothing[60] = {0};
    const pileus_batch_members bad[] = {{-1}, {1}, {1, nothing, .precision = 64}};
    const char *const words[] = {"negative", "exactly one", "no pileus_precision"};
    for (int k = 0; k < COUNT_OF(bad); k++)
        check_failure(pileus_batch_factor(batch, &bad[k], &test_error), PILEUS_ERROR_INPUT,
                      words[k]);
    MUST(pileus_batch_solve(batch, &system, &test_error));
    check_failure(pileus_batch_factor(batch, &(pileus_batch_members){1, nothing}, &test_error),
                  PILEUS_ERROR_SINGULAR, "member 0");
    check_failure(pileus_batch_solve(batch, &system, &test_error), PILEUS_ERROR_INPUT,
                  "no factors");
    MUST(pileus_batch_factor(batch, &(pileus_batch_members){0}, &test_error));
    MUST(pileus_batch_solve(batch, &(pileus_batch_system){0}, &test_error));
    pileus_batch_destroy(batch);
    trial_free(&t);
}

static void bad_patterns_are_refused(void) {
    const pileus_sparse twice = {2, (const int64_t[]){0, 2, 3}, (const int32_t[]){0, 0, 1}},
                        diagonal = {2, (const int64_t[]){0, 1, 2}, (const int32_t[]){0, 1}};
    const pileus_batch_options options[] = {{false, PILEUS_ORDERING_GIVEN, (const int32_t[]){1, 1}},
                                            {false, PILEUS_ORDERING_GIVEN},
                                            {false, 99}};
    pileus_batch *batch = NULL;
    CHECK(pileus_batch_create(host, &twice, NULL, &batch, NULL) == PILEUS_ERROR_INPUT, "twice");
    CHECK(pileus_batch_create(NULL, &diagonal, NULL, &batch, NULL) == PILEUS_ERROR_INPUT, "NULL");
    for (int k = 0; k < COUNT_OF(options); k++)
        CHECK(pileus_batch_create(host, &diagonal, &options[k], &batch, NULL) == PILEUS_ERROR_INPUT,
              "options %d", k);
    CHECK(batch == NULL, "a failure left a batch");
}

static void fail_each_allocation(trial t, pileus_options options) {
    float *expected = trial_solve(&t, ON_THE_HOST), *x = zeros(t.count, sizeof *x);
    pileus_context *context = context_for(options);
    long failing = 0;
    do {
        allocations = 0;
        failing_allocation = ++failing;
        const pileus_status status = trial_attempt(&t, context, x);
        if (allocations >= failing)
            check_failure(status, PILEUS_ERROR_MEMORY, "memory");
        else
            CHECK(status == PILEUS_OK && same_bits(x, expected, t.count * sizeof *x), "at last");
    } while (allocations >= failing);
    failing_allocation = 0;
    CHECK(failing > 40, "only %ld allocations were seen", failing);
    pileus_context_destroy(context);
    trial_free(&t);
    free(expected);
    free(x);
}

static void each_allocation_may_fail(void) {
    fail_each_allocation(trial_of(family_of_modes((plane){12, 11}, 4), 4), ON_THE_HOST);
    fail_each_allocation(trial_of(family_at_random(30, 4, false, 5, 1), 0),
                         (pileus_options){.device = PILEUS_DEVICE_CPU, .threads = 2});
    fail_each_allocation(trial_of(family_of_modes((plane){5, 4}, 4), 4),
                         (pileus_options){.device = PILEUS_DEVICE_GPU, .threads = 1});
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(an_unsuitable_member_is_named),
                               TEST(an_unpinned_gravest_mode_is_singular),
                               TEST(ill_condition_shows_without_a_small_pivot),
                               TEST(a_bad_right_hand_side_spoils_only_its_member),
                               TEST(bad_systems_are_refused),
                               TEST(bad_members_are_refused_and_none_are_allowed),
                               TEST(bad_patterns_are_refused),
                               TEST(each_allocation_may_fail)};
    host = context_for(ON_THE_HOST);
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    pileus_context_destroy(host);
    return status;
}
