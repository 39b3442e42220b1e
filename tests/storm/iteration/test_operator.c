/* The operator that the conjugate gradients invert, and their sums. */
#include <math.h>
#include <string.h>

#include "src/storm/pressure/iteration_steps.h"
#include "src/storm/tables.h"
#include "tests/storm/iteration/rough.h"

static void clear(const grid_array *array) {
    memset(array->at - array->shape.before, 0, array->shape.size * sizeof(float));
}

/* With its ring, as the flat solver would leave it. The pressure and a guess lend their halos. */
static void make_random_answer(storm_rig *rig, uint64_t seed) {
    subdomain *sub = &rig->model->subdomain;
    const scratch_use parts[] = {SCRATCH_LEVELS, SCRATCH_MODES};
    for (int part = 0; part < COUNT_OF(parts); part++) {
        const grid_array *field = &sub->now.field[sub->table->pressure + part];
        FOR_EACH_POINT (rig, sub->table->pressure, x, y, z) {
            array_row(field, y, z)[x] = (float)(1e3 * (random_uniform(&seed) - 0.5));
        }
        subdomain_fill_halos(sub);
        array_upload(&sub->scratch[parts[part]], field, sub->setting.place);
    }
}

/* By cell, with the ground's equation at level nz. The image is weighed so that its product with a
 * change is an energy. */
enum { MOST_POINTS = 4096 };
typedef struct operator_sample {
    int count;
    double change[MOST_POINTS], image[MOST_POINTS];
} operator_sample;

static double at(const grid_array *array, int x, int y, int z) {
    return (double)array_row(array, y, z)[x];
}

static void take_sample(storm_rig *rig, const grid_array *image,
                        double ground(storm_rig *, int, int), operator_sample *sample) {
    const storm_case *storm = &rig->storm;
    const grid_array *scratch = rig->model->subdomain.scratch;
    sample->count = 0;
    FOR_EACH_POINT (rig, FIELD_W, x, y, z) {
        const case_column column = column_at(storm, x, y);
        const double area = cell_width(&storm->x, x) * cell_width(&storm->y, y),
                     density = air_at_face(column, 0).density;
        const bool is_ground = z == storm->z.cells;
        REQUIRE(sample->count < MOST_POINTS);
        sample->change[sample->count] = at(&scratch[SCRATCH_LEVELS], x, y, z) +
                                        (is_ground ? 0.0 : at(&scratch[SCRATCH_MODES], x, y, 0));
        sample->image[sample->count++] =
            area * (is_ground ? -ground(rig, x, y) * 2.0 * density * density / cell_mass(column, 0)
                              : at(image, x, y, z) * layer_mass(storm, z));
    }
}

static double true_ground_residual(storm_rig *rig, int x, int y) {
    return at(&rig->model->subdomain.iteration->image_step, x, y, -1);
}

static double ground_of_image(storm_rig *rig, int x, int y) {
    return at(&rig->model->subdomain.scratch[SCRATCH_IMAGE], x, y, rig->storm.z.cells);
}

/* The residual of still air that a random change has corrected. */
static void apply_through_winds(storm_rig *rig, uint64_t seed, operator_sample *sample) {
    subdomain *sub = &rig->model->subdomain;
    make_random_answer(rig, seed);
    for (int axis = 0; axis < AXES; axis++)
        clear(&sub->now.field[wind_field(axis)]);
    correct_winds(sub, (projection_request){&sub->now, 0.0f, true}, flat_answer(sub));
    find_true_residual(sub, &sub->now);
    queue_run(sub->queue);
    take_sample(rig, &sub->scratch[SCRATCH_REPORTED], true_ground_residual, sample);
}

static double dot(const double *a, const double *b, int count) {
    double sum = 0.0;
    for (int n = 0; n < count; n++)
        sum += a[n] * b[n];
    return sum;
}

static void the_operator_is_symmetric_and_the_iteration_applies_the_same(void) {
    static operator_sample a, b, direct;
    for (int c = 0; c < COUNT_OF(ROUGH_CASES); c++) {
        storm_rig rig;
        load_rough(&rig, &world, &ROUGH_CASES[c], 200.0);
        rig_start(&rig);
        apply_through_winds(&rig, 1, &a);
        apply_through_winds(&rig, 2, &b);
        const int n = a.count;
        const double energy = dot(b.change, b.image, n),
                     skew = dot(a.change, b.image, n) - dot(b.change, a.image, n);
        CHECK(energy > 0.0 && fabs(skew) < 1e-7 * energy, "case %d: %g of %g", c, skew, energy);

        subdomain *sub = &rig.model->subdomain;
        find_image_of_answer(sub, &sub->now);
        const reduction_totals totals = reduce_over_domain(sub, PRODUCT_SUM);
        CHECK_NEAR(total_of(&totals, ENERGY_SUM), energy, 1e-6);
        take_sample(&rig, &sub->scratch[SCRATCH_IMAGE], ground_of_image, &direct);
        for (int p = 0; p < n; p++)
            direct.image[p] -= b.image[p];
        const double error = sqrt(dot(direct.image, direct.image, n) / dot(b.image, b.image, n));
        CHECK(error < 3e-7, "case %d: the image is off by %g", c, error);
        rig_close(&rig);
    }
}

static void an_even_wind_has_no_divergence_above_the_ground(void) {
    storm_rig rig;
    load_rough(&rig, &world, &ROUGH_CASES[0], 200.0);
    rig_create(&rig);
    for (int f = FIELD_U; f <= FIELD_V; f++)
        FOR_EACH_POINT (&rig, f, x, y, z) {
            *rig_at(&rig, f, x, y, z) = f == FIELD_U ? 7.0f : -4.0f;
        }
    rig_begin(&rig);
    subdomain *sub = &rig.model->subdomain;
    find_true_residual(sub, &sub->now);
    queue_run(sub->queue);
    double lowest = 0.0, above = 0.0;
    FOR_EACH_POINT (&rig, FIELD_THETA, x, y, z) {
        double *greatest = z == 0 ? &lowest : &above;
        *greatest = fmax(*greatest, fabs(at(&sub->scratch[SCRATCH_REPORTED], x, y, z)));
    }
    CHECK(lowest > 1e-2 && above < 1e-6 * lowest, "%g on the ground, %g above", lowest, above);
    rig_close(&rig);
}

static double sum_of(const float *terms, int count) {
    reduction_totals totals;
    reduce_on_host(1, &(reduction_call){.partial = {terms, terms, terms, terms},
                                        .nx = count,
                                        .ny = 1,
                                        .blocks = 1,
                                        .totals = &totals});
    return total_of(&totals, PRODUCT_SUM);
}

static void sums_are_exact_at_any_size(void) {
    CHECK(sum_of((float[]){1e29f, 3e-44f, 1.5f, -1e29f, -1.5f}, 5) == (double)3e-44f, "small");
    CHECK(sum_of((float[]){0x1p24f, 1.0f, -0x1p-20f}, 3) == 0x1p24 + 1.0 - 0x1p-20, "wide");
    CHECK(sum_of((float[]){NAN, -INFINITY}, 2) == 2.0 * (double)WILD_VALUE, "wild");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_operator_is_symmetric_and_the_iteration_applies_the_same),
                               TEST(an_even_wind_has_no_divergence_above_the_ground),
                               TEST(sums_are_exact_at_any_size)};
    return rig_run_suite(tests, COUNT_OF(tests), argc, argv);
}
