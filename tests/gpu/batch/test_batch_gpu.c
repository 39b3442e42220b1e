/* The batch on the GPU against the host, bit for bit, on whichever CUDA module is loaded. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/context.h"
#include "tests/linalg/batch/trial.h"

static pileus_context *gpu;

static void check_same_as_host(trial t, const char *what) {
    float *expected = trial_solve(&t, ON_THE_HOST), *x = zeros(t.count, sizeof *x);
    pileus_batch *batch = trial_batch(&t, gpu);
    const pileus_batch_system system = trial_system(&t, x);
    MUST(pileus_batch_solve(batch, &system, &test_error));
    CHECK(pileus_batch_get_report(batch)->gpu_bytes > 0, "%s is not on the GPU", what);
    CHECK(same_bits(x, expected, t.count * sizeof *x), "%s of %zu unknowns and %d members", what,
          t.n, t.f.members);
    pileus_batch_destroy(batch);
    trial_free(&t);
    free(expected);
    free(x);
}

/* 20 members with every third in 64 bits make a group of each of the six kinds. */
static void same_bits_on_every_kind_of_grid(void) {
    const plane grids[] = {{1, 1},
                           {700, 1, false, 3.0},
                           {101, 2, true},
                           {33, 29, true, 1.0},
                           {27, 22, false, 0.5, 2.0}};
    for (int g = 0; g < COUNT_OF(grids); g++) {
        trial t = trial_of(family_of_modes(grids[g], 20), 3);
        check_same_as_host(t, "a grid");
    }
    check_same_as_host(trial_of(family_of_modes((plane){9, 8}, 3), 1), "a grid");
}

static void same_bits_for_any_number_of_members(void) {
    const int sizes[] = {1, 2, 7, 40, 41};
    for (int s = 0; s < COUNT_OF(sizes); s++)
        check_same_as_host(trial_of(family_of_modes((plane){19, 18}, sizes[s]), 0), "a grid");
    check_same_as_host(trial_of(family_of_modes((plane){5, 4}, 1000), 7), "a grid");
}

static void same_bits_in_large_and_pruned_fronts(void) {
    check_same_as_host(trial_of(family_at_random(260, 20, false, 19, 1), 3), "a random matrix");
    check_same_as_host(trial_of(family_at_random(640, 60, true, 1, 2), 0), "a random matrix");
    /* Lone members and pairs in 64 bits have kernels of their own for such fronts. */
    for (int members = 1; members <= 2; members++)
        check_same_as_host(trial_of(family_at_random(260, 20, false, members, 3), 1),
                           "a random matrix");
    trial high = trial_of(family_of_modes((plane){64, 60, true}, 4), 0);
    memset(high.b + 1, 0, (high.n - 1) * sizeof *high.b);
    for (int m = 0; m < high.f.members; m++)
        high.f.shift[m] = 4.0 + 5.0 * m;
    check_same_as_host(high, "a grid of high modes");
}

/* Too slow for a simulated device. */
static void same_bits_at_a_storms_size(void) {
    trial t = trial_of(family_of_modes((plane){384, 321, true, 1.0}, 41), 41);
    check_same_as_host(t, "a storm");
}

/* In place and interleaved, with the members reversed and a gap after each unknown. */
static void check_device_arrays(pileus_precision precision) {
    const bool wide = precision == PILEUS_PRECISION_64;
    trial t = trial_of(family_of_modes((plane){21, 17}, 7), wide ? 1 : 4);
    const size_t size = wide ? sizeof(double) : sizeof(float), bytes = 8 * t.n * size;
    char *expected = zeros(bytes, 1), *found = zeros(bytes, 1);
    uint64_t seed = 3;
    for (size_t i = 0; i < 8 * t.n; i++) {
        const double b = next_random(&seed);
        memcpy(expected + i * size, wide ? (const void *)&b : &(float){(float)b}, size);
    }
    pileus_context *host = context_for(ON_THE_HOST);
    pileus_batch *on_host = trial_batch(&t, host), *on_gpu = trial_batch(&t, gpu);
    gpu_buffer buffer = {0};
    REQUIRE(context_reserve_bytes(gpu, &buffer, bytes));
    REQUIRE(context_upload(gpu, buffer.memory, expected, bytes, 0));
    memcpy(found, expected, bytes);
    char *const arrays[] = {expected + 6 * size, found + 6 * size,
                            (char *)buffer.memory + 6 * size};
    for (int k = 0; k < COUNT_OF(arrays); k++) {
        pileus_batch_system system = {k == 2, precision, arrays[k], arrays[k], {-1, 8}, {-1, 8}};
        MUST(pileus_batch_solve(k ? on_gpu : on_host, &system, &test_error));
        REQUIRE(k < 2 || context_download(gpu, found, buffer.memory, bytes, 0));
        CHECK(k == 0 || same_bits(found, expected, bytes), "arrays %d, of %zu bytes", k, size);
        system.memory = !system.memory;
        CHECK(pileus_batch_solve(on_gpu, &system, NULL) == PILEUS_ERROR_INPUT, "the wrong memory");
    }
    context_release(gpu, &buffer);
    pileus_batch_destroy(on_host);
    pileus_batch_destroy(on_gpu);
    pileus_context_destroy(host);
    trial_free(&t);
    free(expected);
    free(found);
}

static void strided_arrays_work_in_place_on_either_side(void) {
    check_device_arrays(PILEUS_PRECISION_32);
    check_device_arrays(PILEUS_PRECISION_64);
}

static void extreme_right_hand_sides_do_as_on_the_host(void) {
    trial t = trial_of(family_of_modes((plane){14, 13}, 9), 4);
    const int exponents[] = {-140, -128, -110, -1000, 110, 100, 0, -135, -60};
    for (size_t i = 0; i < t.count; i++)
        t.b[i] = ldexpf(t.b[i], exponents[i / t.n]);
    pileus_batch *batch = trial_batch(&t, gpu);
    float *x = zeros(t.count, sizeof *x);
    const pileus_batch_system system = trial_system(&t, x);
    t.b[6 * t.n + 5] = NAN;
    CHECK(pileus_batch_solve(batch, &system, &test_error) == PILEUS_ERROR_RESULT, "a NaN passed");
    CHECK_HAS(test_error.message, "member 6");
    t.b[6 * t.n + 5] = 1.0f;
    MUST(pileus_batch_solve(batch, &system, &test_error));
    pileus_batch_destroy(batch);
    check_same_as_host(t, "a grid");
    free(x);
}

int main(int argc, char **argv) {
    if (pileus_context_create(&(pileus_options){.device = PILEUS_DEVICE_GPU}, &gpu, &test_error)) {
        printf("skipped: %s\n", test_error.message);
        return SKIPPED;
    }
    printf("The batch on %s\n", gpu->info.name);
    const test_case tests[] = {TEST(same_bits_on_every_kind_of_grid),
                               TEST(same_bits_for_any_number_of_members),
                               TEST(same_bits_in_large_and_pruned_fronts),
                               TEST(strided_arrays_work_in_place_on_either_side),
                               TEST(extreme_right_hand_sides_do_as_on_the_host),
                               TEST(same_bits_at_a_storms_size)};
    const int status =
        suite_run(tests, COUNT_OF(tests) - (gpu->info.simulated && argc == 1), argc, argv);
    pileus_context_destroy(gpu);
    return status;
}
