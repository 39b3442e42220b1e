/* The library on a simulated GPU that goes wrong or hangs. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/gpu/paths.h"
#include "tests/sim/sim.h"

static void check_is_caught(const atmosphere *expected, const char *fault, const char *cause) {
    for (int registered = 0; registered < 2; registered++) {
        simulate("PILEUS_SIM_FAULT", fault);
        CHECK(check_result_survives(expected, registered, fault) == 1, "%s went unseen", fault);
        CHECK_HAS(last_notice.message, cause);
    }
    check_is_error("PILEUS_SIM_FAULT", fault, cause);
}

/* The first kernels are those of the check of each scheme, before any work. */
static void a_gpu_that_goes_wrong_or_hangs_at_any_kernel_costs_no_bit(void) {
    atmosphere expected = small_storm();
    atmosphere_run_on_host(&expected, STEP, 4);
    simulate(NULL, NULL);
    check_result_survives(&expected, false, "no fault");
    const long kernels = sim_counts_of(0).kernels;
    const char *const kinds[] = {"wrong", "idle", "nan", "hang"};
    for (int kind = 0; kind < COUNT_OF(kinds); kind++)
        for (long n = 1; n <= kernels; n++) {
            char fault[64];
            snprintf(fault, sizeof fault, "0:%s:%ld", kinds[kind], n);
            check_is_caught(&expected, fault, kind == 3 ? "did not end within" : "wrong numbers");
        }
    atmosphere_free(&expected);
}

/* The known columns cannot see these, so the samples must. */
static void one_spoiled_kernel_shows_in_the_samples(void) {
    atmosphere expected = small_storm();
    atmosphere_run_on_host(&expected, STEP, 4);
    simulate("PILEUS_SIM_FAULT", "0:idle:0:microphysics_launch");
    check_result_survives(&expected, false, "no fault");
    const long steps = sim_counts_of(0).targets;
    for (long n = 1; n <= steps; n++) {
        char fault[64];
        snprintf(fault, sizeof fault, "0:%s:%ld:microphysics_launch:once",
                 n % 4 < 2 ? "wrong" : "nan", n);
        check_is_caught(&expected, fault, "wrong numbers");
    }
    atmosphere_free(&expected);
}

static void a_wrong_gpu_is_given_no_work(void) {
    simulate("PILEUS_SIM_FAULT", "0:idle:1");
    pileus_context *context = context_for(options_for(PILEUS_DEVICE_AUTO));
    CHECK(!pileus_context_uses_gpu(context) && notices == 1, "%d notices", notices);
    pileus_context_destroy(context);
    const pileus_options options = options_for(PILEUS_DEVICE_GPU);
    CHECK(pileus_context_create(&options, &context, &test_error) == PILEUS_ERROR_DEVICE && !context,
          "%s", test_error.message);
}

/* Sets one value of a state's fields on the device, or before they go there. */
static pileus_status step_with_nan(atmosphere *air, bool is_the_devices) {
    simulate(NULL, NULL);
    pileus_context *context = context_for(options_for(PILEUS_DEVICE_GPU));
    const pileus_wsm5_fields fields = wsm5_fields_of(air->array);
    float *value = &air->array[MP_THETA][grid_cell(&air->grid, 19, 6, 3)];
    const float sound = *value;
    pileus_wsm5_state *state = NULL;
    *value = NAN;
    MUST(pileus_wsm5_state_create(context, &air->grid, &fields, &STEP, &state, &test_error));
    *value = is_the_devices ? sound : NAN;
    MUST(pileus_wsm5_state_advance(state, 1, &test_error));
    const pileus_status status = pileus_wsm5_state_fetch(state, &test_error);
    pileus_wsm5_state_destroy(state);
    pileus_context_destroy(context);
    return status;
}

static void one_nan_is_the_gpus_fault_unless_it_was_given(void) {
    for (int is_the_devices = 0; is_the_devices < 2; is_the_devices++) {
        atmosphere air = small_storm();
        CHECK(step_with_nan(&air, is_the_devices) ==
                  (is_the_devices ? PILEUS_ERROR_DEVICE : PILEUS_OK),
              "%s", test_error.message);
        atmosphere_free(&air);
    }
}

static void a_long_queue_on_a_hung_gpu_does_not_block(void) {
    simulate("PILEUS_SIM_FAULT", "0:hang:10");
    pileus_context *context = context_for(options_for(PILEUS_DEVICE_GPU));
    atmosphere air = atmosphere_random(layout_number(0, 1, 1, 2), 7000.0, 1);
    const pileus_wsm5_fields fields = wsm5_fields_of(air.array);
    pileus_wsm5_state *state = NULL;
    MUST(pileus_wsm5_state_create(context, &air.grid, &fields, &STEP, &state, &test_error));
    CHECK(pileus_wsm5_state_advance(state, 20000, &test_error) == PILEUS_ERROR_DEVICE, "no error");
    CHECK_HAS(test_error.message, "PILEUS_GPU_TIMEOUT");
    pileus_wsm5_state_destroy(state);
    pileus_context_destroy(context);
    const pileus_options options = options_for(PILEUS_DEVICE_GPU);
    CHECK(pileus_context_create(&options, &context, &test_error) != PILEUS_OK, "it opened again");
    atmosphere_free(&air);
}

static void a_bad_timeout_is_refused(void) {
    const char *const bad[] = {"0", "-1", "1,5", "30s", "nan", "inf"};
    simulate(NULL, NULL);
    for (int b = 0; b < COUNT_OF(bad); b++) {
        pileus_context *context = NULL;
        setenv("PILEUS_GPU_TIMEOUT", bad[b], 1);
        CHECK(pileus_context_create(NULL, &context, &test_error) == PILEUS_ERROR_INPUT, "%s",
              bad[b]);
        CHECK_HAS(test_error.message, "PILEUS_GPU_TIMEOUT");
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_gpu_that_goes_wrong_or_hangs_at_any_kernel_costs_no_bit),
                               TEST(one_spoiled_kernel_shows_in_the_samples),
                               TEST(a_wrong_gpu_is_given_no_work),
                               TEST(one_nan_is_the_gpus_fault_unless_it_was_given),
                               TEST(a_long_queue_on_a_hung_gpu_does_not_block),
                               TEST(a_bad_timeout_is_refused)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
