/* The grid's motion over the ground. Its arrays are along x and y. */
#ifndef STORM_FRAME_H
#define STORM_FRAME_H

#include "src/case/case.h"

/* The velocity changes only between steps, and the fields' winds are relative to it. */
typedef struct storm_frame {
    float velocity[2];
    double since;    /* the time of its last change, in seconds */
    double place[2]; /* how far the grid had moved by then, in metres */
} storm_frame;

/* What follow_storm knows of its storm. All zeros know nothing. */
typedef struct storm_tracker {
    bool is_on;
    double strongest;          /* of the storm's updrafts so far; 0 until it is found */
    double looked_at, seen_at; /* the last times, in seconds */
    double place[2];           /* on the grid, where it was last seen */
    double over_ground[2];     /* how far the grid had moved by then */
    double motion[2];          /* over the ground, smoothed */
} storm_tracker;

static inline bool tracker_has_storm(const storm_tracker *tracker) {
    return tracker->strongest > 0.0;
}

static inline storm_frame frame_of_case(const storm_case *storm) {
    return (storm_frame){.velocity = {storm->first_velocity[0], storm->first_velocity[1]}};
}

/* How far the grid has moved along an axis by a time that is not before `since`. */
static inline double frame_place(const storm_frame *frame, int axis, double seconds) {
    return frame->place[axis] + (double)frame->velocity[axis] * (seconds - frame->since);
}

#endif
