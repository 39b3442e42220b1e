#include "src/storm/tables.h"

#include "base/common.h"
#include "base/constants.h"
#include "base/exact_math.h"
#include "base/memory.h"
#include "physics/dynamics/survey.h"

/* Entries around a table's own. They keep it aligned, and serve a lane at the end of a halo. */
enum { BEFORE = 16, BEYOND = 32 };

static float base_wind(const storm_case *storm, int axis, int k, float frame) {
    return (float)((axis == AXIS_X ? storm->level[k].u : storm->level[k].v) - (double)frame);
}

case_column column_for(const storm_case *storm, int i, int j) {
    return column_at(storm, cell_inside(&storm->x, i), cell_inside(&storm->y, j));
}

static float flat_value(const storm_case *storm, int field, int k) {
    if (field == FIELD_U || field == FIELD_V)
        return base_wind(storm, field - FIELD_U, k, storm->first_velocity[field - FIELD_U]);
    return field == FIELD_THETA ? (float)storm->level[k].theta
           : field == FIELD_QV  ? without_traces((float)storm->level[k].qv)
                                : 0.0f;
}

/* A grid does not move over terrain. */
float base_value(const storm_case *storm, int field, int i, int j, int k) {
    if (!case_has_terrain(storm) || field == FIELD_W || field > FIELD_QV)
        return flat_value(storm, field, k);
    const case_column low = column_for(storm, i - (field == FIELD_U), j - (field == FIELD_V));
    const base_level air = air_at_height(
        storm, 0.5 * (centre_height(low, k) + centre_height(column_for(storm, i, j), k)));
    if (field == FIELD_QV)
        return without_traces((float)air.qv);
    return (float)(field == FIELD_U ? air.u : field == FIELD_V ? air.v : air.theta);
}

/* At a cell's centre. */
static double side_damping_at(const storm_case *storm, int along, int cell) {
    const case_axis *axis = axis_of(storm, along);
    const case_side_damping *layer = &storm->side_damping;
    const double place = cell_middle(axis, cell),
                 within = layer->width - fmin(place, axis->face[axis->cells] - place);
    if (along == AXIS_Z || axis->cells == 1 || within <= 0.0)
        return 0.0;
    return layer->rate * 0.5 * (1.0 - exact_cos_pi(within / layer->width));
}

/* Whether the filter's stencil at a cell's low face would reach beyond one. */
static bool is_near_open_side(const case_axis *axis, int cell) {
    return (axis->low == SIDE_OPEN && cell < 3) ||
           (axis->high == SIDE_OPEN && cell > axis->cells - 3);
}

static void find_metrics(const storm_case *storm, int along, int cell, double *metric) {
    const case_axis *axis = axis_of(storm, along);
    const int own = cell_inside(axis, cell), low = cell_inside(axis, cell - 1);
    const double width = cell_width(axis, own), low_width = cell_width(axis, low);
    const double mass = along == AXIS_Z ? layer_mass(storm, own) : width,
                 low_mass = along == AXIS_Z ? layer_mass(storm, low) : low_width;
    const bool is_closed = along == AXIS_Z && (cell <= 0 || cell >= axis->cells);
    const double length = axis->cells == 1 ? axis->step : width;
    metric[WIDTH] = width;
    metric[PER_WIDTH] = 1.0 / width;
    metric[PER_GAP] = is_closed ? 0.0 : 2.0 / (low_width + width);
    const bool is_inner = axis->low == SIDE_PERIODIC || (cell > 0 && cell < axis->cells);
    metric[PER_INNER_GAP] = is_inner ? metric[PER_GAP] : 0.0;
    metric[PER_MASS] = 1.0 / mass;
    metric[PER_FACE_MASS] = 2.0 / (low_mass + mass);
    metric[LOW_SHARE] = low_mass / (low_mass + mass);
    metric[HIGH_SHARE] = mass / (low_mass + mass);
    metric[ROOT_WIDTH] = sqrt(length);
    metric[CUBE_ROOT_WIDTH] = exact_pow(length, 1.0 / 3.0);
    metric[NUDGING_SQUARE] = fmin(
        nudging_square(storm, along, along == AXIS_Z ? axis->face[own] : cell_middle(axis, own)),
        1.0);
    metric[FILTER_WIDTH] = is_near_open_side(axis, cell) ? 0.0 : fmin(low_width, width);
    metric[SIDE_DAMPING] = side_damping_at(storm, along, own);
    if (along == AXIS_X && axis->cells == 1) /* nothing moves along it; kernels skip such a y */
        metric[PER_WIDTH] = metric[PER_MASS] = 0.0;
}

/* The profiles at a level and its low face. Below the ground and above the lid, they repeat the
 * nearest level. */
static void find_profiles(const storm_case *storm, int face, double column_mass, double *profile) {
    const case_axis *z = &storm->z;
    const int k = LESSER(GREATER(face, 0), z->cells - 1);
    const base_level *level = &storm->level[k], *interface = &storm->interface[GREATER(face, 0)];
    const float theta = flat_value(storm, FIELD_THETA, k), qv = flat_value(storm, FIELD_QV, k);
    profile[BASE_NOTHING] = 0.0;
    profile[BASE_ONE] = 1.0;
    profile[BASE_U] = (double)flat_value(storm, FIELD_U, k);
    profile[BASE_V] = (double)flat_value(storm, FIELD_V, k);
    profile[BASE_THETA] = (double)theta;
    profile[BASE_QV] = (double)qv;
    profile[BASE_DENSITY_THETA] = (double)density_theta_of(theta, qv, qv);
    profile[BASE_BUOYANCY_PER_KELVIN] = (double)GRAVITY / profile[BASE_DENSITY_THETA];
    profile[BASE_PRESSURE] = level->pressure;
    profile[BASE_EXNER] = level->exner;
    profile[BASE_DENSITY] = level->density;
    profile[BASE_FACE_DENSITY] = interface->density;
    profile[BASE_DAMPING] = level->damping;
    profile[BASE_FACE_DAMPING] = interface->damping;
    profile[BASE_W_DAMPING] = interface->w_damping;
    profile[BASE_MASS] = layer_mass(storm, k);
    profile[BASE_MASS_SHARE] = layer_mass(storm, k) / column_mass;
    profile[BASE_PER_SPAN] =
        1.0 / (cell_middle(z, LESSER(k + 1, z->cells - 1)) - cell_middle(z, GREATER(k - 1, 0)));
    profile[BASE_HELICITY_DEPTH] =
        fmax(fmin(z->face[k + 1], (double)HELICITY_TOP) - fmax(z->face[k], (double)HELICITY_BOTTOM),
             0.0);
}

static size_t table_length(int cells) {
    return (size_t)ROUND_UP(BEFORE + cells + BEYOND, BEFORE);
}

/* `at` is cell 0 of the first of the tables, which follow each other. */
static void fill_metrics(float *at, const storm_case *storm, int axis, int first, int cells) {
    for (int cell = -HALO; cell <= cells + HALO; cell++) {
        double metric[GRID_METRICS];
        find_metrics(storm, axis, first + cell, metric);
        for (int m = 0; m < GRID_METRICS; m++)
            at[m * (ptrdiff_t)table_length(cells) + cell] = (float)metric[m];
    }
}

static void fill_profiles(float *at, const storm_case *storm) {
    const int nz = storm->z.cells;
    double column_mass = 0.0, profile[BASE_PROFILES];
    for (int k = 0; k < nz; k++)
        column_mass += layer_mass(storm, k);
    for (int k = -1; k <= nz; k++) {
        find_profiles(storm, k, column_mass, profile);
        for (int p = 0; p < BASE_PROFILES; p++)
            at[p * (ptrdiff_t)table_length(nz) + k] = (float)profile[p];
    }
}

static void fill_tables(float *on_host, const float *in_place, dynamics_grid *grid,
                        const storm_case *storm, column_box box) {
    const int first[] = {box.x, box.y, 0}, cells[] = {box.nx, box.ny, storm->z.cells};
    size_t at = BEFORE;
    for (int axis = 0; axis < AXES; axis++) {
        fill_metrics(on_host + at, storm, axis, first[axis], cells[axis]);
        for (int m = 0; m < GRID_METRICS; m++, at += table_length(cells[axis]))
            grid->metric[axis][m] = in_place + at;
    }
    fill_profiles(on_host + at, storm);
    for (int p = 0; p < BASE_PROFILES; p++, at += table_length(storm->z.cells))
        grid->profile[p] = in_place + at;
    on_host[at + FRAME_U] = storm->first_velocity[0];
    on_host[at + FRAME_V] = storm->first_velocity[1];
    const case_nudging *nudging = &storm->nudging;
    on_host[at + NUDGING_HEIGHT] = (float)nudging->centre[AXIS_Z];
    on_host[at + PER_NUDGING_RADIUS] =
        nudging->radius[AXIS_Z] > 0.0 ? (float)(1.0 / nudging->radius[AXIS_Z]) : 0.0f;
    grid->changing = in_place + at;
}

pileus_status tables_create(gpu_buffer *buffer, dynamics_grid *grid, executor *place,
                            const storm_case *storm, const field_layout *layout) {
    *grid = (dynamics_grid){.nx = layout->box.nx,
                            .ny = layout->box.ny,
                            .nz = storm->z.cells,
                            .stride_y = layout->cells.stride_y,
                            .stride_z = layout->cells.stride_z,
                            .owns_x_halos =
                                layout->box.nx == storm->x.cells && storm->x.low != SIDE_PERIODIC,
                            .damps_sides = storm->side_damping.rate > 0.0,
                            .settings = storm->dynamics};
    const size_t floats =
        GRID_METRICS * (table_length(layout->box.nx) + table_length(layout->box.ny)) +
        (GRID_METRICS + BASE_PROFILES) * table_length(grid->nz) + table_length(CHANGING_VALUES);
    TRY(executor_allocate(place, buffer, floats * sizeof(float), GPU_MEMORY_DEVICE));
    AUTO_FREE float *on_host = NULL;
    executor_note(place, ALLOCATE(on_host, floats, &place->cause));
    if (on_host) {
        fill_tables(on_host, buffer->memory, grid, storm, layout->box);
        executor_upload(place, buffer->memory, on_host, floats * sizeof(float));
    }
    return place->status;
}

void tables_set(const dynamics_grid *grid, executor *place, changing_value which, float value) {
    executor_upload(place, (float *)grid->changing + which, &value, sizeof value);
}

void tables_set_frame(const dynamics_grid *grid, executor *place, const storm_case *storm, int axis,
                      float velocity) {
    float winds[MOST_LEVELS + 2];
    for (int k = -1; k <= grid->nz; k++)
        winds[k + 1] = base_wind(storm, axis, LESSER(GREATER(k, 0), grid->nz - 1), velocity);
    executor_upload(place, (float *)grid->profile[BASE_U + axis] - 1, winds,
                    (size_t)(grid->nz + 2) * sizeof *winds);
    tables_set(grid, place, (changing_value)(FRAME_U + axis), velocity);
}
