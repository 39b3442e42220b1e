/* Times the batch beside FFTW's cosine-transform solves of the same operators, in turns.
 *
 *     batch_vs_fftw [SIZE [MEMBERS [TURNS]]]        512, 40 and 11 by default; one thread */
#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/timer.h"
#include "tests/linalg/batch/operators.h"

enum { MOST_TURNS = 1000 };

typedef struct contest {
    family modes;
    int size;
    size_t n;
    float *b32, *x32;
    double *b, *x;
    double *eigenvalue; /* along either axis */
    fftw_plan forward, backward;
} contest;

static void must(pileus_status status, const pileus_error *error) {
    if (status == PILEUS_OK)
        return;
    fprintf(stderr, "batch_vs_fftw: %s\n", error->message);
    exit(1);
}

/* Each right-hand side has no mean, as the gravest mode needs. */
static void pose(contest *c, int size, int members) {
    const size_t n = (size_t)size * (size_t)size, all = n * (size_t)members;
    *c = (contest){.modes = family_of_modes((plane){.nx = size, .ny = size}, members),
                   .size = size,
                   .n = n,
                   .b32 = zeros(all, sizeof(float)),
                   .x32 = zeros(all, sizeof(float)),
                   .b = fftw_alloc_real(all),
                   .x = fftw_alloc_real(all),
                   .eigenvalue = zeros((size_t)size, sizeof(double))};
    if (!c->b || !c->x)
        abort();
    c->forward = fftw_plan_r2r_2d(size, size, c->b, c->x, FFTW_REDFT10, FFTW_REDFT10, FFTW_MEASURE);
    c->backward =
        fftw_plan_r2r_2d(size, size, c->x, c->x, FFTW_REDFT01, FFTW_REDFT01, FFTW_MEASURE);
    for (int k = 0; k < size; k++)
        c->eigenvalue[k] = pow(2.0 * sin(M_PI * k / (2.0 * size)), 2.0);
    uint64_t seed = 1;
    for (size_t i = 0; i < all; i++) {
        c->b32[i] = i % n < n / 2 ? (float)next_random(&seed) : -c->b32[i - n / 2];
        c->b[i] = c->b32[i];
    }
}

static double solve_by_transforms(const contest *c) {
    const double start = timer_now(), gain = 4.0 * (double)c->n;
    for (int m = 0; m < c->modes.members; m++) {
        double *x = c->x + (size_t)m * c->n;
        fftw_execute_r2r(c->forward, c->b + (size_t)m * c->n, x);
        for (int row = 0; row < c->size; row++) {
            const double rest = c->modes.shift[m] + c->eigenvalue[row];
            if (rest == 0.0)
                x[0] = 0.0;
            for (int k = rest == 0.0; k < c->size; k++)
                x[row * c->size + k] /= gain * (rest + c->eigenvalue[k]);
        }
        fftw_execute_r2r(c->backward, x, x);
    }
    return timer_now() - start;
}

/* Relative to each member's largest unknown. The gravest mode is known only up to a constant. */
static double difference(const contest *c, int m) {
    const float *ours = c->x32 + (size_t)m * c->n;
    const double *theirs = c->x + (size_t)m * c->n;
    const double offset = m == 0 ? ours[0] - theirs[0] : 0.0;
    double worst = 0.0, largest = 0.0;
    for (size_t i = 0; i < c->n; i++) {
        worst = fmax(worst, fabs(ours[i] - offset - theirs[i]));
        largest = fmax(largest, fabs(theirs[i]));
    }
    return worst / largest;
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, rising);
    return values[count / 2];
}

static void race(const contest *c, pileus_batch *batch, int turns) {
    const pileus_batch_report *report = pileus_batch_get_report(batch);
    const pileus_batch_strides planes = {(ptrdiff_t)c->n, 1};
    const pileus_batch_system system = {
        .b = c->b32, .x = c->x32, .b_strides = planes, .x_strides = planes};
    double ours[MOST_TURNS], theirs[MOST_TURNS], ratios[MOST_TURNS], worst = 0.0;
    pileus_error error;
    for (int t = 0; t < turns; t++) {
        must(pileus_batch_solve(batch, &system, &error), &error);
        ours[t] = report->solve_seconds;
        theirs[t] = solve_by_transforms(c);
        ratios[t] = ours[t] / theirs[t];
    }
    for (int m = 1; m < c->modes.members; m++)
        worst = fmax(worst, difference(c, m));
    const double seconds = median_of(ours, turns), cells = (double)c->n * c->modes.members;
    printf("%d operators of %d x %d, one thread, the median of %d turns\n", c->modes.members,
           c->size, c->size, turns);
    printf("analysis %.2f s, factoring %.2f s, %.0f bytes a cell, of which a solve reads %.0f\n",
           report->analyse_seconds, report->factor_seconds, report->host_bytes / cells,
           report->read_bytes / cells);
    printf("backward error %.1e; apart from FFTW by %.1e in the gravest mode, %.1e in the rest\n",
           report->backward_error, difference(c, 0), worst);
    printf("batch, 32 bits  %8.2f ms  (%.1f GB/s of factors)\n", 1e3 * seconds,
           1e-9 * report->read_bytes / seconds);
    printf("FFTW, 64 bits   %8.2f ms\n", 1e3 * median_of(theirs, turns));
    printf("batch / FFTW    %8.2f\n", median_of(ratios, turns));
}

int main(int argc, char **argv) {
    const int size = argc > 1 ? atoi(argv[1]) : 512, count = argc > 2 ? atoi(argv[2]) : 40;
    const int turns = argc > 3 ? atoi(argv[3]) : 11;
    if (size < 2 || size > 20000 || size % 2 || count < 1 || turns < 1 || turns > MOST_TURNS) {
        fprintf(stderr, "usage: batch_vs_fftw [SIZE [MEMBERS [TURNS]]], with an even SIZE\n");
        return 2;
    }
    contest c;
    pose(&c, size, count);
    const pileus_options options = {.device = PILEUS_DEVICE_CPU, .threads = 1};
    const pileus_batch_options symmetric = {.symmetric = true};
    const pileus_batch_members members = {
        .count = count, .fill = family_fill, .fill_data = &c.modes};
    pileus_context *context = NULL;
    pileus_batch *batch = NULL;
    pileus_error error;
    must(pileus_context_create(&options, &context, &error), &error);
    must(pileus_batch_create(context, &c.modes.base, &symmetric, &batch, &error), &error);
    must(pileus_batch_factor(batch, &members, &error), &error);
    race(&c, batch, turns);
    pileus_batch_destroy(batch);
    pileus_context_destroy(context);
    return 0;
}
