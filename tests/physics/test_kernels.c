/* Every scheme has the same bits on every vector width and on a GPU, its rates included. */
#include "base/isa.h"
#include "gpu/microphysics/run.h"
#include "tests/support/atmosphere.h"

extern const host_kernel wsm5_sixteen_lanes, wsm6_sixteen_lanes, morrison_sixteen_lanes;
static const host_kernel *const WIDE[] = {&wsm5_sixteen_lanes, &wsm6_sixteen_lanes,
                                          &morrison_sixteen_lanes};

enum { TRIALS = 12, STEPS = 4 };

static bool has_rates(int trial) {
    return trial % 4 >= 2;
}

static atmosphere trial_air(int scheme, int trial, int layout) {
    const pileus_grid grid = layout_number(layout, 37, 2, trial < 4 ? 2 + trial : 33);
    return atmosphere_of(scheme_at(scheme), has_rates(trial), grid, 3000.0 + 1500.0 * trial, trial);
}

static microphysics_settings trial_settings(int scheme, int trial) {
    const bool has_hail = scheme_at(scheme)->hail_key && trial % 5 < 2;
    return (microphysics_settings){trial % 3 ? 30.0f : 400.0f, trial % 2,
                                   has_hail ? HAIL_ON : HAIL_OFF};
}

/* With no kernel, it runs on the GPU. */
static void check_trial(int scheme, int trial, const host_kernel *kernel, pileus_context *gpu) {
    atmosphere expected = trial_air(scheme, trial, 0),
               air = trial_air(scheme, trial, trial % LAYOUTS);
    atmosphere_advance(&expected, trial_settings(scheme, trial), STEPS);
    microphysics_call call = atmosphere_call(&air, trial_settings(scheme, trial));
    microphysics_scheme with_kernel = *call.scheme;
    with_kernel.portable = kernel;
    call.scheme = kernel ? &with_kernel : call.scheme;
    call.steps = STEPS;
    MUST(kernel ? microphysics_host_run(&(microphysics_host){PILEUS_ISA_PORTABLE, 1, 128}, &call,
                                        &test_error)
                : microphysics_run(gpu, &call, &(double){0.0}, &test_error));
    CHECK(check_same_bits(&air, &expected, call.scheme->name), "%d lanes, trial %d",
          kernel ? kernel->width : 1, trial);
    atmosphere_free(&air);
    atmosphere_free(&expected);
}

static void every_vector_width_gives_the_same_bits(void) {
    for (int s = 0; scheme_at(s); s++) {
        REQUIRE(s < COUNT_OF(WIDE));
        for (int trial = 0; trial < TRIALS; trial++) {
            check_trial(s, trial, scheme_at(s)->portable, NULL);
            check_trial(s, trial, WIDE[s], NULL);
            if (isa_supported(PILEUS_ISA_AVX512) && !has_rates(trial))
                check_trial(s, trial, scheme_at(s)->avx512, NULL);
        }
    }
}

static void a_gpu_gives_the_same_bits(void) {
    pileus_context *gpu = context_for((pileus_options){.device = PILEUS_DEVICE_GPU, .threads = 1});
    for (int s = 0; scheme_at(s); s++)
        for (int trial = 0; trial < TRIALS; trial++)
            check_trial(s, trial, NULL, gpu);
    pileus_context_destroy(gpu);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(every_vector_width_gives_the_same_bits),
                               TEST(a_gpu_gives_the_same_bits)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
