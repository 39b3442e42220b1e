/* Keeping a storm in the domain: finding it, and changing the grid's velocity. The functions that
 * take a subdomain are collective. */
#ifndef STORM_FOLLOW_H
#define STORM_FOLLOW_H

#include "src/storm/subdomain.h"

/* tracker.c. The report's first planes get the updraft planes of `now`. */
void subdomain_find_updrafts(subdomain *sub);

/* Looks for the storm at that time, and brings the tracker up to date. */
void tracker_look(storm_tracker *tracker, subdomain *sub, double seconds);

/* follow.c. The velocity along an axis that the grid takes, so long after it last took one. */
float steered_velocity(const storm_tracker *tracker, const storm_case *storm, int axis,
                       float velocity, double period);

/* Before the step from that time: gives the grid the velocity that the case or the tracker asks
 * for. The frame is the subdomain's. A failure may be this rank's alone. */
pileus_status steer_grid(subdomain *sub, storm_state *state, pileus_error *error);

/* Makes the winds and the tables relative to the frame's new velocity. */
void subdomain_shift_winds(subdomain *sub, const float old[2]);

/* sides.c. The side that a storm nears, as 1 to 4 for the west, east, south and north, or else 0.
 * `updrafts` is the plane of each column's greatest w. */
int side_near_storm(const subdomain *sub, const storm_statistics *statistics,
                    const float *updrafts);

#endif
