/* What only a simulated device can show: faults on demand, and what was copied when. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "gpu/transfer.h"
#include "tests/sim/sim.h"
#include "tests/support/atmosphere.h"

static const pileus_wsm5_settings STEP = {40.0f, false};
static const pileus_tuning SMALL_CHUNKS = {
    .block_threads = 32, .chunk_cells = 6 * 40, .streams = 2};

static int notices;
static long calls_before_closing;
static pileus_error last_notice;

static void take_notice(const char *message, void *data) {
    (void)data;
    notices++;
    error_set(&last_notice, "%s", message);
}

static pileus_options options_for(pileus_device device) {
    return (pileus_options){
        .device = device, .threads = 1, .tuning = SMALL_CHUNKS, .notice = take_notice};
}

static void simulate(const char *variable, const char *value) {
    const char *const all[] = {"PILEUS_SIM_DEVICES", "PILEUS_SIM_DRIVER", "PILEUS_SIM_MEMORY",
                               "PILEUS_SIM_PINNED",  "PILEUS_SIM_FAULT",  "PILEUS_SIM_SPEEDS"};
    for (int v = 0; v < COUNT_OF(all); v++)
        unsetenv(all[v]);
    if (variable)
        setenv(variable, value, 1);
    setenv("PILEUS_GPU_TIMEOUT", "1e-4", 1); /* a sound device has always finished when asked */
    sim_reset();
    notices = 0;
}

static atmosphere small_storm(void) {
    return atmosphere_random(layout_number(2, 20, 7, 6), 7000.0, 1);
}

/* Four steps: a call, two resident ones with a fetch after each, and a call. */
static pileus_status work_through_every_path(atmosphere *air, pileus_options options,
                                             bool registered) {
    const pileus_wsm5_fields fields = wsm5_fields_of(air->array);
    pileus_context *context = NULL;
    pileus_wsm5_state *state = NULL;
    TRY(pileus_context_create(&options, &context, &test_error));
    pileus_status status = PILEUS_OK;
    for (int a = 0; a < WSM5_ARRAYS && registered && !status; a++)
        status = pileus_register(context, air->array[a], air->floats[a], &test_error);
    THEN(status, atmosphere_step(air, context, STEP));
    THEN(status,
         pileus_wsm5_state_create(context, &air->grid, &fields, &STEP, &state, &test_error));
    for (int step = 0; step < 2; step++) {
        THEN(status, pileus_wsm5_state_advance(state, 1, &test_error));
        THEN(status, pileus_wsm5_state_fetch(state, &test_error));
    }
    pileus_wsm5_state_destroy(state);
    THEN(status, atmosphere_step(air, context, STEP));
    calls_before_closing = sim_counts_of(0).calls;
    pileus_context_destroy(context);
    return status;
}

/* Returns the number of notices. */
static int check_result_survives(const atmosphere *expected, bool registered, const char *what) {
    atmosphere air = small_storm();
    CHECK(work_through_every_path(&air, options_for(PILEUS_DEVICE_AUTO), registered) == PILEUS_OK,
          "%s: %s", what, test_error.message);
    check_same_bits(&air, expected, what);
    CHECK(sim_counts_of(0).held_bytes == 0 || strstr(what, "hang"), "%s: memory leaked", what);
    atmosphere_free(&air);
    return notices;
}

static void check_is_error(const char *variable, const char *value, const char *cause) {
    simulate(variable, value);
    atmosphere air = small_storm();
    const pileus_status status =
        work_through_every_path(&air, options_for(PILEUS_DEVICE_GPU), true);
    CHECK((status == PILEUS_ERROR_DEVICE || status == PILEUS_ERROR_NO_DEVICE) && notices == 0,
          "%s gave status %d", value, status);
    CHECK_HAS(test_error.message, cause);
    atmosphere_free(&air);
}

static void a_fault_anywhere_costs_one_notice_and_no_bit(void) {
    atmosphere expected = small_storm();
    atmosphere_run_on_host(&expected, STEP, 4);
    for (int registered = 0; registered < 2; registered++) {
        simulate(NULL, NULL);
        CHECK(check_result_survives(&expected, registered, "no fault") == 0, "%s",
              last_notice.message);
        const sim_counts clean = sim_counts_of(0);
        const long last_working_call = calls_before_closing;
        const char *const kinds[] = {"kernel", "upload", "download", "call"};
        const long counts[] = {clean.kernels, clean.uploads, clean.downloads, clean.calls};
        for (int kind = 0; kind < COUNT_OF(kinds); kind++)
            for (long n = 1; n <= counts[kind];
                 n += kind == 0 || labs(n - last_working_call) < 10 ? 1 : 7) {
                char fault[64];
                snprintf(fault, sizeof fault, "0:%s:%ld", kinds[kind], n);
                simulate("PILEUS_SIM_FAULT", fault);
                const bool while_closing = kind == 3 && n > last_working_call;
                const int given = check_result_survives(&expected, registered, fault);
                CHECK(given == 1 || (while_closing && given == 0), "%s gave %d notices", fault,
                      given);
            }
    }
    atmosphere_free(&expected);
}

static void check_is_caught(const atmosphere *expected, const char *fault, const char *cause) {
    for (int registered = 0; registered < 2; registered++) {
        simulate("PILEUS_SIM_FAULT", fault);
        CHECK(check_result_survives(expected, registered, fault) == 1, "%s went unseen", fault);
        CHECK_HAS(last_notice.message, cause);
    }
    check_is_error("PILEUS_SIM_FAULT", fault, cause);
}

/* The first three kernels are those of the check before any work. */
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
    simulate("PILEUS_SIM_FAULT", "0:idle:0:wsm5_launch");
    check_result_survives(&expected, false, "no fault");
    const long steps = sim_counts_of(0).targets;
    for (long n = 1; n <= steps; n++) {
        char fault[64];
        snprintf(fault, sizeof fault, "0:%s:%ld:wsm5_launch:once", n % 4 < 2 ? "wrong" : "nan", n);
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
    float *value = &air->array[WSM5_THETA][grid_cell(&air->grid, 19, 6, 3)];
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

static void each_lack_is_a_notice_or_an_error(void) {
    const char *const lacks[][3] = {
        {"PILEUS_SIM_DEVICES", "-1", "no NVIDIA driver"},
        {"PILEUS_SIM_DEVICES", "0", "no CUDA-capable device"},
        {"PILEUS_SIM_MEMORY", "4000", "too little free memory"},
        {"PILEUS_SIM_DRIVER", "12040", "serves CUDA 12.4, and this build needs CUDA 13; update"},
        {"PILEUS_SIM_PINNED", "100", "page-lock"},
        {"PILEUS_SIM_FAULT", "0:open:1",
         "unavailable (in cudaSetDevice); in exclusive-process mode"},
        {"PILEUS_SIM_FAULT", "0:load:1", "; build with -DCMAKE_CUDA_ARCHITECTURES="},
        {"PILEUS_SIM_FAULT", "0:kernel:9", "launch failure"},
        {"PILEUS_SIM_FAULT", "0:download:20", "launch failure"}};
    atmosphere expected = small_storm();
    atmosphere_run_on_host(&expected, STEP, 4);
    for (int l = 0; l < COUNT_OF(lacks); l++) {
        simulate(lacks[l][0], lacks[l][1]);
        CHECK(check_result_survives(&expected, false, lacks[l][2]) == 1, "%s", lacks[l][2]);
        CHECK_HAS(last_notice.message, lacks[l][2]);
        check_is_error(lacks[l][0], lacks[l][1], lacks[l][2]);
    }
    atmosphere_free(&expected);
}

static void check_device_pointers_fail(const char *fault) {
    simulate("PILEUS_SIM_FAULT", fault);
    pileus_context *context = context_for(options_for(PILEUS_DEVICE_AUTO));
    atmosphere air = small_storm();
    pileus_wsm5_fields fields = wsm5_fields_of(air.array);
    wsm5_call call;
    gpu_buffer memory = {0};
    MUST(wsm5_call_make(&air.grid, &fields, &STEP, &call, &test_error));
    REQUIRE(context_reserve(context, &memory, wsm5_compact_floats(&call)));
    call = wsm5_call_compact(&call, memory.memory);
    fields = wsm5_fields_of(call.array);
    fields.memory = PILEUS_MEMORY_DEVICE;
    CHECK(pileus_wsm5(context, &call.grid, &fields, &STEP, &test_error) == PILEUS_ERROR_DEVICE &&
              notices == 0,
          "no error");
    CHECK_HAS(test_error.message, "cannot take over");
    context_release(context, &memory);
    pileus_context_destroy(context);
    atmosphere_free(&air);
}

static void device_pointers_never_fall_back(void) {
    check_device_pointers_fail("0:kernel:4");
    check_device_pointers_fail("0:idle:4");
    check_device_pointers_fail("0:hang:4");
}

static void each_of_eight_devices_does_its_own_work(void) {
    simulate("PILEUS_SIM_DEVICES", "8");
    atmosphere expected = small_storm();
    atmosphere_run_on_host(&expected, STEP, 4);
    pileus_options options = options_for(PILEUS_DEVICE_GPU);
    for (; options.gpu_index < 8; options.gpu_index++) {
        atmosphere air = small_storm();
        CHECK(sim_counts_of(options.gpu_index).kernels == 0, "device %d ran another's work",
              options.gpu_index);
        MUST(work_through_every_path(&air, options, false));
        CHECK(check_same_bits(&air, &expected, "devices") &&
                  sim_counts_of(options.gpu_index).kernels > 0,
              "device %d", options.gpu_index);
        atmosphere_free(&air);
    }
    CHECK(work_through_every_path(&expected, options, false) == PILEUS_ERROR_NO_DEVICE,
          "a ninth device");
    atmosphere_free(&expected);
}

static void resident_steps_copy_nothing(void) {
    simulate(NULL, NULL);
    pileus_context *context = context_for(options_for(PILEUS_DEVICE_AUTO));
    atmosphere air = small_storm();
    const pileus_wsm5_fields fields = wsm5_fields_of(air.array);
    pileus_wsm5_state *state = NULL;
    sim_reset();
    MUST(pileus_wsm5_state_create(context, &air.grid, &fields, &STEP, &state, &test_error));
    for (int step = 0; step < 5; step++)
        MUST(pileus_wsm5_state_advance(state, 2, &test_error));
    const sim_counts counts = sim_counts_of(0);
    CHECK(counts.uploaded_bytes == 40 * grid_cells(&air.grid) + 8 * grid_columns(&air.grid) &&
              counts.downloads == 0,
          "%zu bytes up", counts.uploaded_bytes);
    pileus_wsm5_state_destroy(state);
    pileus_context_destroy(context);
    atmosphere_free(&air);
}

static size_t canary_bytes; /* up and down, for each chunk */

static sim_counts counts_of_a_call(pileus_options options, bool registered) {
    simulate("PILEUS_SIM_SPEEDS", "10"); /* its kernels then take about as long as its copies */
    pileus_context *context = context_for(options);
    atmosphere air = atmosphere_random(layout_number(2, 200, 40, 6), 7000.0, 2);
    if (registered)
        atmosphere_register(&air, context);
    sim_reset();
    MUST(atmosphere_step(&air, context, STEP));
    canary_bytes = 2 * sizeof(float) * wsm5_compact_floats(&context->canary);
    pileus_context_destroy(context);
    atmosphere_free(&air);
    return sim_counts_of(0);
}

static void copies_overlap_kernels_and_skip_staging_when_registered(void) {
    pileus_options options = options_for(PILEUS_DEVICE_GPU);
    options.tuning.streams = 3;
    options.tuning.chunk_cells = 6 * 400;
    const sim_counts staged = counts_of_a_call(options, false);
    CHECK(staged.staged_bytes == staged.uploaded_bytes + staged.downloaded_bytes,
          "%zu bytes staged", staged.staged_bytes);
    CHECK(staged.seconds < 0.7 * staged.busy_seconds, "%g s for %g s of work", staged.seconds,
          staged.busy_seconds);
    const size_t canaries = 20 * canary_bytes;
    CHECK(counts_of_a_call(options, true).staged_bytes == canaries,
          "registered arrays were staged");
    options.device = PILEUS_DEVICE_AUTO;
    CHECK(counts_of_a_call(options, true).staged_bytes == staged.downloaded_bytes + canaries / 2,
          "only results should be staged");
    options.tuning.host_below_cells = 50000;
    CHECK(counts_of_a_call(options, false).kernels == 0 && notices == 0,
          "a call below the crossover used the GPU");
}

static void two_contexts_may_register_the_same_arrays(void) {
    simulate("PILEUS_SIM_DEVICES", "2");
    pileus_options options = options_for(PILEUS_DEVICE_GPU);
    pileus_context *first = context_for(options);
    options.gpu_index = 1;
    pileus_context *second = context_for(options);
    atmosphere air = small_storm(), expected = small_storm();
    atmosphere_register(&air, first);
    atmosphere_register(&air, second);
    pileus_context_destroy(first);
    MUST(atmosphere_step(&air, second, STEP));
    atmosphere_run_on_host(&expected, STEP, 1);
    check_same_bits(&air, &expected, "the second context");
    pileus_context_destroy(second);
    atmosphere_free(&air);
    atmosphere_free(&expected);
}

static void rows_may_lie_further_apart_than_a_copys_pitch(void) {
    enum { ROW = 3, ROWS = 2, FAR = 1 << 29 };
    simulate(NULL, NULL);
    pileus_context *context = context_for(options_for(PILEUS_DEVICE_GPU));
    const size_t floats = (size_t)FAR + ROW;
    float *far = mmap(NULL, floats * sizeof(float), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    gpu_buffer there = {0};
    MUST(pileus_register(context, far, floats, &test_error));
    REQUIRE(context_reserve(context, &there, ROWS * ROW));
    far[1] = 1.0f, far[FAR + 2] = 2.0f;
    const strided_copy up = {there.memory, far, {ROW, ROWS, 1}, {1, ROW, 0}, {1, FAR, 0}};
    context->backend->copy(context->device, &up, 0);
    float back[ROWS][ROW] = {{0}};
    CHECK(context_download(context, back, there.memory, sizeof back, 0) && back[0][1] == 1.0f &&
              back[1][2] == 2.0f,
          "the rows did not arrive");
    context_release(context, &there);
    pileus_context_destroy(context);
    munmap(far, floats * sizeof(float));
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_fault_anywhere_costs_one_notice_and_no_bit),
                               TEST(a_gpu_that_goes_wrong_or_hangs_at_any_kernel_costs_no_bit),
                               TEST(one_spoiled_kernel_shows_in_the_samples),
                               TEST(a_wrong_gpu_is_given_no_work),
                               TEST(one_nan_is_the_gpus_fault_unless_it_was_given),
                               TEST(a_long_queue_on_a_hung_gpu_does_not_block),
                               TEST(a_bad_timeout_is_refused),
                               TEST(each_lack_is_a_notice_or_an_error),
                               TEST(device_pointers_never_fall_back),
                               TEST(each_of_eight_devices_does_its_own_work),
                               TEST(resident_steps_copy_nothing),
                               TEST(two_contexts_may_register_the_same_arrays),
                               TEST(rows_may_lie_further_apart_than_a_copys_pitch),
                               TEST(copies_overlap_kernels_and_skip_staging_when_registered)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
