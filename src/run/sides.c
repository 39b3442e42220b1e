/* The notice of a storm that is about to leave the domain. */
#include "src/run/run.h"

void run_watch_sides(storm_run *run) {
    static const char *const NAMES[] = {"west", "east", "south", "north"};
    const int side = (int)run->latest.near_side - 1;
    if (side < 0 || run->has_noted_side)
        return;
    run->has_noted_side = true;
    const case_axis *axis = axis_of(&run->storm, side / 2);
    const bool has_wall = axis->low == SIDE_WALL || axis->high == SIDE_WALL;
    const double place = run->latest.updraft_at[side / 2];
    tell_notice(&run->messages,
                "at %.6g minutes the storm's updraft is %.3g km from the %s side; %s widen the "
                "domain with %s",
                run_minutes(run), 1e-3 * (side % 2 ? axis->face[axis->cells] - place : place),
                NAMES[side],
                has_wall ? "follow_storm cannot move a wall, so"
                         : "keep it in the middle with --set follow_storm=.true., or",
                side / 2 ? "e_sn" : "e_we");
}
