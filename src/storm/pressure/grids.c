#include "src/storm/pressure/grids.h"

#include <math.h>

#include "base/common.h"
#include "src/storm/tables.h"

/* A mode whose eigenvalue times a cell's area is greater needs no coarser grid. */
static const double SMOOTHED_AWAY = 2.0;

enum { MOST_GATHERED_RANKS = 48 };

double vertical_conductance(const storm_case *storm, int face) {
    const case_axis *z = &storm->z;
    if (face == 0 || face == z->cells)
        return 0.0;
    return storm->interface[face].density / (cell_middle(z, face) - cell_middle(z, face - 1));
}

/* By Sylvester's law of inertia, they are as many as the shifted operator has negative pivots. */
static int eigenvalues_below(const storm_case *storm, double bound) {
    int count = 0;
    double pivot = 1.0;
    for (int k = 0; k < storm->z.cells; k++) {
        const double below = vertical_conductance(storm, k);
        pivot = below + vertical_conductance(storm, k + 1) - bound * layer_mass(storm, k) -
                below * below / pivot;
        count += pivot < 0.0;
    }
    return GREATER(count, 1);
}

/* The small storm that tries a GPU keeps its run's depth, and may be too small for it. */
static int depth_of(const storm_case *storm) {
    return storm->pressure_depth > 0 ? LESSER(storm->pressure_depth, greatest_pressure_depth(storm))
                                     : 0;
}

static int modes_at(const storm_case *storm, int depth) {
    if (depth == 0)
        return storm->z.cells;
    const double finer = target_width(storm, depth - 1);
    return eigenvalues_below(storm, SMOOTHED_AWAY / (finer * finer));
}

pressure_size pressure_grid_size(const storm_case *storm, int depth) {
    int first[MOST_CELLS + 1];
    if (depth == 0)
        return (pressure_size){storm->x.cells, storm->y.cells, storm->z.cells};
    const int nx = coarse_cells(storm, AXIS_X, depth, first);
    return (pressure_size){nx, coarse_cells(storm, AXIS_Y, depth, first), modes_at(storm, depth)};
}

static pileus_status make_axis(pressure_grids *grids, const storm_case *storm, int along, int depth,
                               pileus_error *error) {
    const case_axis *finest = axis_of(storm, along);
    case_axis *axis = along == AXIS_X ? &grids->at[depth].x : &grids->at[depth].y;
    int first[MOST_CELLS + 1];
    *axis = *finest;
    axis->cells = coarse_cells(storm, along, depth, first);
    axis->step = depth > 0 ? fmax(finest->step, target_width(storm, depth)) : finest->step;
    TRY(ALLOCATE_IN(&grids->pool, axis->face, axis->cells + 1, error));
    for (int face = 0; face <= axis->cells; face++)
        axis->face[face] = finest->face[first[face]];
    return PILEUS_OK;
}

pileus_status pressure_grids_create(pressure_grids *grids, const storm_case *storm,
                                    pileus_error *error) {
    *grids = (pressure_grids){.depth = depth_of(storm), .most_gathered = MOST_GATHERED_RANKS};
    for (int depth = 0; depth <= grids->depth; depth++) {
        TRY(make_axis(grids, storm, AXIS_X, depth, error));
        TRY(make_axis(grids, storm, AXIS_Y, depth, error));
        grids->at[depth].modes = modes_at(storm, depth);
    }
    return PILEUS_OK;
}

void pressure_grids_free(pressure_grids *grids) {
    pool_free(&grids->pool);
}

/* The first that is not before that place. */
static int face_from(const case_axis *axis, double place) {
    int first = 0;
    for (int last = axis->cells; first < last;) {
        const int middle = (first + last) / 2;
        if (axis->face[middle] < place)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

column_box box_at_depth(const pressure_grids *grids, int depth, column_box columns) {
    const pressure_grid *finest = &grids->at[0], *grid = &grids->at[depth];
    const int x = face_from(&grid->x, finest->x.face[columns.x]),
              y = face_from(&grid->y, finest->y.face[columns.y]);
    return (column_box){x, y, face_from(&grid->x, finest->x.face[columns.x + columns.nx]) - x,
                        face_from(&grid->y, finest->y.face[columns.y + columns.ny]) - y};
}
