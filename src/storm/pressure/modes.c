#include "src/storm/pressure/modes.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "linalg/batch/layout.h"
#include "src/storm/tables.h"

/* A mode whose condition number may be greater gets 64 bits. */
static const double MOST_SINGLE_CONDITION = 1000.0;

enum { MOST_IN_COLUMN = 3 };

pileus_status pressure_create(pressure_solver *solver, const storm_case *storm,
                              pileus_error *error) {
    *solver = (pressure_solver){0};
    TRY(pressure_grids_create(&solver->grids, storm, error));
    const case_axis *z = &storm->z;
    double mass[MOST_LEVELS] = {0}, conductance[MOST_LEVELS] = {0};
    for (int k = 0; k < z->cells; k++) {
        mass[k] = layer_mass(storm, k);
        conductance[k] = vertical_conductance(storm, k);
    }
    return vertical_modes_create(&solver->vertical, z->cells, mass, conductance, error);
}

void pressure_free(pressure_solver *solver) {
    pileus_batch_destroy(solver->batch);
    vertical_modes_free(&solver->vertical);
    pressure_grids_free(&solver->grids);
    solver->batch = NULL;
}

static const pressure_grid *coarsest(const pressure_solver *solver) {
    return &solver->grids.at[solver->grids.depth];
}

/* The cell beside `cell`, or -1 beyond a side that is not periodic. */
static int neighbour(const case_axis *axis, int cell, int direction) {
    const int next = cell + direction;
    if (next >= 0 && next < axis->cells)
        return next;
    return axis->low == SIDE_PERIODIC && axis->cells > 1 ? next - direction * axis->cells : -1;
}

/* One column of the lower triangle, with the diagonal first. */
typedef struct matrix_column {
    int count;
    int32_t row[2 * MOST_IN_COLUMN];
    double value[2 * MOST_IN_COLUMN];
} matrix_column;

/* Only the gravest mode passes an open side: see relieve(). */
static void add_face(matrix_column *column, const pressure_grid *grid, const int *cell, int along,
                     int direction, int mode) {
    const case_axis *axis = along == AXIS_X ? &grid->x : &grid->y;
    const double length = cell_width(along == AXIS_X ? &grid->y : &grid->x, cell[AXIS_Y - along]);
    const int next = neighbour(axis, cell[along], direction);
    if (next < 0) {
        if (mode == 0 && (direction < 0 ? axis->low : axis->high) == SIDE_OPEN)
            column->value[0] += length / relief_distance(axis);
        return;
    }
    const double joint = 2.0 * length / (cell_width(axis, cell[along]) + cell_width(axis, next));
    column->value[0] += joint;
    if (next < cell[along])
        return;
    const int32_t row =
        column->row[0] + (next - cell[along]) * (along == AXIS_X ? 1 : grid->x.cells);
    if (row != column->row[column->count - 1]) /* two periodic cells share both their faces */
        column->row[column->count++] = row;
    column->value[column->count - 1] -= joint;
}

/* A closed domain's gravest mode is singular, and is pinned to 0 in the first cell. */
static matrix_column column_of(const pressure_solver *solver, int32_t unknown, int mode) {
    const pressure_grid *grid = coarsest(solver);
    const int cell[] = {unknown % grid->x.cells, unknown / grid->x.cells};
    const double area = cell_width(&grid->x, cell[0]) * cell_width(&grid->y, cell[1]);
    matrix_column column = {1, {unknown}, {area * solver->vertical.eigenvalue[mode]}};
    for (int along = AXIS_X; along <= AXIS_Y; along++)
        for (int direction = -1; direction <= 1; direction += 2)
            add_face(&column, grid, cell, along, direction, mode);
    if (mode == 0 && unknown == 0 && grid_is_closed(grid))
        column.value[0] *= 2.0;
    return column;
}

static int32_t unknowns(const pressure_grid *grid) {
    return grid->x.cells * grid->y.cells;
}

static void fill_mode(int member, double *value, void *argument) {
    const pressure_solver *solver = argument;
    for (int32_t unknown = 0; unknown < unknowns(coarsest(solver)); unknown++) {
        const matrix_column column = column_of(solver, unknown, solver->first + member);
        for (int e = 0; e < column.count; e++)
            *value++ = column.value[e];
    }
}

/* The ordering is our own, so that the bits do not follow a library's version. */
static pileus_status analyse(pressure_solver *solver, pileus_context *context,
                             pileus_error *error) {
    const int32_t n = unknowns(coarsest(solver));
    AUTO_FREE int64_t *start = NULL;
    AUTO_FREE int32_t *row = NULL;
    TRY(ALLOCATE(start, (size_t)n + 1, error));
    TRY(ALLOCATE(row, (size_t)n * MOST_IN_COLUMN, error));
    for (int32_t unknown = 0; unknown < n; unknown++) {
        const matrix_column column = column_of(solver, unknown, 0);
        for (int e = 0; e < column.count; e++)
            row[start[unknown] + e] = column.row[e];
        start[unknown + 1] = start[unknown] + column.count;
    }
    const pileus_batch_options options = {.symmetric = true, .ordering = PILEUS_ORDERING_LANDMARKS};
    return pileus_batch_create(context, &(pileus_sparse){n, start, row, NULL}, &options,
                               &solver->batch, error);
}

static pileus_precision precision_for(const pressure_solver *solver, int mode) {
    const pressure_grid *grid = coarsest(solver);
    const double greatest = (grid->x.cells == 1 ? 0.0 : 4.0 / (grid->x.step * grid->x.step)) +
                            (grid->y.cells == 1 ? 0.0 : 4.0 / (grid->y.step * grid->y.step));
    return greatest > MOST_SINGLE_CONDITION * solver->vertical.eigenvalue[mode]
               ? PILEUS_PRECISION_64
               : PILEUS_PRECISION_32;
}

pileus_status pressure_take_modes(pressure_solver *solver, pileus_context *context, int first,
                                  int count, pileus_error *error) {
    count = GREATER(LESSER(count, coarsest(solver)->modes - first), 0);
    if (count == solver->count &&
        (count == 0 || (first == solver->first && !batch_has_lost_factors(solver->batch))))
        return PILEUS_OK;
    if (!solver->batch)
        TRY(analyse(solver, context, error));
    pileus_precision precision[MOST_LEVELS];
    for (int m = 0; m < count; m++)
        precision[m] = precision_for(solver, first + m);
    solver->first = first;
    solver->count = 0;
    const pileus_batch_members members = {
        .count = count, .fill = fill_mode, .fill_data = solver, .precision_of = precision};
    TRY(batch_factor_for_queue(solver->batch, &members, error));
    solver->count = count;
    return PILEUS_OK;
}

void pressure_solve(pressure_solver *solver, executor *place, batch_planes planes) {
    if (solver->count == 0 || place->status != PILEUS_OK)
        return;
    if (place->on_gpu) {
        executor_solve(place, solver->batch, planes);
        return;
    }
    const pileus_batch_strides compact = {planes.member_stride, 1};
    const pileus_batch_system system = {
        PILEUS_MEMORY_HOST, PILEUS_PRECISION_32, planes.b, planes.x, compact, compact};
    const pileus_status status = pileus_batch_solve(solver->batch, &system, &place->cause);
    executor_note(place, status == PILEUS_ERROR_RESULT ? PILEUS_OK : status);
}

/* Nested dissection fills a column as the logarithm of the plane's shorter side. */
double pressure_bytes(const storm_case *storm, double modes) {
    static const double ANALYSIS_BYTES = 600.0;
    const pressure_size size = pressure_grid_size(storm, storm->pressure_depth);
    const double side = fmin(size.nx, size.ny), cells = (double)size.nx * size.ny;
    modes = fmin(modes, size.modes);
    const double factor_bytes = fmax(4.0 + 11.5 * log2(side), 32.0);
    return modes > 0.0 ? cells * (ANALYSIS_BYTES + (modes + 2.0) * factor_bytes) : 0.0;
}

/* It has one pack of modes at a time, and three planes for each mode to check the GPU with. */
double pressure_factoring_bytes(const storm_case *storm, double modes) {
    const pressure_size size = pressure_grid_size(storm, storm->pressure_depth);
    return pressure_bytes(storm, fmin(modes, MOST_LANES)) +
           3.0 * sizeof(float) * fmin(modes, size.modes) * size.nx * size.ny;
}
