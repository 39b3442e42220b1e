/* The work of each parcel_kernel, on the lane of parcels from `slot` on. A step is Heun's:
 *
 *     x' = x + dt/2 (u(x, t) + u(x + dt u(x, t), t + dt))
 *
 * It needs nothing from the step before, so a parcel's place is all of its state. */
#ifndef PARCELS_KERNELS_H
#define PARCELS_KERNELS_H

#include "base/constants.h"
#include "base/lane_math.h"
#include "physics/dynamics/parcels/interpolation.h"

LANE_FN float *column_at(const parcel_call *call, float *columns, int column, int slot) {
    return columns + (ptrdiff_t)column * call->room + slot;
}

LANE_FN void predict_parcels(const parcel_call *call, int slot) {
    const parcel_lane p = load_parcels(call, slot);
    if (!lane_any(p.is_there))
        return;
    const wind_vector wind = wind_at(call, p.on);
    FOR_EACH_AXIS(axis) {
        lane_store(column_at(call, call->first_winds, axis, slot), wind.along[axis]);
    }
}

/* The order of the list reaches no result. */
LANE_FN void list_as_leaving(const parcel_call *call, air_parcel parcel) {
#ifdef LANE_CUDA
    const int place = atomicAdd(call->left, 1);
#else
    const int place = __atomic_fetch_add(call->left, 1, __ATOMIC_RELAXED);
#endif
    if (place >= 0 && place < call->room)
        call->crossing[place] = parcel;
}

/* One that has left the box leaves its slot empty. One that has left the domain is gone. */
LANE_FN void store_parcels(const parcel_call *call, int slot, const parcel_lane *p) {
    lane_bits at[AXES];
    lane_mask stays = p->is_there, lives = p->is_there;
    FOR_EACH_AXIS(axis) {
        at[axis] = in_fixed_point(&call->axis[axis], p->on[axis]);
        stays &= is_in_box(&call->axis[axis], p->on[axis].cell);
        lives &= is_in_domain(&call->axis[axis], p->on[axis].cell);
    }
    air_parcel *slots = call->slots + slot;
    FOR_EACH_LANE(i) {
        const air_parcel moved = {
            slots[i].number,
            {LANE_ITEM(at[AXIS_X], i), LANE_ITEM(at[AXIS_Y], i), LANE_ITEM(at[AXIS_Z], i)}};
        slots[i] = moved;
    }
    if (!lane_any(lane_not(stays)))
        return;
    const lane fate = ones_where(stays) + ones_where(lives);
    for (int i = 0; i < LANE_WIDTH; i++) {
        if (LANE_ITEM(fate, i) == 1.0f)
            list_as_leaving(call, slots[i]);
        if (LANE_ITEM(fate, i) < 2.0f)
            slots[i].number = 0;
    }
}

LANE_FN void move_parcels(const parcel_call *call, int slot) {
    parcel_lane p = load_parcels(call, slot);
    if (!lane_any(p.is_there))
        return;
    wind_vector first;
    axis_place guess[AXES];
    FOR_EACH_AXIS(axis) {
        first.along[axis] = lane_load(column_at(call, call->first_winds, axis, slot));
        guess[axis] = displaced(call, axis, p.on[axis], call->step * first.along[axis]);
    }
    const wind_vector second = wind_at(call, guess);
    FOR_EACH_AXIS(axis) {
        p.on[axis] = displaced(call, axis, p.on[axis],
                               (0.5f * call->step) * (first.along[axis] + second.along[axis]));
        p.on[axis].cell = wrapped(&call->axis[axis], p.on[axis].cell);
    }
    store_parcels(call, slot, &p);
}

/* Adding 0 gives a zero one sign. */
LANE_FN void put_sample(const parcel_call *call, int column, int slot, lane x) {
    lane_store(column_at(call, call->samples, column, slot), x + 0.0f);
}

/* Theta is what a parcel should keep, so it gets the cubic. The base state's pressure comes from
 * its Exner function, which is nearly linear in height. */
LANE_FN lane sample_theta_and_base(const parcel_call *call, int slot, const axis_place *on) {
    cubic_weights weights[AXES];
    FOR_EACH_AXIS(axis) {
        weights[axis] = cubic_between_centres(call, axis, on[axis]);
    }
    put_sample(call, SAMPLE_THETA, slot, tricubic(&call->grid, call->theta, weights));
    const lane exner = cubic_of_row(&weights[AXIS_Z], call->grid.profile[BASE_EXNER],
                                    lane_to_int(weights[AXIS_Z].point));
    return P_REFERENCE * lane_exp2_precise((CP_DRY / R_DRY) * lane_log2_precise(exner));
}

LANE_FN void sample_parcels(const parcel_call *call, int slot) {
    const dynamics_grid *grid = &call->grid;
    const parcel_lane p = load_parcels(call, slot);
    FOR_EACH_LANE(i) {
        call->sampled[slot + i] = call->slots[slot + i];
    }
    if (!lane_any(p.is_there))
        return;
    const wind_vector wind = wind_at(call, p.on);
    put_sample(call, SAMPLE_U, slot, wind.along[AXIS_X] + grid->changing[FRAME_U]);
    put_sample(call, SAMPLE_V, slot, wind.along[AXIS_Y] + grid->changing[FRAME_V]);
    put_sample(call, SAMPLE_W, slot, wind.along[AXIS_Z]);

    const lane base_pressure = sample_theta_and_base(call, slot, p.on);
    const point_pair x = between_centres(call, AXIS_X, p.on[AXIS_X]),
                     y = between_centres(call, AXIS_Y, p.on[AXIS_Y]),
                     z = between_centres(call, AXIS_Z, p.on[AXIS_Z]);
    const lane excess = blend_next(grid->profile[BASE_DENSITY], lane_to_int(z.point), z.share) *
                        trilinear(grid, call->pressure, x, y, z);
    put_sample(call, SAMPLE_PRESSURE, slot, base_pressure + excess);
    put_sample(call, SAMPLE_EXCESS, slot, excess);
    for (int f = 0; f < call->plain_count; f++)
        put_sample(call, SAMPLE_PLAIN + f, slot, trilinear(grid, call->plain[f], x, y, z));
}

#endif
