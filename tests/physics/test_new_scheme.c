/* The toy scheme in drizzle/, through code that does not know it. $EXTENDED is the program with
 * that scheme as its default. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "gpu/microphysics/run.h"
#include "src/fields/patch.h"
#include "tests/physics/drizzle/arrays.h"
#include "tests/support/atmosphere.h"
#include "tests/support/dataset.h"
#include "tests/support/program.h"

enum { NX = 37, NY = 5, NZ = 20 };

static const microphysics_settings STEP = {.dt = 130.0f, .conserve = true}; /* two sub-steps */

static model_patch cloudy_patch(void) {
    model_patch patch;
    MUST(patch_create(&patch, scheme_numbered(99), (domain_size){NX, NY, NZ},
                      (column_box){0, 0, NX, NY}, &test_error));
    MUST(patch_add_array(&patch, MP_REFLECTIVITY, &test_error));
    MUST(patch_add_array(&patch, CONDENSATION, &test_error));
    sample_storm_fill(&patch, SAMPLE_EVERYWHERE);
    return patch;
}

static model_patch stepped_patch(pileus_options options, microphysics_settings settings, int steps,
                                 bool resident) {
    model_patch patch = cloudy_patch();
    pileus_context *context = context_for(options);
    microphysics_call call;
    MUST(patch_call(&patch, &settings, &call, &test_error));
    if (resident) {
        microphysics_state state;
        microphysics_state_open(&state, context, &call);
        CHECK(microphysics_state_is_resident(&state), "the fields are not on the device");
        MUST(microphysics_state_advance(&state, steps, &test_error));
        MUST(microphysics_state_fetch(&state, &test_error));
        microphysics_state_close(&state);
    }
    for (int step = 0; step < steps && !resident; step++)
        MUST(microphysics_run(context, &call, &(double){0.0}, &test_error));
    pileus_context_destroy(context);
    return patch;
}

static const pileus_options PORTABLE = {
    .device = PILEUS_DEVICE_CPU, .isa = PILEUS_ISA_PORTABLE, .threads = 1};

static void check_same(const model_patch *expected, pileus_options options, bool resident) {
    model_patch got = stepped_patch(options, STEP, 3, resident);
    CHECK(patch_equal(expected, &got), "device %d, instruction set %d, resident %d",
          (int)options.device, (int)options.isa, resident);
    patch_free(&got);
}

static void every_device_gives_the_same_bits(void) {
    model_patch expected = stepped_patch(PORTABLE, STEP, 3, false);
    for (pileus_isa isa = PILEUS_ISA_PORTABLE; isa <= PILEUS_ISA_AVX512; isa++)
        if (isa_supported(isa))
            check_same(&expected,
                       (pileus_options){.device = PILEUS_DEVICE_CPU, .isa = isa, .threads = 2},
                       false);
    const pileus_options gpu = {
        .device = PILEUS_DEVICE_GPU, .threads = 1, .tuning.chunk_cells = 2 * NX * NZ};
    check_same(&expected, gpu, false);
    check_same(&expected, gpu, true);
    patch_free(&expected);
}

static void its_rate_is_the_loss_of_vapour(void) {
    model_patch before = cloudy_patch(), after = stepped_patch(PORTABLE, STEP, 1, false);
    double most = 0.0, worst = 0.0;
    for (int cell = 0; cell < NX * NY * NZ; cell++) {
        const ptrdiff_t at = cell % (NX * NY) + cell / (NX * NY) * after.grid.stride_z;
        const double loss = before.array[MP_QV][at] - after.array[MP_QV][at];
        most = fmax(most, fabs(loss));
        worst = fmax(worst, fabs(loss - after.array[CONDENSATION][at]));
    }
    CHECK(most > 1e-5 && worst < 2e-9, "off by %g of %g", worst, most);
    patch_free(&before);
    patch_free(&after);
}

static void its_parameter_acts_and_is_checked(void) {
    microphysics_settings faster = STEP;
    faster.parameter[0] = 2.0f;
    model_patch usual = stepped_patch(PORTABLE, STEP, 1, false),
                fast = stepped_patch(PORTABLE, faster, 1, false);
    const int middle = NX * NY / 2;
    CHECK_NEAR(fast.array[DRIZZLE_LANDED][middle] / usual.array[DRIZZLE_LANDED][middle], 2.0, 0.1);
    microphysics_call call;
    faster.parameter[0] = 5.0f;
    CHECK(patch_call(&fast, &faster, &call, &test_error) == PILEUS_ERROR_INPUT, "5 m/s is taken");
    CHECK_HAS(test_error.message, "drizzle_speed is 5; it must be 0.1 to 4");
    patch_free(&usual);
    patch_free(&fast);
}

static const outcome *extended(int ranks, const char *arguments) {
    const char *usual = getenv("PILEUS"), *with_toy = getenv("EXTENDED");
    REQUIRE(usual && with_toy);
    char *product = strdup(usual);
    REQUIRE(product);
    setenv("PILEUS", with_toy, 1);
    const outcome *result = pileus_with("PILEUS_CUDA_MODULE=\"$SIM\"", ranks, arguments);
    setenv("PILEUS", product, 1);
    free(product);
    return result;
}

/* Returns the variable's sum. */
static double check_same_variable(const char *a, const char *b, const char *name) {
    const field in_a = field_read(a, name), in_b = field_read(b, name);
    double sum = 0.0;
    if (CHECK(in_a.values && in_b.values && in_a.count == in_b.count &&
                  memcmp(in_a.values, in_b.values, in_a.count * sizeof(double)) == 0,
              "%s differs between %s and %s", name, a, b))
        for (size_t i = 0; i < in_a.count; i++)
            sum += in_a.values[i];
    free(in_a.values);
    free(in_b.values);
    return sum;
}

static void the_driver_reads_steps_and_writes_its_fields(void) {
    dataset_make("in.nc", NC_NETCDF4, 9, 4, false);
    const outcome *result = extended(
        1, "microphysics in.nc --dt 30 --steps 4 --device cpu -o whole.nc --json whole.json");
    check_success(result);
    CHECK_HAS(result->out, "Drizzle on in.nc");
    CHECK_HAS(result->err, "has no QDRIZZLE, DYE; starting from zero");
    CHECK(fabs(json_number_at("whole.json", "water.made_share")) < 1e-6, "the budget is open");
    CHECK_NEAR(attribute_number("whole.nc", "MP_PHYSICS"), 99.0, 0.0);
    CHECK(check_same_variable("in.nc", "whole.nc", "QSNOW") > 0.0, "the input has no snow to keep");

    check_success(extended(2, "microphysics in.nc --dt 30 --steps 4 --device gpu -o gpu.nc"));
    const char *const names[] = {"QVAPOR", "QCLOUD", "QDRIZZLE", "QRAIN", "RAINNC", "DRIZZLENC"};
    for (int n = 0; n < COUNT_OF(names); n++)
        CHECK(check_same_variable("whole.nc", "gpu.nc", names[n]) > 0.0, "no %s", names[n]);

    dataset_set_text("gpu.nc", "QDRIZZLE", "units", "g/kg");
    check_success(extended(1, "microphysics gpu.nc --dt 30 --steps 0 --device cpu -o again.nc"));
    check_same_variable("whole.nc", "again.nc", "DRIZZLENC");
    CHECK_NEAR(1e3 * check_same_variable("again.nc", "again.nc", "QDRIZZLE"),
               check_same_variable("whole.nc", "gpu.nc", "QDRIZZLE"), 1e-6);
}

static void it_has_a_benchmark_and_a_number(void) {
    check_success(
        extended(1, "bench drizzle \"$DATA/sweep7.nc\" --steps 1 --device gpu --json b.json"));
    CHECK_HAS(json_text_at("b.json", "results.1.kernel"), "drizzle");
    CHECK_HAS(json_text_at("b.json", "results.1.backend"), "cuda");
    CHECK_HAS(extended(1, "--help")->out, "bench wsm5");
    check_failure(extended(1, "run --set mp_physics=8 -o storm"), 2,
                  "one of Drizzle (99), WSM5 (4)");
}

static void every_record_fits_a_call_and_has_its_own_number(void) {
    for (int s = 0; scheme_at(s); s++) {
        const microphysics_scheme *scheme = scheme_at(s);
        CHECK(array_count(scheme) <= MOST_MP_ARRAYS &&
                  scheme->parameter_count <= MOST_SCHEME_PARAMETERS &&
                  scheme_numbered(scheme->mp_physics) == scheme,
              "%s", scheme->name);
    }
}

static void the_product_lacks_it(void) {
    check_failure(pileus(1, "bench drizzle"), 2, "is not a command");
    check_failure(pileus(1, "run --set mp_physics=99 -o storm"), 2,
                  "the microphysics is one of WSM5 (4)");
}

int main(int argc, char **argv) {
    enter_scratch_folder();
    unsetenv("CUDA_VISIBLE_DEVICES"); /* the GPUs are simulated ones */
    const test_case tests[] = {TEST(every_device_gives_the_same_bits),
                               TEST(its_rate_is_the_loss_of_vapour),
                               TEST(its_parameter_acts_and_is_checked),
                               TEST(the_driver_reads_steps_and_writes_its_fields),
                               TEST(it_has_a_benchmark_and_a_number),
                               TEST(every_record_fits_a_call_and_has_its_own_number),
                               TEST(the_product_lacks_it)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
