/* The grid's metrics and the base state's profiles, as the kernels read them. */
#ifndef STORM_TABLES_H
#define STORM_TABLES_H

#include "src/storm/layout.h"

/* Puts them in `buffer`, which the caller releases whatever happens, and points `grid` at them. */
pileus_status tables_create(gpu_buffer *buffer, dynamics_grid *grid, executor *place,
                            const storm_case *storm, const storm_layout *layout);

/* Of a layer, for each square metre, as the microphysics also reckons it. */
static inline double layer_mass(const storm_case *storm, int k) {
    return (double)(float)storm->level[k].density * (double)(float)cell_width(&storm->z, k);
}

/* The fields' values in undisturbed air. */
float base_value(const storm_case *storm, int field, int k);

#endif
