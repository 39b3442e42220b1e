/* How a rank's fields lie in memory: x, then z, then y, so that a stencil's rows are near each
 * other, with HALO columns all around and a level of zeros below and above. */
#ifndef STORM_LAYOUT_H
#define STORM_LAYOUT_H

#include "src/executor/executor.h"
#include "src/storm/state.h"

typedef struct storm_layout {
    column_box box;
    int levels;
    ptrdiff_t stride_y, stride_z;
    size_t floats_before, floats; /* of a field: before its cell 0, and in all */
    size_t plane_floats;
} storm_layout;

/* An array in an executor. */
typedef struct grid_array {
    gpu_buffer buffer;
    float *at;           /* cell 0 */
    size_t before, size; /* as in its layout */
} grid_array;

storm_layout layout_of(const storm_case *storm, column_box box);

pileus_status grid_array_create(grid_array *made, executor *place, const storm_layout *layout,
                                bool by_column);

/* So many planes, each `plane_floats` after the one before. */
pileus_status grid_array_create_planes(grid_array *made, executor *place,
                                       const storm_layout *layout, int count);

/* A plane that the host can read too. */
pileus_status grid_array_create_pinned(grid_array *made, executor *place,
                                       const storm_layout *layout);
void grid_array_free(grid_array *array, executor *place);

/* Whole, between an executor and the host. */
void grid_array_upload(const grid_array *to, const grid_array *on_host, executor *place);
void grid_array_download(const grid_array *on_host, const grid_array *from, executor *place);

bool case_has_field(const storm_case *storm, int field);

/* The axis along which a field lies on faces, or CENTRES. */
static inline int field_faces(int field) {
    return field <= FIELD_W ? field - FIELD_U : CENTRES;
}

/* Condensates and tracers are zero in most of the air. */
static inline bool field_is_sparse(int field) {
    return field > FIELD_QV && field < CARRIED_FIELDS && field != FIELD_ENERGY;
}

static inline const case_axis *axis_of(const storm_case *storm, int axis) {
    return axis == AXIS_X ? &storm->x : axis == AXIS_Y ? &storm->y : &storm->z;
}

static inline double cell_width(const case_axis *axis, int cell) {
    return axis->face[cell + 1] - axis->face[cell];
}

static inline double cell_middle(const case_axis *axis, int cell) {
    return 0.5 * (axis->face[cell] + axis->face[cell + 1]);
}

#endif
