/* Steers the grid. Its velocity changes in jumps between steps, which the equations do not feel. */
#include "src/storm/follow.h"

#include <math.h>

#include "src/storm/processes.h"

static const double LOOK_PERIOD = 60.0; /* in seconds */

/* The grid aims at the storm's motion, plus what would bring it to the middle in this time. With
 * the tracker's memory, which is as long, an error dies away as if it were critically damped. */
static const double CENTRING_TIME = 900.0;
static const double MOST_CENTRING = 10.0, MOST_ACCELERATION = 1.0 / 60.0;

static double within(double x, double bound) {
    return fmin(fmax(x, -bound), bound);
}

float steered_velocity(const storm_tracker *tracker, const storm_case *storm, int axis,
                       float velocity, double period) {
    const case_axis *along = axis_of(storm, axis);
    const bool is_seen = tracker_has_storm(tracker) && tracker->seen_at == tracker->looked_at;
    const double off = is_seen ? tracker->place[axis] - 0.5 * along->face[along->cells] : 0.0;
    const double aim = tracker->motion[axis] + within(off / CENTRING_TIME, MOST_CENTRING);
    return (float)((double)velocity + within(aim - (double)velocity, MOST_ACCELERATION * period));
}

/* A nudged updraft goes wherever the grid goes, so there is nothing to follow until that ends. */
static void follow(subdomain *sub, storm_tracker *tracker, double seconds, float velocity[2]) {
    const storm_case *storm = sub->setting.storm;
    if (!tracker->is_on) {
        *tracker = (storm_tracker){.is_on = true,
                                   .looked_at = seconds,
                                   .motion = {(double)velocity[0], (double)velocity[1]}};
        return;
    }
    const double period = seconds - tracker->looked_at;
    const bool is_due = floor(seconds / LOOK_PERIOD) > floor(tracker->looked_at / LOOK_PERIOD),
               looks = is_due && nudging_rate(&storm->nudging, seconds) == 0.0;
    if (is_due)
        tracker->looked_at = seconds;
    if (looks)
        tracker_look(tracker, sub, seconds);
    for (int axis = 0; axis < 2; axis++) {
        const float present = sub->setting.frame->velocity[axis];
        if (storm->following.steers[axis])
            velocity[axis] =
                looks ? steered_velocity(tracker, storm, axis, present, period) : present;
    }
}

/* Air that is sent against a wall has to turn at once. */
void subdomain_shift_winds(subdomain *sub, const float old[2]) {
    bool meets_wall = false;
    subdomain_take_frame(sub, old);
    for (int axis = 0; axis < 2; axis++) {
        const case_axis *along = axis_of(sub->setting.storm, axis);
        dynamics_call call = subdomain_call(sub, SHIFT_WIND);
        call.range = subdomain_faces(sub, axis, true);
        call.scale = old[axis] - sub->setting.frame->velocity[axis];
        call.start = call.out[0] = sub->now.field[wind_field(axis)].at;
        if (call.scale == 0.0f)
            continue;
        subdomain_queue(sub, PHASE_ADVECTION, &call);
        meets_wall = meets_wall || along->low == SIDE_WALL || along->high == SIDE_WALL;
    }
    subdomain_exchange_halos(sub, EXCHANGE_WINDS, &sub->now);
    if (meets_wall)
        project(sub, &sub->now, 0.0f, true);
    queue_run(sub->queue);
}

/* The ground takes the velocity to be constant between two layings. */
static pileus_status lay_now(subdomain *sub, double seconds, pileus_error *error) {
    live_ground_aim(&sub->ground, seconds);
    live_ground_lay(&sub->ground);
    subdomain_clear_planes(sub, 0);
    executor_wait(sub->setting.place);
    return live_ground_settle(&sub->ground, seconds, error);
}

pileus_status steer_grid(subdomain *sub, storm_state *state, pileus_error *error) {
    const storm_case *storm = sub->setting.storm;
    const double seconds = state_seconds(state, &storm->clock);
    const storm_frame old = state->frame;
    storm_frame next = frame_of_case(storm);
    if (case_follows(storm))
        follow(sub, &state->tracker, seconds, next.velocity);
    else
        state->tracker = (storm_tracker){0};
    if (next.velocity[0] == old.velocity[0] && next.velocity[1] == old.velocity[1])
        return PILEUS_OK;
    const pileus_status status = lay_now(sub, seconds, error);
    next.since = seconds;
    for (int axis = 0; axis < 2; axis++)
        next.place[axis] = frame_place(&old, axis, seconds);
    state->frame = next;
    subdomain_shift_winds(sub, old.velocity);
    return status;
}
