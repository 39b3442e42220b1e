/* The GPU against the CPU, bit for bit, on whichever CUDA module is loaded: CTest runs it on a
 * simulated device and on a real one, and so does scripts/gpu-check. */
#include <math.h>

#include <stdio.h>

#include "gpu/microphysics/pass.h"
#include "gpu/microphysics/run.h"
#include "tests/support/atmosphere.h"

static const pileus_wsm5_settings STEP = {40.0f, false};

static bool is_resident(const pileus_wsm5_state *state) {
    return microphysics_state_is_resident((const microphysics_state *)state);
}

static void advance_resident(pileus_wsm5_state *state, int steps) {
    MUST(pileus_wsm5_state_advance(state, steps, &test_error));
    MUST(pileus_wsm5_state_fetch(state, &test_error));
}

static pileus_wsm5_state *state_of(const atmosphere *air, pileus_context *context,
                                   pileus_wsm5_settings settings) {
    const pileus_wsm5_fields fields = wsm5_fields_of(air->array);
    pileus_wsm5_state *state = NULL;
    MUST(pileus_wsm5_state_create(context, &air->grid, &fields, &settings, &state, &test_error));
    return state;
}

static void same_bits_after_1_100_and_1000_steps(void) {
    pileus_context *gpu = context_for((pileus_options){.device = PILEUS_DEVICE_GPU});
    const int steps[] = {1, 99, 900};
    for (int conserve = 0; conserve < 2; conserve++) {
        const pileus_wsm5_settings settings = {3.0f, conserve};
        atmosphere air = atmosphere_random(layout_number(0, 35, 2, 16), 14000.0, 1),
                   expected = atmosphere_random(air.grid, 14000.0, 1);
        pileus_wsm5_state *state = state_of(&air, gpu, settings);
        CHECK(is_resident(state), "the fields are not on the device");
        for (int s = 0; s < COUNT_OF(steps); s++) {
            advance_resident(state, steps[s]);
            atmosphere_run_on_host(&expected, settings, steps[s]);
            check_same_bits(&air, &expected, "resident");
        }
        pileus_wsm5_state_destroy(state);
        atmosphere_free(&air);
        atmosphere_free(&expected);
    }
    pileus_context_destroy(gpu);
}

/* One step by a call and one through a state, against two on the host. */
static void check_both_paths(pileus_options options, pileus_grid grid,
                             pileus_wsm5_settings settings, bool registered) {
    pileus_context *gpu = context_for(options);
    atmosphere air = atmosphere_random(grid, 14000.0, 2),
               expected = atmosphere_random(grid, 14000.0, 2);
    if (registered)
        atmosphere_register(&air, gpu);
    MUST(atmosphere_step(&air, gpu, settings));
    pileus_wsm5_state *state = state_of(&air, gpu, settings);
    CHECK(is_resident(state) == (options.gpu_memory_limit == 0), "residence under a limit of %zu",
          options.gpu_memory_limit);
    advance_resident(state, 1);
    pileus_wsm5_state_destroy(state);
    atmosphere_run_on_host(&expected, settings, 2);
    CHECK(check_same_bits(&air, &expected, "chunks") && pileus_context_uses_gpu(gpu),
          "%d x %d x %d with strides %td, %td, %td, registered %d", grid.nx, grid.ny, grid.nz,
          grid.stride_x, grid.stride_y, grid.stride_z, registered);
    pileus_context_destroy(gpu);
    atmosphere_free(&air);
    atmosphere_free(&expected);
}

/* Chunks of several rows, of part of a row, and of a single column. */
static void same_bits_in_every_layout_and_chunking(void) {
    const int shapes[][3] = {{13, 11, 9}, {65, 2, 9}, {1, 70, 2}, {1057, 1, 9}};
    for (int trial = 0; trial < 2 * LAYOUTS * COUNT_OF(shapes); trial++) {
        const int *shape = shapes[trial / (2 * LAYOUTS)];
        const pileus_tuning tuning = {
            .block_threads = 32 << trial % 4, .chunk_cells = 9 * 32, .streams = 1 + trial % 3};
        check_both_paths(
            (pileus_options){.device = trial % 3 ? PILEUS_DEVICE_GPU : PILEUS_DEVICE_AUTO,
                             .tuning = tuning},
            layout_number(trial % LAYOUTS, shape[0], shape[1], shape[2]),
            (pileus_wsm5_settings){trial % 4 ? 40.0f : 300.0f, trial % 7 < 3}, trial / LAYOUTS % 2);
    }
}

static void same_bits_on_many_levels_and_many_columns(void) {
    check_both_paths((pileus_options){.device = PILEUS_DEVICE_GPU}, layout_number(2, 33, 2, 400),
                     STEP, true);
    pileus_context *gpu = context_for((pileus_options){.device = PILEUS_DEVICE_GPU});
    const int rows = 3 * gpu->info.multiprocessors; /* more columns than the device has threads */
    pileus_context_destroy(gpu);
    check_both_paths((pileus_options){.device = PILEUS_DEVICE_GPU}, layout_number(0, 301, rows, 12),
                     STEP, false);
}

static void a_domain_larger_than_the_device_still_runs(void) {
    check_both_paths((pileus_options){.device = PILEUS_DEVICE_GPU, .gpu_memory_limit = 400000},
                     layout_number(2, 50, 30, 20), STEP, false);
}

static void transfer(pileus_context *gpu, gpu_pass pass) {
    REQUIRE(context_enter_gpu(gpu));
    MUST(pass_run(gpu, &pass, &test_error));
    context_leave_gpu(gpu);
}

static void device_pointers_work_in_place(void) {
    pileus_context *gpu = context_for((pileus_options){.device = PILEUS_DEVICE_AUTO});
    atmosphere air = atmosphere_random(layout_number(2, 41, 6, 14), 14000.0, 3),
               expected = atmosphere_random(air.grid, 14000.0, 3);
    const pileus_wsm5_fields on_host = wsm5_fields_of(air.array);

    gpu_buffer memory = {0};
    const microphysics_call host = atmosphere_call(&air, (microphysics_settings){STEP.dt});
    REQUIRE(context_reserve(gpu, &memory, microphysics_compact_floats(&host)));
    const microphysics_call device = microphysics_compact(&host, memory.memory);
    pileus_wsm5_fields fields = wsm5_fields_of(device.array);
    transfer(gpu, (gpu_pass){.host = &host, .resident = &device, .upload = true});

    CHECK(pileus_wsm5(gpu, &device.grid, &fields, &STEP, &test_error) == PILEUS_ERROR_INPUT,
          "device arrays were taken for host ones");
    CHECK_HAS(test_error.message, "theta is on the context's GPU");
    fields.memory = PILEUS_MEMORY_DEVICE;
    const column_box halves[] = {{0, 0, 17, 6}, {17, 0, 24, 6}}; /* each is the other's halo */
    for (int h = 0; h < COUNT_OF(halves); h++) {
        const pileus_grid half = grid_part(&device.grid, halves[h]);
        MUST(pileus_wsm5(gpu, &half, &fields, &STEP, &test_error));
    }
    fields.qr = on_host.qr;
    CHECK(pileus_wsm5(gpu, &device.grid, &fields, &STEP, &test_error) == PILEUS_ERROR_INPUT,
          "a host array was taken for a device one");
    CHECK_HAS(test_error.message, "qr is in host memory");

    transfer(gpu, (gpu_pass){.host = &host, .resident = &device, .download = true});
    atmosphere_run_on_host(&expected, STEP, 1);
    check_same_bits(&air, &expected, "device pointers");
    context_release(gpu, &memory);
    pileus_context_destroy(gpu);
    atmosphere_free(&air);
    atmosphere_free(&expected);
}

static void every_output_is_alive_in_rain(void) {
    pileus_context *gpu = context_for((pileus_options){.device = PILEUS_DEVICE_GPU});
    atmosphere air = atmosphere_random(layout_number(0, 45, 4, 20), 9000.0, 4),
               before = atmosphere_random(air.grid, 9000.0, 4);
    MUST(atmosphere_step(&air, gpu, STEP));
    for (int a = 0; a < WSM_ARRAYS; a++) {
        if (!array_is_written(&wsm5_scheme, a))
            continue;
        size_t varied = 0;
        for (size_t i = 1; i < air.floats[a]; i++)
            varied +=
                air.array[a][i] != before.array[a][i] && air.array[a][i] != air.array[a][i - 1];
        CHECK(varied > air.floats[a] / 20, "%s varies in only %zu places",
              array_field(&wsm5_scheme, a)->name, varied);
    }
    pileus_context_destroy(gpu);
    atmosphere_free(&air);
    atmosphere_free(&before);
}

/* Whether a NaN that is put in one cell is still there after a step, with no other column changed.
 */
static bool keeps_nan(pileus_context *context, int species, int k, pileus_wsm5_settings step) {
    enum { X = 5 };
    atmosphere air = atmosphere_random(layout_number(0, 19, 1, 6), 12000.0, (uint64_t)k),
               expected = atmosphere_random(air.grid, 12000.0, (uint64_t)k);
    *atmosphere_at(&air, species, X, 0, k) = NAN;
    MUST(atmosphere_step(&air, context, step));
    atmosphere_run_on_host(&expected, step, 1);
    bool holds = isnan(*atmosphere_at(&air, species, X, 0, k));
    for (int cell = 0; cell < 19 * 6; cell++)
        for (int a = MP_THETA; a <= MP_QS && cell % 19 != X; a++)
            holds &= *atmosphere_at(&air, a, cell % 19, 0, cell / 19) ==
                     *atmosphere_at(&expected, a, cell % 19, 0, cell / 19);
    atmosphere_free(&air);
    atmosphere_free(&expected);
    return holds;
}

static void nan_never_becomes_a_number(void) {
    const pileus_options devices[] = {{.device = PILEUS_DEVICE_GPU},
                                      {.device = PILEUS_DEVICE_CPU},
                                      {.device = PILEUS_DEVICE_CPU, .isa = PILEUS_ISA_PORTABLE}};
    for (int d = 0; d < COUNT_OF(devices); d++) {
        pileus_context *context = context_for(devices[d]);
        for (int species = MP_THETA; species <= MP_QS; species++)
            for (int trial = 0; trial < 24; trial++) {
                const pileus_wsm5_settings step = {trial / 12 ? 300.0f : 20.0f, trial / 6 % 2};
                CHECK(keeps_nan(context, species, trial % 6, step), "device %d, %s, trial %d", d,
                      array_field(&wsm5_scheme, species)->name, trial);
            }
        pileus_context_destroy(context);
    }
}

int main(int argc, char **argv) {
    pileus_context *gpu = NULL;
    if (pileus_context_create(&(pileus_options){.device = PILEUS_DEVICE_GPU}, &gpu, &test_error) !=
        PILEUS_OK) {
        printf("skipped: %s\n", test_error.message);
        return SKIPPED;
    }
    printf("On %s\n", gpu->info.name);
    pileus_context_destroy(gpu);
    const test_case tests[] = {TEST(same_bits_after_1_100_and_1000_steps),
                               TEST(same_bits_in_every_layout_and_chunking),
                               TEST(same_bits_on_many_levels_and_many_columns),
                               TEST(a_domain_larger_than_the_device_still_runs),
                               TEST(device_pointers_work_in_place),
                               TEST(nan_never_becomes_a_number),
                               TEST(every_output_is_alive_in_rain)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
