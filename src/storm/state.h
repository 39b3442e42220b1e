/* A rank's part of a storm at the end of a step: all that the next steps depend on. */
#ifndef STORM_STATE_H
#define STORM_STATE_H

#include "base/grid.h"
#include "src/case/case.h"

typedef enum storm_field {
    /* Carried by the wind. Velocities are relative to the grid, and lie on a cell's low faces. */
    FIELD_U,
    FIELD_V,
    FIELD_W,
    FIELD_THETA, /* dry, and whole */
    FIELD_QV,
    FIELD_QC,
    FIELD_QR,
    FIELD_QI,
    FIELD_QS,
    FIELD_ENERGY, /* turbulent, per mass */
    FIELD_TRACER, /* the first of MOST_TRACERS */
    CARRIED_FIELDS = FIELD_TRACER + MOST_TRACERS,

    FIELD_PRESSURE = CARRIED_FIELDS, /* its perturbation, over the base state's density */
    FIELD_HEATING,                   /* what the last step's microphysics added to theta */

    /* By column, and since they were last laid on the ground; see ground.h. The swaths are the
     * greatest values since then, or since they were cleared. */
    FIELD_RAIN, /* in mm, with the snow */
    FIELD_SNOW,
    FIELD_UPDRAFT_SWATH,
    FIELD_HELICITY_SWATH, /* of the updraft, from 2 to 5 km */
    FIELD_WIND_SWATH,     /* over the ground, on the lowest level */
    STORM_FIELDS,
    COLUMN_FIELDS = STORM_FIELDS - FIELD_RAIN
} storm_field;

/* Cell (x, y, z) of the box is element x + y stride_y + z stride_z of a field, and its column is
 * element x + y surface_stride_y of a field by column. */
typedef struct storm_state {
    column_box box; /* may be empty */
    ptrdiff_t stride_y, stride_z, surface_stride_y;
    int64_t step;      /* those done */
    int64_t copy_step; /* that of the host's copy, before which the model never goes back */
    int setbacks;      /* rises each time that the model starts from that copy */
    float *field[STORM_FIELDS]; /* NULL where the case has none, on every rank alike */
    struct storm_ground *ground;

    /* A first state that was reached with another time step may lie between two steps. It is then
     * this many seconds past `step`, and the first step is that much shorter. */
    double head_start;

    /* These are no part of the state, and are there only after a fetch. */
    float *reflectivity;             /* in dBZ */
    float *on_ground[COLUMN_FIELDS]; /* the fields by column, of the ground under the grid */
} storm_state;

static inline bool field_is_by_column(int field) {
    return field >= FIELD_RAIN;
}

static inline int field_levels(const storm_case *storm, int field) {
    return field_is_by_column(field) ? 1 : storm->z.cells + (field == FIELD_W);
}

/* The points of a field that `box` holds. The domain's last faces go with the cells before them,
 * even on a periodic axis, where they equal the first. */
static inline column_box field_box(const storm_case *storm, int field, column_box box) {
    box.nx += field == FIELD_U && box.nx > 0 && box.x + box.nx == storm->x.cells;
    box.ny += field == FIELD_V && box.ny > 0 && box.y + box.ny == storm->y.cells;
    return box;
}

#endif
