/* Finds the storm from a plane of its updrafts, as docs/storms.md describes. */
#include <math.h>

#include "base/common.h"
#include "src/parallel/exact_sum.h"
#include "src/storm/follow.h"

/* A column is part of a storm if its updraft has a share of the strongest that the storm has had,
 * within these bounds in m/s. So the waves and the anvil that outlive a strong storm are not. */
static const double STORM_SHARE = 0.25, LEAST_BOUND = 5.0, MOST_BOUND = 10.0;

/* A storm is sought this far from where it should be, which leaves out its other half once it has
 * split. The reach grows at some m/s while it is not found. */
static const double REACH = 1e4, LEAST_REACH_CELLS = 3.0, REACH_GROWTH = 5.0;

static const double MOTION_MEMORY = 900.0; /* in seconds */

typedef struct search_disc {
    double centre[2], radius;
    double least_updraft;
} search_disc;

void subdomain_find_updrafts(subdomain *sub) {
    dynamics_call call = subdomain_call(sub, FIND_UPDRAFTS);
    call.range.high[AXIS_Z] = 1;
    call.air = air_of(&sub->now);
    call.scale = sub->setting.storm->following.is_left ? -1.0f : 1.0f;
    call.out[STRONGEST_UPDRAFT] = sub->report[STRONGEST_UPDRAFT].at;
    call.out[UPDRAFT_WEIGHT] = sub->report[UPDRAFT_WEIGHT].at;
    subdomain_queue(sub, PHASE_SURVEY, &call);
    queue_run(sub->queue);
    executor_wait(sub->setting.place);
}

/* The shortest way, which may cross a periodic side. There is none along y in two dimensions. */
static double gap_along(const case_axis *axis, double to, double from) {
    if (axis->cells == 1)
        return 0.0;
    return axis->low == SIDE_PERIODIC ? remainder(to - from, axis->face[axis->cells]) : to - from;
}

typedef struct weighed_column {
    double weight, updraft;
    double gap[2]; /* from the disc's centre */
} weighed_column;

/* The weight falls smoothly to 0 at the disc's edge. */
static weighed_column weigh(const subdomain *sub, const search_disc *disc, int i, int j) {
    const storm_case *storm = sub->setting.storm;
    const column_box box = sub->layout.box;
    const double updraft = (double)array_row(&sub->report[STRONGEST_UPDRAFT], j, 0)[i];
    if (!(updraft >= disc->least_updraft))
        return (weighed_column){0};
    const double x = gap_along(&storm->x, cell_middle(&storm->x, box.x + i), disc->centre[0]),
                 y = gap_along(&storm->y, cell_middle(&storm->y, box.y + j), disc->centre[1]);
    const double nearness = 1.0 - (x * x + y * y) / (disc->radius * disc->radius),
                 weight = (double)array_row(&sub->report[UPDRAFT_WEIGHT], j, 0)[i];
    return (weighed_column){
        nearness > 0.0 && weight > 0.0 ? nearness * nearness * weight : 0.0, updraft, {x, y}};
}

/* Moves the disc to its heaviest column, or the first of them. False if none has any weight. */
static bool move_to_peak(const subdomain *sub, search_disc *disc) {
    const storm_case *storm = sub->setting.storm;
    const column_box box = sub->layout.box;
    struct {
        double weight;
        int column;
    } peak = {0.0, 0};
    for (int j = 0; j < box.ny; j++)
        for (int i = 0; i < box.nx; i++) {
            const double weight = weigh(sub, disc, i, j).weight;
            if (weight > peak.weight) {
                peak.weight = weight;
                peak.column = box.x + i + (box.y + j) * storm->x.cells;
            }
        }
    MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_DOUBLE_INT, MPI_MAXLOC, sub->setting.team->all);
    disc->centre[0] = cell_middle(&storm->x, peak.column % storm->x.cells);
    disc->centre[1] = cell_middle(&storm->y, peak.column / storm->x.cells);
    return peak.weight > 0.0;
}

/* Gives the strongest updraft in it. */
static double move_to_centroid(const subdomain *sub, search_disc *disc) {
    const storm_case *storm = sub->setting.storm;
    const column_box box = sub->layout.box;
    double strongest = 0.0;
    exact_sum mass = {{0}}, moment[2] = {{{0}}, {{0}}};
    for (int j = 0; j < box.ny; j++)
        for (int i = 0; i < box.nx; i++) {
            const weighed_column column = weigh(sub, disc, i, j);
            if (column.weight == 0.0)
                continue;
            const double part = column.weight * cell_width(&storm->x, box.x + i) / storm->x.step *
                                cell_width(&storm->y, box.y + j) / storm->y.step;
            strongest = fmax(strongest, column.updraft);
            exact_add(&mass, part);
            for (int axis = 0; axis < 2; axis++)
                exact_add(&moment[axis], part * column.gap[axis] / disc->radius);
        }
    const double total = exact_total(mass, sub->setting.team);
    for (int axis = 0; axis < 2 && total > 0.0; axis++)
        disc->centre[axis] += disc->radius * exact_total(moment[axis], sub->setting.team) / total;
    return team_max(sub->setting.team, strongest);
}

void tracker_look(storm_tracker *tracker, subdomain *sub, double seconds) {
    const storm_case *storm = sub->setting.storm;
    const double reach = fmax(REACH, LEAST_REACH_CELLS * storm->x.step),
                 unseen = seconds - tracker->seen_at;
    search_disc expected = {
        .radius = tracker_has_storm(tracker) ? reach + REACH_GROWTH * unseen : HUGE_VAL,
        .least_updraft = fmin(fmax(STORM_SHARE * tracker->strongest, LEAST_BOUND), MOST_BOUND)};
    double moved[2];
    for (int axis = 0; axis < 2; axis++) {
        moved[axis] = frame_place(sub->setting.frame, axis, seconds);
        expected.centre[axis] = tracker->place[axis] + tracker->motion[axis] * unseen -
                                (moved[axis] - tracker->over_ground[axis]);
    }
    subdomain_find_updrafts(sub);
    search_disc found = expected;
    if (!move_to_peak(sub, &found))
        return;
    const bool had_storm = tracker_has_storm(tracker);
    found.radius = reach;
    tracker->strongest = fmax(tracker->strongest, move_to_centroid(sub, &found));
    for (int axis = 0; axis < 2; axis++) {
        if (had_storm)
            tracker->motion[axis] +=
                gap_along(axis_of(storm, axis), found.centre[axis], expected.centre[axis]) /
                fmax(MOTION_MEMORY, unseen);
        tracker->place[axis] = found.centre[axis];
        tracker->over_ground[axis] = moved[axis];
    }
    tracker->seen_at = seconds;
}
