/* Whether a storm is about to leave a grid that does not follow it. */
#include <math.h>

#include "src/storm/follow.h"

static const double LEAST_STORM = 10.0;                    /* its updraft, in m/s */
static const double MOST_MARGIN = 1e4, MARGIN_SHARE = 0.2; /* in metres, and of the domain */

/* Convection spans an axis if updrafts of this share of the greatest are found along that share. */
static const double STRONG_SHARE = 0.25, SPANNING_SHARE = 2.0 / 3.0;

static double distance_to(const case_axis *axis, bool is_high, double place) {
    return is_high ? axis->face[axis->cells] - place : place;
}

/* A storm may be started near a side on purpose, and is then left alone unless it gets nearer. */
static double margin_of(const storm_case *storm, int along, bool is_high) {
    const case_axis *axis = axis_of(storm, along);
    double start = HUGE_VAL;
    for (const case_bubble *bubble = storm->bubbles; bubble < storm->bubbles + storm->bubble_count;
         bubble++)
        if (bubble->amplitude != 0.0)
            start = fmin(start, distance_to(axis, is_high, bubble->centre[along]));
    if (storm->nudging.is_on)
        start = fmin(start, distance_to(axis, is_high, storm->nudging.centre[along]));
    return fmin(fmin(MOST_MARGIN, MARGIN_SHARE * axis->face[axis->cells]), 0.5 * start);
}

static bool spans(const subdomain *sub, int along, const float *updrafts, double strong) {
    const case_axis *axis = axis_of(sub->setting.storm, along);
    const column_box box = sub->layout.box;
    unsigned char has_any[MOST_CELLS] = {0};
    for (int j = 0; j < box.ny; j++)
        for (int i = 0; i < box.nx; i++)
            has_any[along == AXIS_X ? box.x + i : box.y + j] |=
                (double)updrafts[i + j * sub->layout.columns.stride_y] >= strong;
    MPI_Allreduce(MPI_IN_PLACE, has_any, axis->cells, MPI_UNSIGNED_CHAR, MPI_BOR,
                  sub->setting.team->all);
    int count = 0;
    for (int cell = 0; cell < axis->cells; cell++)
        count += has_any[cell];
    return count >= SPANNING_SHARE * axis->cells;
}

int side_near_storm(const subdomain *sub, const storm_statistics *statistics,
                    const float *updrafts) {
    const storm_case *storm = sub->setting.storm;
    if (!storm->microphysics || !(statistics->w.greatest >= LEAST_STORM))
        return 0;
    for (int side = 0; side < 4; side++) {
        const int along = side / 2;
        const bool is_high = side % 2;
        const case_axis *axis = axis_of(storm, along);
        if (axis->low != SIDE_PERIODIC && !storm->following.steers[along] &&
            distance_to(axis, is_high, statistics->updraft_at[along]) <
                margin_of(storm, along, is_high) &&
            !spans(sub, along, updrafts, STRONG_SHARE * statistics->w.greatest))
            return 1 + side;
    }
    return 0;
}
