/* The work of each parcel_kernel, on a lane of parcels. A step is Heun's:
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

/* A kernel is a list of stages, which hand this on. Each is a long chain of dependent operations,
 * so the host takes many lanes through one stage before the next, and overlaps their chains. */
typedef struct parcel_work {
    int slot;
    parcel_lane now;
    axis_place guess[AXES];
    point_cube cube[AXES]; /* of each wind */
    lane second[AXES];
} parcel_work;

#define PREDICT_STAGES(STAGE) STAGE(take_parcels) STAGE(aim_at_places) STAGE(keep_first_winds)
#define MOVE_STAGES(STAGE)                                                                         \
    STAGE(take_parcels)                                                                            \
    STAGE(guess_places)                                                                            \
    STAGE(aim_at_guesses) STAGE(find_second_winds) STAGE(finish_step) STAGE(store_parcels)
#define SAMPLE_STAGES(STAGE)                                                                       \
    STAGE(take_parcels) STAGE(aim_at_places) STAGE(sample_winds) STAGE(sample_cells)

LANE_FN void take_parcels(const parcel_call *call, parcel_work *w) {
    w->now = load_parcels(call, w->slot);
}

LANE_FN void aim_at_places(const parcel_call *call, parcel_work *w) {
    find_wind_cubes(call, w->now.on, w->cube);
}

LANE_FN lane wind_along(const parcel_call *call, const parcel_work *w, int axis) {
    return trilinear(&call->grid, call->wind[axis], &w->cube[axis]);
}

LANE_FN void keep_first_winds(const parcel_call *call, parcel_work *w) {
    FOR_EACH_AXIS(axis) {
        lane_store(column_at(call, call->first_winds, axis, w->slot), wind_along(call, w, axis));
    }
}

LANE_FN lane first_wind(const parcel_call *call, const parcel_work *w, int axis) {
    return lane_load(column_at(call, call->first_winds, axis, w->slot));
}

LANE_FN void guess_places(const parcel_call *call, parcel_work *w) {
    FOR_EACH_AXIS(axis) {
        w->guess[axis] =
            displaced(call, axis, w->now.on[axis], call->step * first_wind(call, w, axis));
    }
}

LANE_FN void aim_at_guesses(const parcel_call *call, parcel_work *w) {
    find_wind_cubes(call, w->guess, w->cube);
}

LANE_FN void find_second_winds(const parcel_call *call, parcel_work *w) {
    FOR_EACH_AXIS(axis) {
        w->second[axis] = wind_along(call, w, axis);
    }
}

LANE_FN void finish_step(const parcel_call *call, parcel_work *w) {
    FOR_EACH_AXIS(axis) {
        axis_place *place = &w->now.on[axis];
        *place = displaced(call, axis, *place,
                           (0.5f * call->step) * (first_wind(call, w, axis) + w->second[axis]));
        place->cell = wrapped(&call->axis[axis], place->cell);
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
LANE_FN void store_parcels(const parcel_call *call, parcel_work *w) {
    const parcel_lane *p = &w->now;
    lane_bits at[AXES];
    lane_mask stays = p->is_there, lives = p->is_there;
    FOR_EACH_AXIS(axis) {
        at[axis] = in_fixed_point(&call->axis[axis], p->on[axis]);
        stays &= is_in_box(&call->axis[axis], p->on[axis].cell);
        lives &= is_in_domain(&call->axis[axis], p->on[axis].cell);
    }
    air_parcel *slots = call->slots + w->slot;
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
    lane theta = tricubic(&call->grid, call->theta, weights);
    if (call->base_theta)
        theta -= tricubic(&call->grid, call->base_theta, weights);
    put_sample(call, SAMPLE_THETA, slot, theta);
    const lane exner = cubic_of_row(&weights[AXIS_Z], call->grid.profile[BASE_EXNER],
                                    lane_to_int(weights[AXIS_Z].point));
    return P_REFERENCE * lane_exp2_precise((CP_DRY / R_DRY) * lane_log2_precise(exner));
}

LANE_FN void sample_winds(const parcel_call *call, parcel_work *w) {
    const float *changing = call->grid.changing;
    FOR_EACH_LANE(i) {
        call->sampled[w->slot + i] = call->slots[w->slot + i];
    }
    put_sample(call, SAMPLE_U, w->slot, wind_along(call, w, AXIS_X) + changing[FRAME_U]);
    put_sample(call, SAMPLE_V, w->slot, wind_along(call, w, AXIS_Y) + changing[FRAME_V]);
    put_sample(call, SAMPLE_W, w->slot, wind_along(call, w, AXIS_Z));
}

LANE_FN void sample_cells(const parcel_call *call, parcel_work *w) {
    const dynamics_grid *grid = &call->grid;
    const axis_place *on = w->now.on;
    const lane base_pressure = sample_theta_and_base(call, w->slot, on);
    const point_pair z = between_centres(call, AXIS_Z, on[AXIS_Z]);
    const point_cube cube = cube_of(grid, between_centres(call, AXIS_X, on[AXIS_X]),
                                    between_centres(call, AXIS_Y, on[AXIS_Y]), z);
    lane excess = trilinear(grid, call->pressure, &cube);
    if (!call->base_theta)
        excess *= blend_next(grid->profile[BASE_DENSITY], lane_to_int(z.point), z.share);
    put_sample(call, SAMPLE_PRESSURE, w->slot, base_pressure + excess);
    put_sample(call, SAMPLE_EXCESS, w->slot, excess);
    for (int f = 0; f < call->plain_count; f++)
        put_sample(call, SAMPLE_PLAIN + f, w->slot, trilinear(grid, call->plain[f], &cube));
}

#endif
