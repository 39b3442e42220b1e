#include "linalg/batch/member.h"

#include <string.h>

enum { MOST_SCALING_PASSES = 12 };

int64_t member_find_bad_value(const batch_member *member) {
    const pileus_sparse *pattern = &member->plan->pattern;
    for (int64_t e = 0; e < pattern->column_start[pattern->n]; e++)
        if (!isfinite(member->value[e]))
            return e;
    return -1;
}

/* Sets `scratch` to the largest scaled entry of each row, or of each column, or of both. */
static void find_largest(const batch_member *member, bool of_rows, bool of_columns) {
    const pileus_sparse *pattern = &member->plan->pattern;
    const double *row_scale = member->scale[0], *column_scale = member->scale[1];
    double *largest = memset(member->scratch, 0, (size_t)pattern->n * sizeof *largest);
    for (int j = 0; j < pattern->n; j++) {
        double in_column = 0.0;
        for (int64_t e = pattern->column_start[j]; e < pattern->column_start[j + 1]; e++) {
            const int i = pattern->row[e];
            const double size = fabs(member->value[e]) * row_scale[i] * column_scale[j];
            in_column = GREATER(in_column, size);
            if (of_rows)
                largest[i] = GREATER(largest[i], size);
        }
        if (of_columns)
            largest[j] = GREATER(largest[j], in_column);
    }
}

/* Divides each scale by about the `root`-th root of its largest entry. Says whether any moved. */
static bool rescale(const batch_member *member, double *scale, int root) {
    const double most = member->real_bytes == 4 ? 0x1p126 : 0x1p1022;
    bool moved = false;
    for (int i = 0; i < member->plan->pattern.n; i++) {
        const double largest = member->scratch[i];
        if (largest == 0.0 || (largest >= 0.5 && largest < 2.0 * root))
            continue;
        const double wanted = ldexp(scale[i], -(ilogb(largest) / root));
        const double allowed = GREATER(1.0 / most, LESSER(wanted, most));
        moved |= allowed != scale[i];
        scale[i] = allowed;
    }
    return moved;
}

/* Rows and then columns; or, to keep symmetry, both by square roots until they settle (Ruiz). */
void member_find_scales(const batch_member *member) {
    const batch_plan *plan = member->plan;
    for (int i = 0; i < plan->pattern.n; i++)
        member->scale[0][i] = member->scale[1][i] = 1.0;
    if (!plan->symmetric) {
        for (int side = 0; side < 2; side++) {
            find_largest(member, side == 0, side == 1);
            rescale(member, member->scale[side], 1);
        }
        return;
    }
    for (int pass = 0; pass < MOST_SCALING_PASSES; pass++) {
        find_largest(member, plan->one_triangle, true);
        if (!rescale(member, member->scale[0], 2))
            return;
        memcpy(member->scale[1], member->scale[0], (size_t)plan->pattern.n * sizeof(double));
    }
}

static void find_largest_unscaled(const batch_member *member) {
    const pileus_sparse *pattern = &member->plan->pattern;
    double *largest = memset(member->scratch, 0, (size_t)pattern->n * sizeof *largest);
    for (int j = 0; j < pattern->n; j++)
        for (int64_t e = pattern->column_start[j]; e < pattern->column_start[j + 1]; e++) {
            const double size = fabs(member->value[e]);
            largest[pattern->row[e]] = GREATER(largest[pattern->row[e]], size);
            largest[j] = GREATER(largest[j], size);
        }
}

/* A symmetric scaling shrinks a huge diagonal entry's column as well as its row. The test cannot
 * see that, as its solution is of even size only after scaling. */
int64_t member_find_lost_entry(const batch_member *member, double allowed) {
    const pileus_sparse *pattern = &member->plan->pattern;
    if (!member->plan->symmetric)
        return -1;
    find_largest_unscaled(member);
    const double *scale = member->scale[0], *largest = member->scratch;
    for (int j = 0; j < pattern->n; j++)
        for (int64_t e = pattern->column_start[j]; e < pattern->column_start[j + 1]; e++) {
            const int i = pattern->row[e];
            const double dropped = BATCH_NEGLIGIBLE(member->real_bytes) / scale[i] / scale[j];
            const double size = fabs(member->value[e]);
            if (dropped > allowed * size &&
                LESSER(size, dropped) > allowed * LESSER(largest[i], largest[j]))
                return e;
        }
    return -1;
}

/* Scaled, and between -0.5 and 1, so that a constant null vector has a large share in it. */
static double known_solution(int i) {
    uint64_t bits = ((uint64_t)i + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9U;
    return 1.0 - 1.5 * 0x1p-63 * (double)(int64_t)(bits >> 1);
}

/* Sets `scratch` to the scaled matrix times x, or with no x times the known solution. Returns the
 * largest scaled entry. */
static double multiply(const batch_member *member, const double *x) {
    const pileus_sparse *pattern = &member->plan->pattern;
    double *product = memset(member->scratch, 0, (size_t)pattern->n * sizeof *product);
    double largest = 0.0;
    for (int j = 0; j < pattern->n; j++) {
        const double x_j = x ? x[j] : known_solution(j);
        for (int64_t e = pattern->column_start[j]; e < pattern->column_start[j + 1]; e++) {
            const int i = pattern->row[e];
            const double entry = member->value[e] * member->scale[0][i] * member->scale[1][j];
            product[i] += entry * x_j;
            if (member->plan->one_triangle && i != j)
                product[j] += entry * (x ? x[i] : known_solution(i));
            largest = GREATER(largest, fabs(entry));
        }
    }
    return largest;
}

void member_pose_test(const batch_member *member) {
    multiply(member, NULL);
    for (int i = 0; i < member->plan->pattern.n; i++)
        member->scratch[i] /= member->scale[0][i];
}

static double norm_of(const double *x, int n) {
    double norm = 0.0;
    for (int i = 0; i < n; i++)
        norm = isnan(x[i]) ? INFINITY : GREATER(norm, fabs(x[i]));
    return norm;
}

member_errors member_mark_test(const batch_member *member, double *x) {
    const int n = member->plan->pattern.n;
    double size = 0.0;
    for (int i = 0; i < n; i++) {
        x[i] /= member->scale[1][i];
        size = GREATER(size, fabs(x[i]));
        x[i] -= known_solution(i);
    }
    const double forward = norm_of(x, n), largest = multiply(member, x);
    const double backward = forward == 0.0 ? 0.0 : norm_of(member->scratch, n) / (largest * size);
    return (member_errors){isnan(backward) ? INFINITY : backward, forward};
}
