/* What only a simulated device can show: faults on demand, and what was copied when. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "gpu/context.h"
#include "gpu/microphysics/canary.h"
#include "tests/gpu/paths.h"
#include "tests/sim/sim.h"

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
        {"PILEUS_SIM_FAULT", "0:kernel:15", "launch failure"},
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
    microphysics_call call = atmosphere_call(&air, (microphysics_settings){STEP.dt});
    gpu_buffer memory = {0};
    REQUIRE(context_reserve(context, &memory, microphysics_compact_floats(&call)));
    call = microphysics_compact(&call, memory.memory);
    pileus_wsm5_fields fields = wsm5_fields_of(call.array);
    fields.memory = PILEUS_MEMORY_DEVICE;
    CHECK(pileus_wsm5(context, &call.grid, &fields, &STEP, &test_error) == PILEUS_ERROR_DEVICE &&
              notices == 0,
          "no error");
    CHECK_HAS(test_error.message, "cannot take over");
    context_release(context, &memory);
    pileus_context_destroy(context);
    atmosphere_free(&air);
}

/* The fault comes with the first kernel after those that check a new context. */
static void device_pointers_never_fall_back(void) {
    simulate(NULL, NULL);
    pileus_context_destroy(context_for(options_for(PILEUS_DEVICE_AUTO)));
    const long first = sim_counts_of(0).kernels + 1;
    const char *const kinds[] = {"kernel", "idle", "hang"};
    for (int kind = 0; kind < COUNT_OF(kinds); kind++) {
        char fault[64];
        snprintf(fault, sizeof fault, "0:%s:%ld", kinds[kind], first);
        check_device_pointers_fail(fault);
    }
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

static size_t bytes_without_rates(microphysics_call call) {
    for (int a = 0; a < array_count(call.scheme); a++)
        call.array[a] = array_is_rate(call.scheme, a) ? NULL : call.array[a];
    return sizeof(float) * microphysics_compact_floats(&call);
}

static void each_schemes_canary_has_rates_for_a_call_that_has_them(void) {
    simulate(NULL, NULL);
    pileus_context *context = context_for(options_for(PILEUS_DEVICE_GPU));
    REQUIRE(context_enter_gpu(context));
    for (int s = 0; scheme_at(s); s++) {
        const microphysics_call *with_rates = &context->canaries[s].call;
        const size_t before = sim_counts_of(0).downloaded_bytes;
        CHECK(canary_run(context, with_rates, &test_error) == PILEUS_OK, "%s", test_error.message);
        const size_t bytes = sim_counts_of(0).downloaded_bytes - before;
        CHECK(bytes == sizeof(float) * microphysics_compact_floats(with_rates) &&
                  bytes > bytes_without_rates(*with_rates),
              "%zu bytes of %s were compared", bytes, scheme_at(s)->title);
    }
    context_leave_gpu(context);
    pileus_context_destroy(context);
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
    canary_bytes = 2 * bytes_without_rates(context->canaries[0].call);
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
                               TEST(each_lack_is_a_notice_or_an_error),
                               TEST(device_pointers_never_fall_back),
                               TEST(each_schemes_canary_has_rates_for_a_call_that_has_them),
                               TEST(each_of_eight_devices_does_its_own_work),
                               TEST(resident_steps_copy_nothing),
                               TEST(two_contexts_may_register_the_same_arrays),
                               TEST(rows_may_lie_further_apart_than_a_copys_pitch),
                               TEST(copies_overlap_kernels_and_skip_staging_when_registered)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
