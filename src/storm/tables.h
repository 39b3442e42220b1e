/* The grid's metrics and the base state's profiles, as the kernels read them. */
#ifndef STORM_TABLES_H
#define STORM_TABLES_H

#include <math.h>

#include "src/case/levels.h"
#include "src/fields/layout.h"

/* Puts them in `buffer`, which the caller releases whatever happens, and points `grid` at them. */
pileus_status tables_create(gpu_buffer *buffer, dynamics_grid *grid, executor *place,
                            const storm_case *storm, const field_layout *layout);

/* terrain.c. The same for the arrays that take the profiles' place over terrain. */
pileus_status terrain_create(gpu_buffer *buffer, dynamics_grid *grid, executor *place,
                             const storm_case *storm, const field_layout *layout);

/* Between steps. The second also makes the sounding's wind along an axis relative to the grid. */
void tables_set(const dynamics_grid *grid, executor *place, changing_value which, float value);
void tables_set_frame(const dynamics_grid *grid, executor *place, const storm_case *storm, int axis,
                      float velocity);

/* Of a layer over flat ground, for each square metre, as the microphysics also reckons it. */
static inline double layer_mass(const storm_case *storm, int k) {
    return (double)(float)storm->level[k].density * (double)(float)cell_width(&storm->z, k);
}

/* How far outside an open side the pressure is taken to be the base state's. If that were nearer, a
 * storm's own pressure would push the whole domain's wind along. If it were further, the mean
 * pressure would swing more. */
static inline double relief_distance(const case_axis *axis) {
    return fmin(8.0 * axis->face[axis->cells], 1e6);
}

/* The domain's column that any column of a halo stands for. */
case_column column_for(const storm_case *storm, int i, int j);

/* A field's value in undisturbed air, with the grid's first velocity. */
float base_value(const storm_case *storm, int field, int i, int j, int k);

#endif
