/* The batch on the host: the same bits however they are come by. */
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "tests/linalg/batch/trial.h"

static void check_equal_to_separate_solves(family f, int wide_every) {
    trial all = trial_of(f, wide_every);
    float *x = trial_solve(&all, ON_THE_HOST), *alone = zeros(all.n, sizeof *alone);
    pileus_context *context = context_for(ON_THE_HOST);
    pileus_batch *batch = trial_batch(&all, context);
    for (int m = 0; m < f.members; m++) {
        trial one = all;
        one.f.members = 1;
        one.f.shift += m;
        one.precision_of += m;
        one.b += (size_t)m * all.n;
        const pileus_batch_members members = trial_members(&one);
        const pileus_batch_system system = trial_system(&one, alone);
        MUST(pileus_batch_factor(batch, &members, &test_error));
        MUST(pileus_batch_solve(batch, &system, &test_error));
        CHECK(same_bits(alone, x + (size_t)m * all.n, all.n * sizeof *x), "member %d of %d", m,
              f.members);
    }
    pileus_batch_destroy(batch);
    pileus_context_destroy(context);
    trial_free(&all);
    free(x);
    free(alone);
}

static void batches_of_any_size_equal_separate_solves(void) {
    const int sizes[] = {1, 3, 6, 13, 40, 41};
    for (int s = 0; s < COUNT_OF(sizes); s++)
        check_equal_to_separate_solves(family_of_modes(STORM, sizes[s]), 0);
    check_equal_to_separate_solves(family_of_modes((plane){13, 12, true}, 1000), 7);
    check_equal_to_separate_solves(family_of_modes((plane){30, 31, true, 1.0, 3.0}, 18), 3);
    check_equal_to_separate_solves(family_at_random(150, 5, false, 15, 1), 5);
}

static void threads_and_instruction_sets_keep_the_bits(void) {
    trial trials[] = {trial_of(family_of_modes((plane){70, 57, true}, 20), 3),
                      trial_of(family_at_random(330, 9, false, 9, 2), 9),
                      trial_of(family_of_modes((plane){30000, 1}, 1), 1)};
    for (int k = 0; k < COUNT_OF(trials); k++) {
        float *expected = trial_solve(&trials[k], ON_THE_HOST);
        for (pileus_isa isa = PILEUS_ISA_PORTABLE; isa <= PILEUS_ISA_AVX512; isa++) {
            const pileus_options options = {.device = PILEUS_DEVICE_CPU,
                                            .threads = 1 + (int)isa * (int)isa,
                                            .isa = isa_supported(isa) ? isa : PILEUS_ISA_BEST};
            float *x = trial_solve(&trials[k], options);
            CHECK(same_bits(x, expected, trials[k].count * sizeof *x), "trial %d, %s", k,
                  isa_name(isa));
            free(x);
        }
        free(expected);
        trial_free(&trials[k]);
    }
}

static void the_callers_rounding_mode_is_set_aside(void) {
    trial t = trial_of(family_of_modes((plane){70, 60}, 9), 0);
    float *expected = trial_solve(&t, ON_THE_HOST), *x = zeros(t.count, sizeof *x);
    double *values = zeros((size_t)t.f.members * 5 * t.n, sizeof *values);
    for (int m = 0; m < t.f.members; m++)
        family_fill(m, values + (size_t)m * 5 * t.n, &t.f);
    const pileus_batch_members members = {t.f.members, values, 5 * (ptrdiff_t)t.n};
    const pileus_batch_system system = trial_system(&t, x);
    for (int threads = 1; threads <= 3; threads += 2) {
        pileus_context *context =
            context_for((pileus_options){PILEUS_DEVICE_CPU, .threads = threads});
        fesetround(FE_UPWARD);
        pileus_batch *batch = trial_batch(&t, context);
        MUST(pileus_batch_factor(batch, &members, &test_error));
        MUST(pileus_batch_solve(batch, &system, &test_error));
        CHECK(fegetround() == FE_UPWARD, "the mode was not restored");
        fesetround(FE_TONEAREST);
        CHECK(same_bits(x, expected, t.count * sizeof *x), "%d threads", threads);
        pileus_batch_destroy(batch);
        pileus_context_destroy(context);
    }
    trial_free(&t);
    free(expected);
    free(x);
    free(values);
}

static void any_strides_serve_and_gaps_are_left_alone(void) {
    trial t = trial_of(family_of_modes((plane){21, 17}, 7), 4);
    float *expected = trial_solve(&t, ON_THE_HOST), *array = zeros(20 * t.n, sizeof *array);
    pileus_context *context = context_for(ON_THE_HOST);
    pileus_batch *batch = trial_batch(&t, context);
    const ptrdiff_t n = (ptrdiff_t)t.n;
    const pileus_batch_strides layouts[] = {{1, 7}, {-1, 9}, {n + 5, -1}};
    float *middle = array + 10 * n;
    for (int k = 0; k < COUNT_OF(layouts); k++) {
        const pileus_batch_strides s = layouts[k];
        const pileus_batch_system in_place = {.b = middle, .x = middle, s, s};
        memset(array, 0, 20 * t.n * sizeof *array);
        for (ptrdiff_t i = 0; i < 7 * n; i++)
            middle[i / n * s.member + i % n * s.unknown] = t.b[i];
        MUST(pileus_batch_solve(batch, &in_place, &test_error));
        int wrong = 0, touched = 0;
        for (ptrdiff_t i = 0; i < 7 * n; i++)
            wrong += middle[i / n * s.member + i % n * s.unknown] != expected[i];
        for (ptrdiff_t i = 0; i < 20 * n; i++)
            touched += array[i] != 0.0f;
        CHECK(wrong == 0 && touched == 7 * n, "layout %d: %d wrong, %d set", k, wrong, touched);
    }
    pileus_batch_destroy(batch);
    pileus_context_destroy(context);
    trial_free(&t);
    free(expected);
    free(array);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(batches_of_any_size_equal_separate_solves),
                               TEST(threads_and_instruction_sets_keep_the_bits),
                               TEST(the_callers_rounding_mode_is_set_aside),
                               TEST(any_strides_serve_and_gaps_are_left_alone)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
