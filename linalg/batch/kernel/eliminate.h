/* Turns a front's own columns into W, and the rest into its update, a block of pivots at a time.
 * W comes from applying each elimination to the earlier columns too, as in Gauss-Jordan. Every
 * entry takes its products by rising pivot, and no lane's result depends on another's. */
#ifndef BATCH_KERNEL_ELIMINATE_H
#define BATCH_KERNEL_ELIMINATE_H

#include "linalg/batch/kernel/front.h"

enum { BLOCK = 16, TARGETS = 4, SHARED_ABOVE_STRIPS = 128 };

/* For a scaled member, whose entries are about 1. A smaller pivot leaves too few digits of x, and
 * one that adds more to any entry leaves too few of the matrix. */
#define MOST_GROWTH (REAL_BYTES == 4 ? 0x1p8 : 0x1p13)
#define LEAST_PIVOT (REAL_BYTES == 4 ? 0x1p-22 : 0x1p-36)

typedef struct pivot_block {
    front f;
    int first, end;
    spread minus_inverse[BLOCK];
    quad *packed; /* the block's columns, strip by strip; room for BLOCK whole columns */
    bool threaded;
} pivot_block;

static void note_bad_pivot(factor_job *job, int lane, int id) {
    int known = atomic_load(&job->bad_pivot[lane]);
    while (id < known && !atomic_compare_exchange_weak(&job->bad_pivot[lane], &known, id)) {
    }
}

KERNEL_FN void find_largest_below(const front *f, int side, int k, double *restrict largest) {
    const double *column = column_of(f, side, k);
    for (int l = 0; l < LANES; l++)
        largest[l] = 0.0;
    for (int i = k + 1; i < f->order; i++)
#pragma omp simd
        for (int l = 0; l < LANES; l++)
            largest[l] = GREATER(fabs(column[i * LANES + l]), largest[l]);
}

/* A lane whose pivot is too small goes on with a pivot of infinity, which makes no NaN. */
static spread take_pivot(factor_job *job, const front *f, int k, int id) {
    real *kept = lanes_of(group_array(job->group, job->group->parts.inverse_pivot) + id);
    const double *pivot = column_of(f, 0, k) + k * LANES;
    double largest[2][LANES], minus_inverse[LANES];
    for (int side = 0; side < f->sides; side++)
        find_largest_below(f, side, k, largest[side]);
    for (int l = 0; l < LANES; l++) {
        const double least = largest[0][l] * largest[f->sides - 1][l] * (1.0 / MOST_GROWTH);
        const bool sound = fabs(pivot[l]) >= GREATER(least, LEAST_PIVOT);
        if (!sound)
            note_bad_pivot(job, l, id);
        minus_inverse[l] = sound ? -1.0 / pivot[l] : 0.0;
        kept[l] = (real)-minus_inverse[l];
    }
    return spread_of(minus_inverse);
}

/* Applies the block's pivot k to the columns up to `end`, without blocking. */
static void apply_pivot(const pivot_block *block, int k, int end) {
    const front *f = &block->f;
    const spread *minus_inverse = &block->minus_inverse[k - block->first];
    for (int side = 0; side < f->sides; side++) {
        const double *column = column_of(f, side, k), *row = column_of(f, f->sides - 1 - side, k);
        for (int j = k + 1; j < end; j++)
            add_column(f, column_of(f, side, j), column,
                       multiplier_of(row + j * LANES, minus_inverse), j);
    }
}

static void pack_block(const pivot_block *block, int side, int row) {
    const int depth = block->end - block->first;
    for (int k = block->first; k < block->end; k++) {
        const quad *column = (const quad *)column_of(&block->f, side, k);
        for (int s = strip_of(row); s < strip_of(block->f.rows); s++)
            for (int h = 0; h < 2; h++)
                block->packed[2 * ((size_t)s * (size_t)depth + (size_t)(k - block->first)) +
                              (size_t)h] =
                    s < strip_of(bundle_start(k)) ? (quad){0} : column[2 * s + h];
    }
}

/* targets[t] += the packed columns times their multipliers, from the strip of `row` down. */
KERNEL_FN void add_products(int count, const pivot_block *block, double *const *targets,
                            spread multipliers[BLOCK][TARGETS], int row) {
    const int depth = block->end - block->first;
    const quad *packed = block->packed + 2 * (size_t)strip_of(row) * (size_t)depth;
    for (int s = strip_of(row); s < strip_of(block->f.rows); s++) {
        quad sums[2 * TARGETS];
        UNROLLED for (int q = 0; q < 2 * count; q++) {
            sums[q] = ((const quad *)targets[q / 2])[2 * s + q % 2];
        }
        for (int k = 0; k < depth; k++, packed += 2) {
            UNROLLED for (int q = 0; q < 2 * count; q++) {
                sums[q] = quad_fma(packed[q % 2], half_of(&multipliers[k][q / 2], q % 2), sums[q]);
            }
        }
        UNROLLED for (int q = 0; q < 2 * count; q++) {
            ((quad *)targets[q / 2])[2 * s + q % 2] = sums[q];
        }
    }
}

/* Applies the packed block to up to TARGETS columns of one bundle: later ones, or those of W. */
static void apply_to_columns(const pivot_block *block, int side, int first, int end) {
    const front *f = &block->f;
    const bool later = first >= block->end;
    spread multipliers[BLOCK][TARGETS];
    double *targets[TARGETS];
    quad size = {0};
    for (int j = first; j < end; j++)
        targets[j - first] = column_of(f, side, j);
    for (int k = block->first; k < block->end; k++) {
        const double *row = column_of(f, f->sides - 1 - side, k);
        for (int j = first; j < end; j++) {
            spread *made = &multipliers[k - block->first][j - first];
            *made = later ? multiplier_of(row + j * LANES, &block->minus_inverse[k - block->first])
                          : multiplier_of(targets[j - first] + k * LANES, &ONE);
            size += half_of(made, 0) * half_of(made, 0) + half_of(made, 1) * half_of(made, 1);
        }
    }
    const int row = GREATER(first, block->first);
    if (size[0] + size[1] + size[2] + size[3] == 0.0)
        return;
    if (end - first == TARGETS) {
        add_products(TARGETS, block, targets, multipliers, row);
        return;
    }
    for (int t = 0; t < end - first; t++) {
        for (int k = 0; k < block->end - block->first; k++)
            multipliers[k][0] = multipliers[k][t];
        add_products(1, block, targets + t, multipliers, row);
    }
}

static void apply_to_set(const pivot_block *block, int side, int set, int first, int end) {
    apply_to_columns(block, side, GREATER(first, set), LESSER(end, set + TARGETS));
}

static void apply_block(const pivot_block *block, int side, int first, int end) {
    if (first == end)
        return;
    pack_block(block, side, GREATER(first, block->first));
    const bool shared =
        block->threaded && strip_of(block->f.rows - block->first) > SHARED_ABOVE_STRIPS;
    for (int set = first / TARGETS * TARGETS; set < end; set += TARGETS) {
        if (shared) {
#pragma omp task
            apply_to_set(block, side, set, first, end);
        } else {
            apply_to_set(block, side, set, first, end);
        }
    }
    if (shared) {
#pragma omp taskwait
    }
}

/* Makes the block's columns W's, as if there were no earlier ones, with zeros from the diagonal
 * up. */
static void invert_block(const pivot_block *block, int side) {
    const front *f = &block->f;
    for (int k = block->first; k < block->end; k++) {
        double *column = column_of(f, side, k);
        for (int i = bundle_start(k) * LANES; i < (k + 1) * LANES; i++)
            column[i] = 0.0;
        scale_column(f, column, block->minus_inverse[k - block->first], k);
        for (int j = block->first; j < k; j++) {
            double *earlier = column_of(f, side, j);
            add_column(f, earlier, column, multiplier_of(earlier + k * LANES, &ONE), k);
        }
    }
}

static void eliminate(factor_job *job, const lu_node *node, const front *f, quad *scratch) {
    const bool blocked = node->own > 2;
    pivot_block block;
    block.f = *f;
    block.packed = scratch;
    block.threaded = job->threaded;
    for (block.first = 0; block.first < node->own; block.first = block.end) {
        block.end = LESSER(block.first + BLOCK, node->own);
        for (int k = block.first; k < block.end; k++) {
            block.minus_inverse[k - block.first] = take_pivot(job, f, k, node->first + k);
            for (int side = 0; side < f->sides; side++)
                scale_column(f, column_of(f, side, k), ONE, k);
            apply_pivot(&block, k, blocked ? block.end : f->order);
        }
        for (int side = 0; side < f->sides && blocked; side++)
            apply_block(&block, side, block.end, f->order);
        for (int side = 0; side < f->sides; side++) {
            invert_block(&block, side);
            apply_block(&block, side, 0, block.first);
        }
    }
}

#endif
