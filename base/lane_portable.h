/* Four lanes in plain vector C, which compilers turn into NEON, VSX or SSE. */
#ifndef BASE_LANE_PORTABLE_H
#define BASE_LANE_PORTABLE_H

#include <math.h>

#ifndef LANE_WIDTH /* the tests also build other widths */
#define LANE_WIDTH 4
#endif
#include "base/lane_vector.h"

typedef lane_int lane_mask;

LANE_FN lane_mask lane_lt_of(lane a, lane b) {
    return a < b;
}
LANE_FN lane_mask lane_le_of(lane a, lane b) {
    return a <= b;
}
LANE_FN lane_mask lane_eq_of(lane a, lane b) {
    return a == b;
}
LANE_FN lane_mask lane_not(lane_mask where) {
    return ~where;
}
LANE_FN lane lane_select_of(lane_mask where, lane a, lane b) {
    return (lane)((where & (lane_int)a) | (~where & (lane_int)b));
}
LANE_FN lane lane_keep(lane_mask where, lane x) {
    return (lane)(where & (lane_int)x);
}
LANE_FN void lane_store_part(float *to, lane x, int first, int end) {
    if (first <= 0 && end >= LANE_WIDTH)
        lane_store(to, x);
    else
        for (int i = first > 0 ? first : 0; i < end && i < LANE_WIDTH; i++)
            to[i] = x[i];
}
LANE_FN lane lane_preceding(lane previous, lane x) {
    for (int i = LANE_WIDTH - 1; i >= 0; i--)
        x[i] = i > 0 ? x[i - 1] : previous[LANE_WIDTH - 1];
    return x;
}
LANE_FN lane lane_load_beside(const float *from, int by) {
    return lane_load(from + by);
}
LANE_FN lane lane_min_of(lane a, lane b) {
    return lane_select_of(a < b, a, b);
}
LANE_FN lane lane_max_of(lane a, lane b) {
    return lane_select_of(a > b, a, b);
}

LANE_FN lane lane_fma_of(lane a, lane b, lane c) {
    for (int i = 0; i < LANE_WIDTH; i++)
        c[i] = fmaf(a[i], b[i], c[i]);
    return c;
}

LANE_FN lane lane_sqrt(lane x) {
    for (int i = 0; i < LANE_WIDTH; i++)
        x[i] = sqrtf(x[i]);
    return x;
}

LANE_FN bool lane_any_bits(lane_bits bits) {
    uint32_t all = 0;
    for (int i = 0; i < LANE_WIDTH; i++)
        all |= bits[i];
    return all != 0;
}

LANE_FN bool lane_any(lane_mask where) {
    return lane_any_bits((lane_bits)where);
}

#endif
