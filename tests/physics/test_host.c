/* The public interface on the host: the same bits however it is called, and clear refusals. */
#include <fenv.h>
#include <math.h>
#include <pthread.h>

#include "tests/support/atmosphere.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static const pileus_wsm5_settings STEP = {45.0f, false};

static void layouts_threads_and_tiles_change_no_bit(void) {
    const int widths[] = {1, 5, 16, 37, 150};
    for (int w = 0; w < COUNT_OF(widths); w++) {
        atmosphere expected = atmosphere_random(layout_number(0, widths[w], 7, 17), 14000.0, w);
        atmosphere_run_on_host(&expected, STEP, 1);
        for (int layout = 0; layout < LAYOUTS; layout++) {
            pileus_context *context =
                context_for((pileus_options){.device = PILEUS_DEVICE_CPU,
                                             .threads = 1 + layout,
                                             .tuning.tile_columns = 16 + 24 * w});
            atmosphere air = atmosphere_random(layout_number(layout, widths[w], 7, 17), 14000.0, w);
            MUST(atmosphere_step(&air, context, STEP));
            CHECK(check_same_bits(&air, &expected, "layouts"), "layout %d, %d wide", layout,
                  widths[w]);
            atmosphere_free(&air);
            pileus_context_destroy(context);
        }
        atmosphere_free(&expected);
    }
}

typedef struct caller {
    pileus_context *context;
    const atmosphere *air;
    column_box tile;
    pileus_status status;
} caller;

static void *call_on_tile(void *argument) {
    caller *c = argument;
    const pileus_grid tile = grid_part(&c->air->grid, c->tile);
    const pileus_wsm5_fields fields = wsm5_fields_of(c->air->array);
    for (int step = 0; step < 5 && c->status == PILEUS_OK; step++)
        c->status = pileus_wsm5(c->context, &tile, &fields, &STEP, NULL);
    return NULL;
}

/* As WRF's OpenMP tiles do. The second context is on a simulated GPU. */
static void threads_may_share_a_context(void) {
    for (pileus_device device = PILEUS_DEVICE_CPU; device <= PILEUS_DEVICE_GPU; device++) {
        atmosphere air = atmosphere_random(layout_number(2, 42, 9, 15), 14000.0, 1),
                   expected = atmosphere_random(layout_number(0, 42, 9, 15), 14000.0, 1);
        pileus_context *context = context_for((pileus_options){.device = device, .threads = 1});
        pthread_t threads[6];
        caller callers[6];
        for (int t = 0; t < 6; t++) {
            callers[t] = (caller){context, &air, {t % 2 * 21, t / 2 * 3, 21, 3}, PILEUS_OK};
            MUST(pthread_create(&threads[t], NULL, call_on_tile, &callers[t]));
        }
        for (int t = 0; t < 6; t++)
            CHECK(pthread_join(threads[t], NULL) == 0 && callers[t].status == PILEUS_OK,
                  "thread %d", t);
        atmosphere_run_on_host(&expected, STEP, 5);
        check_same_bits(&air, &expected, "threads");
        pileus_context_destroy(context);
        atmosphere_free(&air);
        atmosphere_free(&expected);
    }
}

static void the_callers_floating_point_modes_do_not_matter(void) {
    atmosphere air = atmosphere_random(layout_number(0, 40, 4, 20), 14000.0, 2),
               expected = atmosphere_random(air.grid, 14000.0, 2);
    atmosphere_run_on_host(&expected, STEP, 2);
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush denormals, as Intel's compilers do */
#endif
    atmosphere_run_on_host(&air, STEP, 2);
    CHECK(fegetround() == FE_UPWARD, "the caller's rounding was not restored");
    fesetenv(FE_DFL_ENV);
    check_same_bits(&air, &expected, "modes");
    atmosphere_free(&air);
    atmosphere_free(&expected);
}

static void check_refused(pileus_context *context, pileus_grid grid, pileus_wsm5_fields fields,
                          float dt, const char *cause) {
    const pileus_wsm5_settings settings = {dt, false};
    CHECK(pileus_wsm5(context, &grid, &fields, &settings, &test_error) != PILEUS_OK &&
              pileus_wsm5(context, &grid, &fields, &settings, NULL) != PILEUS_OK,
          "%s", cause);
    CHECK_HAS(test_error.message, cause);
}

static void bad_arguments_are_named_and_change_nothing(void) {
    const pileus_grid grid = layout_number(0, 8, 4, 5);
    atmosphere air = atmosphere_random(grid, 9000.0, 3),
               before = atmosphere_random(grid, 9000.0, 3);
    pileus_context *context = context_for((pileus_options){.device = PILEUS_DEVICE_CPU});
    const pileus_wsm5_fields good = wsm5_fields_of(air.array);
    pileus_wsm5_fields missing = good, aliased = good, on_device = good;
    pileus_grid overlapping = grid;
    missing.exner = NULL;
    aliased.qs = aliased.qi;
    on_device.memory = PILEUS_MEMORY_DEVICE;
    overlapping.stride_y = 7;
    check_refused(NULL, grid, good, 6.0f, "context");
    check_refused(context, grid, good, 0.0f, "dt is 0");
    check_refused(context, grid, good, NAN, "dt is");
    check_refused(context, grid, missing, 6.0f, "exner");
    check_refused(context, grid, aliased, 6.0f, "qi and qs");
    check_refused(context, grid, on_device, 6.0f, "no working GPU");
    check_refused(context, overlapping, good, 6.0f, "overlap");
    check_refused(context, pileus_grid_netcdf(8, 4, 1, 0), good, 6.0f, "2 to");
    check_refused(
        context,
        pileus_grid_wrf((pileus_bounds){1, 8, 1, 5, 1, 4}, (pileus_bounds){1, 9, 1, 5, 1, 4}), good,
        6.0f, "inside the memory bounds");
    const pileus_grid empty = pileus_grid_netcdf(0, 4, 5, 0);
    CHECK(pileus_wsm5(context, &empty, &good, &STEP, NULL) == PILEUS_OK,
          "an empty grid is refused");
    check_same_bits(&air, &before, "refusals");
    pileus_context_destroy(context);
    CHECK(pileus_context_create(&(pileus_options){.tuning.block_threads = 48}, &context,
                                &test_error) == PILEUS_ERROR_INPUT &&
              !context,
          "48 threads");
    atmosphere_free(&air);
    atmosphere_free(&before);
}

static void optional_fields_may_be_left_out(void) {
    atmosphere air = atmosphere_random(layout_number(0, 19, 3, 9), 9000.0, 4),
               expected = atmosphere_random(air.grid, 9000.0, 4);
    atmosphere_run_on_host(&expected, STEP, 1);
    float *required[WSM_ARRAYS];
    for (int a = 0; a < WSM_ARRAYS; a++)
        required[a] = array_is_read(&wsm5_scheme, a) && !array_is_surface(&wsm5_scheme, a)
                          ? air.array[a]
                          : NULL;
    const pileus_wsm5_fields fields = wsm5_fields_of(required);
    const pileus_grid no_surface = {
        .nx = 19, .ny = 3, .nz = 9, .stride_x = 1, .stride_y = 19, .stride_z = 57};
    pileus_context *context = context_for((pileus_options){.device = PILEUS_DEVICE_CPU});
    MUST(pileus_wsm5(context, &no_surface, &fields, &STEP, &test_error));
    for (int a = 0; a < WSM_ARRAYS; a++)
        if (!required[a])
            memcpy(air.array[a], expected.array[a], air.floats[a] * sizeof(float));
    check_same_bits(&air, &expected, "required fields");
    pileus_context_destroy(context);
    atmosphere_free(&air);
    atmosphere_free(&expected);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(layouts_threads_and_tiles_change_no_bit), TEST(threads_may_share_a_context),
        TEST(the_callers_floating_point_modes_do_not_matter),
        TEST(bad_arguments_are_named_and_change_nothing), TEST(optional_fields_may_be_left_out)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
