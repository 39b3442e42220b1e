/* The batch on the host: right answers, at any scale and in little memory. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/linalg/batch/trial.h"

static void check_accuracy(family f, const char *what) {
    trial t = trial_of(f, 0);
    float *narrow = trial_solve(&t, ON_THE_HOST);
    double *b = zeros(3 * t.count, sizeof *b), *widened = b + t.count, *x = widened + t.count;
    for (size_t i = 0; i < t.count; i++) {
        b[i] = t.b[i];
        widened[i] = narrow[i];
    }
    for (int m = 0; m < f.members; m++)
        t.precision_of[m] = PILEUS_PRECISION_64;
    pileus_context *context = context_for(ON_THE_HOST);
    pileus_batch *batch = trial_batch(&t, context);
    const pileus_batch_strides planes = {(ptrdiff_t)t.n, 1};
    const pileus_batch_system wide = {
        PILEUS_MEMORY_HOST, PILEUS_PRECISION_64, b, x, planes, planes};
    MUST(pileus_batch_solve(batch, &wide, &test_error));
    for (int m = 0; m < f.members; m++) {
        const size_t at = (size_t)m * t.n;
        const double in_32 = family_backward_error(&f, m, b + at, widened + at),
                     in_64 = family_backward_error(&f, m, b + at, x + at);
        CHECK(in_32 < 4 * 0x1p-23 && in_64 < 4 * 0x1p-52, "%s of %zu, member %d: %g and %g", what,
              t.n, m, in_32, in_64);
    }
    pileus_batch_destroy(batch);
    pileus_context_destroy(context);
    trial_free(&t);
    free(narrow);
    free(b);
}

static void solves_every_kind_of_grid(void) {
    const plane grids[] = {{1, 1},
                           {2, 1},
                           {1, 700, false, 3.0},
                           {901, 1, true},
                           {301, 2, true},
                           {33, 47, true, 1.0},
                           {64, 64},
                           {40, 31, false, 0.5, 2.0},
                           {23, 19, true, 0.0, 30.0}};
    for (int g = 0; g < COUNT_OF(grids); g++)
        check_accuracy(family_of_modes(grids[g], 7), "a grid");
}

static void solves_random_matrices(void) {
    for (int seed = 1; seed <= 24; seed++)
        check_accuracy(family_at_random(3 + seed * seed / 2, seed % 6, seed % 4 < 2, 1 + seed % 5,
                                        (uint64_t)seed),
                       "a random matrix");
}

/* Diagonal matrices are forests of single fronts. One of them is empty. */
static void solves_unconnected_unknowns(void) {
    const int64_t start[] = {0, 1, 2, 3};
    const double values[] = {2.0, -8.0, 0.5, 4.0};
    const pileus_batch_members members = {2, values, 1};
    pileus_context *context = context_for(ON_THE_HOST);
    for (int n = 0; n <= 3; n += 3) {
        const pileus_sparse pattern = {n, start, (const int32_t[]){0, 1, 2}};
        const float b = 4.0f, expected[] = {2.0f, -0.5f, 8.0f, -0.5f, 8.0f, 1.0f};
        float x[6] = {0};
        const pileus_batch_system system = {.b = &b, .x = x, .x_strides = {3, 1}};
        pileus_batch *batch = NULL;
        MUST(pileus_batch_create(context, &pattern, NULL, &batch, &test_error));
        MUST(pileus_batch_factor(batch, &members, &test_error));
        MUST(pileus_batch_solve(batch, &system, &test_error));
        for (int i = 0; i < 6; i++)
            CHECK(x[i] == (n ? expected[i] : 0.0f), "x[%d] is %g", i, x[i]);
        pileus_batch_destroy(batch);
    }
    pileus_context_destroy(context);
}

/* With closed sides, a cosine is an eigenvector, so the solution is known without any solver. */
static void a_cosine_is_divided_by_its_eigenvalue(void) {
    enum { NX = 50, NY = 30 };
    trial t = trial_of(family_of_modes((plane){NX, NY}, 4), 0);
    const double eigenvalue = pow(2 * sin(M_PI * 3 / (2 * NX)), 2) + pow(2 * sin(M_PI / NY), 2);
    for (size_t i = 0; i < t.count; i++) {
        const size_t column = i % NX, row = i / NX % NY;
        t.b[i] = (float)(cos(M_PI * 3 * (column + 0.5) / NX) * cos(M_PI * 2 * (row + 0.5) / NY));
    }
    float *x = trial_solve(&t, ON_THE_HOST);
    double worst = 0.0;
    for (size_t i = t.n; i < t.count; i++)
        worst = fmax(worst, fabs(x[i] * (eigenvalue + t.f.shift[i / t.n]) - t.b[i]));
    CHECK(worst < 1e-6, "off by %g", worst);
    free(x);
    trial_free(&t);
}

/* Keeps one triangle of a symmetric family, whose diagonal stays last in each column. */
static void keep_triangle(family *f, int sign) {
    int64_t *start = (int64_t *)f->base.column_start, kept = 0;
    for (int64_t j = 0, e = 0; j < f->base.n; start[++j] = kept)
        for (; e < start[j + 1]; e++)
            if (sign * (f->base.row[e] - j) >= 0) {
                ((int32_t *)f->base.row)[kept] = f->base.row[e];
                ((double *)f->base.value)[kept++] = f->base.value[e];
            }
}

static void either_triangle_stands_for_the_whole(void) {
    trial whole = trial_of(family_of_modes(STORM, 3), 0);
    for (int sign = -1; sign <= 1; sign += 2) {
        trial half = trial_of(family_of_modes(STORM, 3), 0);
        keep_triangle(&half.f, sign);
        float *x = trial_solve(&half, ON_THE_HOST);
        double *b = zeros(2 * half.n, sizeof *b);
        for (size_t i = 0; i < half.n; i++) {
            b[i] = half.b[half.n + i];
            b[half.n + i] = x[half.n + i];
        }
        const double error = family_backward_error(&whole.f, 1, b, b + half.n);
        CHECK(error < 4 * 0x1p-23, "triangle %d: %g", sign, error);
        trial_free(&half);
        free(x);
        free(b);
    }
    trial_free(&whole);
}

/* Units must not matter: not those of b, nor those of each equation. */
static void check_scaling(bool symmetric, int b_exponent, int row_exponents) {
    trial t = trial_of(family_of_modes((plane){25, 24, false, 0.0, symmetric ? 0.0 : 1.0}, 4), 0);
    t.f.shift[0] = 1.0;
    const size_t n = 25 * 24;
    float *expected = trial_solve(&t, ON_THE_HOST);
    const pileus_sparse *a = &t.f.base;
    double *rows = zeros(n, sizeof *rows), worst = 0.0;
    uint64_t seed = 5;
    for (size_t i = 0; i < n; i++)
        rows[i] = ldexp(1.0, (int)(row_exponents * next_random(&seed)));
    for (int j = 0; j < a->n; j++) {
        t.f.weight[j] *= rows[j] * (symmetric ? rows[j] : 1.0);
        for (int64_t e = a->column_start[j]; e < a->column_start[j + 1]; e++)
            ((double *)a->value)[e] *= rows[a->row[e]] * (symmetric ? rows[j] : 1.0);
    }
    for (size_t i = 0; i < t.count; i++)
        t.b[i] = (float)ldexp(t.b[i] * rows[i % n], b_exponent);
    float *x = trial_solve(&t, ON_THE_HOST);
    for (size_t i = 0; i < t.count; i++)
        worst += pow(ldexp(x[i] * (symmetric ? rows[i % n] : 1.0), -b_exponent) - expected[i], 2);
    CHECK(sqrt(worst / (double)t.count) < 1e-7, "2^%d, rows to 2^%d: %g", b_exponent, row_exponents,
          sqrt(worst / (double)t.count));
    trial_free(&t);
    free(expected);
    free(x);
    free(rows);
}

static void the_scale_of_the_problem_does_not_matter(void) {
    for (int symmetric = 0; symmetric < 2; symmetric++) {
        check_scaling(symmetric, -105, 0);
        check_scaling(symmetric, 120, 0);
        check_scaling(symmetric, 0, 90);
    }
}

/* The response to a point decays through the denormals, unless it is flushed on the way. */
static void high_modes_are_pruned_and_make_no_denormals(void) {
    trial t = trial_of(family_of_modes((plane){110, 110}, 1), 0);
    float *x = zeros(t.n, sizeof *x);
    double read[2];
    memset(t.b, 0, t.n * sizeof *t.b);
    t.b[0] = 1.0f;
    pileus_context *context = context_for(ON_THE_HOST);
    for (int high = 0; high < 2; high++) {
        t.f.shift[0] = high ? 16.0 : 0.0;
        pileus_batch *batch = trial_batch(&t, context);
        const pileus_batch_system system = trial_system(&t, x);
        MUST(pileus_batch_solve(batch, &system, &test_error));
        read[high] = pileus_batch_get_report(batch)->read_bytes;
        pileus_batch_destroy(batch);
    }
    int denormal = 0, zero = 0;
    for (size_t i = 0; i < t.n; i++) {
        denormal += fpclassify(x[i]) == FP_SUBNORMAL;
        zero += x[i] == 0.0f;
    }
    CHECK(denormal == 0 && zero > 10000 && x[0] > 0.05f, "%d denormal, %d zero", denormal, zero);
    CHECK(read[1] < 0.8 * read[0], "%g bytes are read, against %g", read[1], read[0]);
    pileus_context_destroy(context);
    trial_free(&t);
    free(x);
}

static void few_members_take_little_memory(void) {
    pileus_context *context = context_for(ON_THE_HOST);
    for (int members = 1; members <= 10; members++) {
        trial t = trial_of(family_of_modes(STORM, members), 0);
        pileus_batch *batch = trial_batch(&t, context);
        const pileus_batch_report *report = pileus_batch_get_report(batch);
        const double needed = 4.0 * members * (double)(report->entries + 3 * (int64_t)t.n);
        CHECK(report->host_bytes < 1.4 * needed, "%d members: %g bytes for %g", members,
              report->host_bytes, needed);
        pileus_batch_destroy(batch);
        trial_free(&t);
    }
    pileus_context_destroy(context);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(solves_every_kind_of_grid),
                               TEST(solves_random_matrices),
                               TEST(solves_unconnected_unknowns),
                               TEST(a_cosine_is_divided_by_its_eigenvalue),
                               TEST(either_triangle_stands_for_the_whole),
                               TEST(the_scale_of_the_problem_does_not_matter),
                               TEST(high_modes_are_pruned_and_make_no_denormals),
                               TEST(few_members_take_little_memory)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
