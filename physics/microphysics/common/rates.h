/* Adding to the rates of a scheme's processes. */
#ifndef COMMON_RATES_H
#define COMMON_RATES_H

#include "physics/microphysics/common/column.h"

/* Even these branches would cost a few per cent, so the fast kernels of the host have none. A call
 * with rates takes a copy of the kernel for AVX2 that does. */
#if (defined(LANE_AVX2) || defined(LANE_AVX512)) && !defined(WITH_RATES)
#define WANTS_RATES(flag) ((void)(flag), false)
#else
#define WANTS_RATES(flag) RARELY(flag)
#endif

/* Where a lane of cells lies in the call's arrays. */
typedef struct rate_place {
    const microphysics_call *call;
    ptrdiff_t element;
    unsigned lanes; /* on the host, a bit for each cell that is the caller's to change */
    bool is_wanted; /* if not, the other members may be unset */
} rate_place;

LANE_FN rate_place place_in_layer(const mp_column *column, int k) {
    const rate_place place = {column->call, column->lowest + k * column->stride_z,
                              ((1U << LANE_WIDTH) - 1) & (~0U << column->borrowed),
                              column->has_rates};
    return place;
}

LANE_FN void note_amount(const rate_place *place, int rate, lane amount) {
    if (!WANTS_RATES(place->is_wanted) || rate == NO_ARRAY || !place->call->array[rate])
        return;
    float *sum = place->call->array[rate] + place->element;
#if LANE_WIDTH > 1
    amount = lane_keep(lane_mask_of(place->lanes), amount);
#endif
    lane_store(sum, lane_load(sum) + amount);
}

/* The rate's heating is the array after it, and is of potential temperature. */
LANE_FN void note_phase_change(const rate_place *place, int rate, lane amount, lane kelvins) {
    if (!WANTS_RATES(place->is_wanted))
        return;
    note_amount(place, rate, amount);
    if (place->call->array[rate + 1])
        note_amount(place, rate + 1,
                    kelvins / lane_load(place->call->array[MP_EXNER] + place->element));
}

LANE_FN void note_in_layer(const mp_column *column, int rate, int k, lane amount) {
    const rate_place place = place_in_layer(column, k);
    note_amount(&place, rate, amount);
}

#endif
