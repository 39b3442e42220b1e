/* The base state and the levels' shape over terrain, as the arrays that the kernels read. */
#include "base/common.h"
#include "base/memory.h"
#include "physics/dynamics/moist_air.h"
#include "src/storm/tables.h"

/* Between the low sides' two columns, on the low face of level k. It is made of small differences,
 * so it is rounded only at the end. */
static double tilt_of(const storm_case *storm, int along, const int *cell, int k) {
    const case_axis *axis = axis_of(storm, along);
    const case_column own = column_for(storm, cell[AXIS_X], cell[AXIS_Y]),
                      low = column_for(storm, cell[AXIS_X] - (along == AXIS_X),
                                       cell[AXIS_Y] - (along == AXIS_Y));
    const double rise =
        mass_below(storm, face_height(own, k)) - mass_below(storm, face_height(low, k));
    if (rise == 0.0)
        return 0.0;
    const double width = cell_width(axis, cell_inside(axis, cell[along])),
                 low_width = cell_width(axis, cell_inside(axis, cell[along] - 1));
    double masses = 0.0;
    for (int level = GREATER(k - 1, 0); level <= k; level++)
        masses += (width * cell_mass(low, level) + low_width * cell_mass(own, level)) /
                  (low_width + width);
    return rise / (0.5 * (low_width + width) * masses);
}

/* Below the ground and above the lid there is no mass, and the rest repeats the nearest level. */
static void find_arrays(const storm_case *storm, const int *cell, int level, double *value) {
    const int i = cell[AXIS_X], j = cell[AXIS_Y], face = GREATER(level, 0),
              k = LESSER(face, storm->z.cells - 1);
    const case_column column = column_for(storm, i, j);
    const base_level air = air_in_cell(column, k), low = air_at_face(column, face);
    const float theta = (float)air.theta, qv = without_traces((float)air.qv);
    value[BASE_U] = (double)base_value(storm, FIELD_U, i, j, k);
    value[BASE_V] = (double)base_value(storm, FIELD_V, i, j, k);
    value[BASE_THETA] = (double)theta;
    value[BASE_QV] = (double)qv;
    value[BASE_DENSITY_THETA] = (double)density_theta_of(theta, qv, qv);
    value[BASE_PRESSURE] = air.pressure;
    value[BASE_EXNER] = air.exner;
    value[BASE_DENSITY] = air.density;
    value[BASE_FACE_DENSITY] = low.density;
    value[BASE_DAMPING] = air.damping;
    value[BASE_FACE_DAMPING] = low.damping;
    value[BASE_W_DAMPING] = low.w_damping;
    value[BASE_MASS] = level == k ? cell_mass(column, k) : 0.0;
    value[BASE_DEPTH] = layer_depth(column, k);
    value[BASE_HEIGHT] = face_height(column, face);
    value[BASE_THETA_RISE] = (air_at_face(column, k + 1).theta - low.theta) / value[BASE_DEPTH];
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        value[BASE_TILT_X + axis] = level == k ? tilt_of(storm, axis, cell, k) : 0.0;
}

/* One row of y of each array, with its halos and the levels around it. */
typedef struct terrain_slabs {
    float *values;
    ptrdiff_t row, floats; /* of one level, and of one array */
} terrain_slabs;

static void fill_slabs(terrain_slabs slabs, const storm_case *storm, column_box row, int threads) {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int k = -1; k <= storm->z.cells; k++)
        for (int i = -HALO; i < row.nx + HALO; i++) {
            double value[BASE_ARRAYS_END];
            find_arrays(storm, (int[]){row.x + i, row.y}, k, value);
            for (int a = 0; a < BASE_ARRAYS; a++)
                slabs.values[a * slabs.floats + (k + 1) * slabs.row + HALO + i] =
                    (float)value[FIRST_BASE_ARRAY + a];
        }
}

pileus_status terrain_create(gpu_buffer *buffer, dynamics_grid *grid, executor *place,
                             const storm_case *storm, const field_layout *layout) {
    const array_shape shape = layout->cells;
    const column_box box = layout->box;
    /* An odd number of lines apart, the arrays do not evict each other from the cache. */
    grid->terrain_lines = (int)CEIL_DIV(shape.size, LINE_FLOATS) | 1;
    const size_t floats = (size_t)grid->terrain_lines * LINE_FLOATS;
    TRY(executor_allocate(place, buffer, (BASE_ARRAYS + WORK_ARRAYS) * floats * sizeof(float),
                          GPU_MEMORY_DEVICE));
    grid->terrain = (float *)buffer->memory + shape.before;

    AUTO_FREE float *values = NULL;
    const ptrdiff_t slab = (grid->nz + 2) * shape.stride_z;
    executor_note(place, ALLOCATE(values, (size_t)(BASE_ARRAYS * slab), &place->cause));
    const int halo = shape.stride_y ? HALO : 0;
    for (int j = -halo; j < box.ny + halo && values && box_columns(box) > 0; j++) {
        fill_slabs((terrain_slabs){values, shape.stride_z, slab}, storm,
                   (column_box){box.x, box.y + j, box.nx, 1}, place->host.threads);
        for (int a = 0; a < BASE_ARRAYS; a++)
            executor_upload(place,
                            (float *)base_array(grid, FIRST_BASE_ARRAY + a) + j * shape.stride_y -
                                shape.stride_z - HALO,
                            values + a * slab, (size_t)slab * sizeof *values);
    }
    return place->status;
}
