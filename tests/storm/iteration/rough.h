/* Small dry cases on rough ground, with stretched axes and each kind of side. */
#ifndef TESTS_ITERATION_ROUGH_H
#define TESTS_ITERATION_ROUGH_H

#include <math.h>
#include <stdio.h>

#include "base/statistics.h"
#include "src/case/terrain.h"
#include "src/storm/inside.h"
#include "tests/storm/grid_case.h"
#include "tests/storm/rig.h"

#define HILL "hill_shape='bell' hill_height=900 hill_half_width=1500 "
#define STRETCHED "even_cells_x=7 stretch_x=1.1 even_cells_y=4 stretch_y=1.15 "

static const grid_case ROUGH_CASES[] = {
    {HILL STRETCHED "e_we=20 e_sn=11", {LOOP, LOOP, LOOP, LOOP}},
    {HILL STRETCHED "e_we=20 e_sn=11", {OPEN, OPEN, OPEN, OPEN}},
    {HILL STRETCHED "e_we=20 e_sn=11 pressure_depth=2", {WALL, OPEN, OPEN, WALL}},
    {HILL "e_we=10 e_sn=8 dy=400", {WALL, WALL, WALL, WALL}},
    {HILL "e_we=22 e_sn=3", {OPEN, WALL, LOOP, LOOP}},
    {HILL "e_we=3 e_sn=16", {LOOP, LOOP, WALL, OPEN}}};

/* Any hill gets up to `roughness` metres more in each column. There are two blocks of levels. */
static inline void load_rough(storm_rig *rig, const rank_team *team, const grid_case *grid,
                              double roughness) {
    char sets[512];
    snprintf(sets, sizeof sets,
             "mp_physics=0 frame_u=0 frame_v=0 e_vert=15 dx=600 dy=600 ztop=7000 zdamp=2000 "
             "dz_lowest=150 time_step=2 bubble_radius_x=2000 bubble_radius_y=2000 %s",
             grid->sets);
    rig_load(rig, team, "supercell", sets);
    storm_case *storm = &rig->storm;
    storm->x.low = grid->sides[0], storm->x.high = grid->sides[1];
    storm->y.low = grid->sides[2], storm->y.high = grid->sides[3];
    if (!case_has_terrain(storm))
        return;
    uint64_t seed = 1;
    for (size_t column = 0; column < column_count(storm); column++)
        storm->terrain.height[column] += (float)(roughness * random_uniform(&seed));
    MUST(terrain_split(storm, &test_error));
}

/* Far steeper than a namelist or a file may be. The step is so short that the flow is stable. */
static inline void load_cliffs(storm_rig *rig, const rank_team *team) {
    const grid_case grid = {"hill_shape='bell' hill_height=1 hill_half_width=100 e_we=25 e_sn=3 "
                            "dx=10 dy=10 time_step=0.001",
                            {LOOP, LOOP, LOOP, LOOP}};
    load_rough(rig, team, &grid, 600.0);
}

static inline iteration_counts counts_of(const storm_rig *rig) {
    return storm_model_usage(rig->model).pressure;
}

static inline double greatest_difference(const storm_rig *a, const storm_rig *b, int first,
                                         int last) {
    double worst = 0.0;
    for (int f = first; f <= last; f++)
        FOR_EACH_POINT (a, f, x, y, z) {
            worst = fmax(worst, fabs((double)(*rig_at(a, f, x, y, z) - *rig_at(b, f, x, y, z))));
        }
    return worst;
}

#endif
