/* What only a simulated device can show of a batch: faults on demand, and what was copied. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/context.h"
#include "tests/linalg/batch/trial.h"
#include "tests/sim/sim.h"

static trial small;
static float *expected;
static char fault[64];

static void count_notice(const char *message, void *notices) {
    CHECK_HAS(message, "going on with the CPU");
    ++*(int *)notices;
}

/* `what` has a %d for the count. */
static void set_fault(const char *what, int nth) {
    snprintf(fault, sizeof fault, "%s", what[0] ? "0:" : "");
    snprintf(fault + 2, sizeof fault - 2, what, nth);
}

/* The fault and the limit on memory begin once the context has passed its own check. */
static pileus_context *faulty_context(pileus_options options) {
    const size_t limit = options.gpu_memory_limit;
    options.gpu_memory_limit = 0;
    sim_reset();
    pileus_context *context = context_for(options);
    context->options.gpu_memory_limit = limit;
    setenv("PILEUS_SIM_FAULT", fault, 1);
    sim_reset();
    unsetenv("PILEUS_SIM_FAULT");
    return context;
}

/* Solves in place, so a half-written x would spoil the host's b. Returns whether the GPU did it. */
static bool check_outcome(pileus_options options) {
    int notices = 0;
    options.notice = count_notice;
    options.notice_data = &notices;
    trial in_place = small;
    in_place.b = memcpy(zeros(small.count, sizeof(float)), small.b, small.count * sizeof(float));
    pileus_context *context = faulty_context(options);
    const pileus_status status = trial_attempt(&in_place, context, in_place.b);
    if (status == PILEUS_OK)
        CHECK(same_bits(in_place.b, expected, small.count * sizeof(float)), "another result");
    else
        CHECK(status == PILEUS_ERROR_DEVICE && options.device == PILEUS_DEVICE_GPU, "%s",
              test_error.message);
    CHECK(notices == !pileus_context_uses_gpu(context), "%d notices", notices);
    CHECK(context->device_bytes == 0, "%zu bytes are still held", context->device_bytes);
    pileus_context_destroy(context);
    free(in_place.b);
    return status == PILEUS_OK && notices == 0;
}

static void each_copy_and_kernel_may_fail(void) {
    const char *const kinds[] = {"upload:%d", "kernel:%d", "download:%d"};
    for (int k = 0; k < COUNT_OF(kinds); k++)
        for (pileus_device mode = PILEUS_DEVICE_AUTO; mode <= PILEUS_DEVICE_GPU; mode += 2) {
            int nth = 0;
            do
                set_fault(kinds[k], ++nth);
            while (!check_outcome((pileus_options){.device = mode}) && nth < 100);
            CHECK(nth > 2 && nth < 100, "%s: the first run to pass was number %d", kinds[k], nth);
        }
    set_fault("", 0);
}

static void each_kernel_may_hang(void) {
    setenv("PILEUS_GPU_TIMEOUT", "0.02", 1);
    for (pileus_device mode = PILEUS_DEVICE_AUTO; mode <= PILEUS_DEVICE_GPU; mode += 2) {
        int nth = 0;
        do
            set_fault("hang:%d:batch", ++nth);
        while (!check_outcome((pileus_options){.device = mode}) && nth < 100);
        CHECK(nth > 2 && nth < 100, "the first run to pass was number %d", nth);
    }
    unsetenv("PILEUS_GPU_TIMEOUT");
    set_fault("", 0);
}

static void a_wrong_gpu_is_found_when_it_gets_the_factors(void) {
    const char *const kinds[] = {"wrong:%d:batch", "idle:%d:batch", "wrong:%d:batch:once"};
    for (int k = 0; k < COUNT_OF(kinds); k++)
        for (pileus_device mode = PILEUS_DEVICE_AUTO; mode <= PILEUS_DEVICE_GPU; mode += 2) {
            set_fault(kinds[k], 3);
            CHECK(!check_outcome((pileus_options){.device = mode}), "%s went unseen", fault);
        }
    set_fault("", 0);
}

static void a_gpus_nan_is_not_laid_on_a_member(void) {
    float *x = zeros(small.count, sizeof *x);
    for (int nth = 1; nth <= 8; nth++) {
        int notices = 0;
        set_fault(nth % 2 ? "nan:%d:batch" : "nan:%d:batch:once", nth);
        pileus_context *context =
            faulty_context((pileus_options){.notice = count_notice, .notice_data = &notices});
        CHECK(trial_attempt(&small, context, x) == PILEUS_OK &&
                  same_bits(x, expected, small.count * sizeof *x) && notices == 1,
              "kernel %d, with %d notices: %s", nth, notices, test_error.message);
        pileus_context_destroy(context);
    }
    set_fault("nan:%d:batch", 1);
    pileus_context *context = faulty_context((pileus_options){.device = PILEUS_DEVICE_GPU});
    CHECK(trial_attempt(&small, context, x) == PILEUS_ERROR_DEVICE, "%s", test_error.message);
    pileus_context_destroy(context);
    free(x);
    set_fault("", 0);
}

static void too_little_memory_is_for_the_mode_to_settle(void) {
    pileus_context *context = faulty_context((pileus_options){.device = PILEUS_DEVICE_GPU});
    pileus_batch *batch = trial_batch(&small, context);
    const size_t factors = (size_t)pileus_batch_get_report(batch)->gpu_bytes;
    pileus_batch_destroy(batch);
    pileus_context_destroy(context);
    const size_t limits[] = {factors - 1, factors, factors + small.count * sizeof(float)};
    for (int k = 0; k < 2 * COUNT_OF(limits); k++) {
        const pileus_options options = {k % 2 ? PILEUS_DEVICE_GPU : PILEUS_DEVICE_AUTO,
                                        .gpu_memory_limit = limits[k / 2]};
        CHECK(check_outcome(options) == (k / 2 == 2), "with %zu bytes", limits[k / 2]);
        if (k == 1 || k == 3)
            CHECK_HAS(test_error.message, "too little free memory");
    }
}

static void device_arrays_stay_there_and_never_fall_back(void) {
    for (int faulty = 0; faulty < 2; faulty++) {
        pileus_context *context = faulty_context((pileus_options){.device = PILEUS_DEVICE_AUTO});
        pileus_batch *batch = trial_batch(&small, context);
        gpu_buffer buffer = {0};
        REQUIRE(context_reserve(context, &buffer, small.count));
        REQUIRE(context_upload(context, buffer.memory, small.b, buffer.bytes, 0));
        pileus_batch_system system = trial_system(&small, buffer.memory);
        system.memory = PILEUS_MEMORY_DEVICE;
        system.b = system.x;
        setenv("PILEUS_SIM_FAULT", faulty ? "0:kernel:3" : "", 1);
        sim_reset();
        unsetenv("PILEUS_SIM_FAULT");
        const sim_counts before = sim_counts_of(0);
        const pileus_status status = pileus_batch_solve(batch, &system, &test_error);
        const sim_counts after = sim_counts_of(0);
        CHECK(status == (faulty ? PILEUS_ERROR_DEVICE : PILEUS_OK), "%s", test_error.message);
        CHECK(after.uploads == before.uploads &&
                  after.downloaded_bytes - before.downloaded_bytes <= (size_t)small.f.members,
              "more than a flag for each member was copied");
        context_release(context, &buffer);
        pileus_batch_destroy(batch);
        pileus_context_destroy(context);
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(each_copy_and_kernel_may_fail),
                               TEST(each_kernel_may_hang),
                               TEST(a_wrong_gpu_is_found_when_it_gets_the_factors),
                               TEST(a_gpus_nan_is_not_laid_on_a_member),
                               TEST(too_little_memory_is_for_the_mode_to_settle),
                               TEST(device_arrays_stay_there_and_never_fall_back)};
    small = trial_of(family_of_modes((plane){17, 16}, 4), 4);
    expected = trial_solve(&small, ON_THE_HOST);
    const int status = suite_run(tests, COUNT_OF(tests), argc, argv);
    trial_free(&small);
    free(expected);
    return status;
}
