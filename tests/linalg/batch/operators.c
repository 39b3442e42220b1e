#include "tests/linalg/batch/operators.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A matrix that is being written, column by column. */
typedef struct builder {
    int64_t *start, count;
    int32_t *row;
    double *value;
} builder;

void *zeros(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

double next_random(uint64_t *state) {
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(*state >> 11) * 0x1p-52 - 1.0;
}

static builder builder_for(size_t n, size_t entries) {
    return (builder){zeros(n + 1, sizeof(int64_t)), 0, zeros(entries, sizeof(int32_t)),
                     zeros(entries, sizeof(double))};
}

static double append(builder *b, int row, double value) {
    b->row[b->count] = row;
    return b->value[b->count++] = value;
}

static family family_of(const builder *b, int n, int members, bool symmetric) {
    return (family){{n, b->start, b->row, b->value},
                    zeros((size_t)n, sizeof(double)),
                    members,
                    zeros((size_t)members, sizeof(double)),
                    symmetric};
}

static double width_of(const plane *grid, int i, int count) {
    const double from_middle = (2.0 * i + 1.0) / count - 1.0;
    return 1.0 + grid->stretch * from_middle * from_middle;
}

/* Returns the sum of the column's couplings to its two neighbours along one axis. */
static double couple(builder *b, const plane *grid, int x, int y, bool along_x) {
    const int count = along_x ? grid->nx : grid->ny, here = along_x ? x : y;
    const double face = along_x ? width_of(grid, y, grid->ny) : width_of(grid, x, grid->nx);
    double sum = 0.0;
    for (int step = -1; step <= 1; step += 2) {
        const int there = (here + step + count) % count;
        if (there != here + step && !(grid->periodic && count > 2))
            continue;
        const double gap = (width_of(grid, here, count) + width_of(grid, there, count)) / 2.0;
        sum += append(b, along_x ? y * grid->nx + there : there * grid->nx + x,
                      -face / gap - (along_x && step < 0 ? grid->wind : 0.0));
    }
    return sum;
}

family family_of_modes(plane grid, int members) {
    const int n = grid.nx * grid.ny;
    builder b = builder_for((size_t)n, 5 * (size_t)n);
    family f = family_of(&b, n, members, grid.wind == 0.0);
    for (int j = 0; j < n; j++) {
        const int x = j % grid.nx, y = j / grid.nx;
        double sum = couple(&b, &grid, x, y, true);
        sum += couple(&b, &grid, x, y, false);
        append(&b, j, n == 1 ? 1.0 : -sum);
        b.start[j + 1] = b.count;
        f.weight[j] = width_of(&grid, x, grid.nx) * width_of(&grid, y, grid.ny);
    }
    for (int m = 0; m < members; m++)
        f.shift[m] = pow(4.0 * sin(M_PI * m / (2.0 * members)), 2.0);
    return f;
}

family family_at_random(int n, int degree, bool symmetric, int members, uint64_t seed) {
    const size_t size = (size_t)n;
    double *dense = zeros(size * size, sizeof *dense);
    for (size_t k = 0; k < size * (size_t)degree / 2 + size; k++) {
        const size_t i = k < size ? 0 : (size_t)(fabs(next_random(&seed)) * (n - 1));
        const size_t j = k < size ? k : (size_t)(fabs(next_random(&seed)) * (n - 1));
        dense[j * size + i] = i == j ? 0.0 : next_random(&seed);
        if (symmetric)
            dense[i * size + j] = dense[j * size + i];
    }
    builder b = builder_for(size, size * size);
    family f = family_of(&b, n, members, symmetric);
    for (int j = 0; j < n; j++) {
        double sum = 0.1;
        for (int i = 0; i < n; i++)
            if (dense[(size_t)j * size + (size_t)i] != 0.0)
                sum += fabs(append(&b, i, dense[(size_t)j * size + (size_t)i]));
        f.weight[j] = next_random(&seed) < 0.0 ? -1.0 : 1.0; /* so it is indefinite */
        append(&b, j, f.weight[j] * sum);
        b.start[j + 1] = b.count;
    }
    for (int m = 0; m < members; m++)
        f.shift[m] = 0.01 * (m + 1);
    free(dense);
    return f;
}

void family_free(family *f) {
    free((void *)f->base.column_start);
    free((void *)f->base.row);
    free((void *)f->base.value);
    free(f->weight);
    free(f->shift);
}

/* The diagonal is the last entry of each column. */
void family_fill(int member, double *value, void *data) {
    const family *f = data;
    const int64_t *start = f->base.column_start;
    memcpy(value, f->base.value, (size_t)start[f->base.n] * sizeof *value);
    for (int j = 0; j < f->base.n; j++)
        value[start[j + 1] - 1] += f->shift[member] * f->weight[j];
    if (f->shift[member] == 0.0)
        value[start[1] - 1] *= 2.0;
}

static double largest_of(const double *x, int n) {
    double largest = 0.0;
    for (int i = 0; i < n; i++)
        largest = isnan(x[i]) ? INFINITY : fmax(largest, fabs(x[i]));
    return largest;
}

double family_backward_error(const family *f, int member, const double *b, const double *x) {
    const pileus_sparse *a = &f->base;
    double *value = zeros((size_t)a->column_start[a->n], sizeof *value);
    double *residual = zeros(2 * (size_t)a->n, sizeof *residual), *row_sum = residual + a->n;
    family_fill(member, value, (void *)f);
    memcpy(residual, b, (size_t)a->n * sizeof *b);
    for (int j = 0; j < a->n; j++)
        for (int64_t e = a->column_start[j]; e < a->column_start[j + 1]; e++) {
            residual[a->row[e]] -= value[e] * x[j];
            row_sum[a->row[e]] += fabs(value[e]);
        }
    const double error = largest_of(residual, a->n) /
                         (largest_of(row_sum, a->n) * largest_of(x, a->n) + largest_of(b, a->n));
    free(value);
    free(residual);
    return isnan(error) ? INFINITY : error;
}
