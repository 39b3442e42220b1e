/* The base state and the levels' shape over terrain, as the arrays that the kernels read. */
#include "base/common.h"
#include "base/memory.h"
#include "physics/dynamics/moist_air.h"
#include "src/storm/tables.h"

/* A column's faces: their heights, and the mass below them. */
typedef struct column_faces {
    double height[MOST_LEVELS + 1], mass_below[MOST_LEVELS + 1];
} column_faces;

static void find_faces(column_faces *faces, const storm_case *storm, int i, int j) {
    const case_column column = column_for(storm, i, j);
    for (int k = 0; k <= storm->z.cells; k++) {
        faces->height[k] = face_height(column, k);
        faces->mass_below[k] = mass_below(storm, faces->height[k]);
    }
}

/* A column, and those before it along x and y. */
typedef struct column_trio {
    const storm_case *storm;
    column_faces own, before[2];
    double width[2], width_before[2];
} column_trio;

/* It is made of small differences, so it is rounded only at the end. */
static double tilt_of(const column_trio *trio, int along, int k) {
    const double *own = trio->own.mass_below, *low = trio->before[along].mass_below;
    const int below = GREATER(k - 1, 0);
    return 2.0 * (own[k] - low[k]) /
           (trio->width[along] * (low[k + 1] - low[below]) +
            trio->width_before[along] * (own[k + 1] - own[below]));
}

/* The air at the middle of the low side, as base_value() has it. */
static base_level air_at_side(const column_trio *trio, int along, int k) {
    const double *own = trio->own.height, *low = trio->before[along].height;
    return air_at_height(trio->storm,
                         0.5 * (0.5 * (low[k] + low[k + 1]) + 0.5 * (own[k] + own[k + 1])));
}

/* Below the ground and above the lid there is no mass, and the rest repeats the nearest level. */
static void find_arrays(const column_trio *trio, int level, double *value) {
    const storm_case *storm = trio->storm;
    const int face = GREATER(level, 0), k = LESSER(face, storm->z.cells - 1);
    const double *z = trio->own.height, *mass = trio->own.mass_below;
    const double depth = z[k + 1] - z[k], density = (mass[k + 1] - mass[k]) / depth;
    const base_level air = air_at_height(storm, 0.5 * (z[k] + z[k + 1])),
                     low = air_at_height(storm, z[face]);
    const float theta = (float)air.theta, qv = without_traces((float)air.qv);
    value[BASE_U] = air_at_side(trio, AXIS_X, k).u;
    value[BASE_V] = air_at_side(trio, AXIS_Y, k).v;
    value[BASE_THETA] = (double)theta;
    value[BASE_QV] = (double)qv;
    value[BASE_DENSITY_THETA] = (double)density_theta_of(theta, qv, qv);
    value[BASE_PRESSURE] = air.pressure;
    value[BASE_EXNER] = air.exner;
    value[BASE_DENSITY] = density;
    value[BASE_FACE_DENSITY] = low.density;
    value[BASE_DAMPING] = air.damping;
    value[BASE_FACE_DAMPING] = low.damping;
    value[BASE_W_DAMPING] = low.w_damping;
    value[BASE_MASS] = level == k ? (double)(float)density * (double)(float)depth : 0.0;
    value[BASE_DEPTH] = depth;
    value[BASE_HEIGHT] = z[face];
    value[BASE_THETA_RISE] = (air_at_height(storm, z[k + 1]).theta - low.theta) / depth;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        value[BASE_TILT_X + axis] = level == k ? tilt_of(trio, axis, k) : 0.0;
}

static void find_trio(column_trio *trio, const storm_case *storm, int i, int j) {
    trio->storm = storm;
    find_faces(&trio->own, storm, i, j);
    for (int along = AXIS_X; along <= AXIS_Y; along++) {
        const case_axis *axis = axis_of(storm, along);
        const int cell = along == AXIS_X ? i : j;
        find_faces(&trio->before[along], storm, i - (along == AXIS_X), j - (along == AXIS_Y));
        trio->width[along] = cell_width(axis, cell_inside(axis, cell));
        trio->width_before[along] = cell_width(axis, cell_inside(axis, cell - 1));
    }
}

/* One row of y of each array, with its halos and the levels around it. */
typedef struct terrain_slabs {
    float *values;
    ptrdiff_t row, floats; /* of one level, and of one array */
} terrain_slabs;

static void fill_slabs(terrain_slabs slabs, const storm_case *storm, column_box row, int threads) {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int i = -HALO; i < row.nx + HALO; i++) {
        column_trio trio;
        find_trio(&trio, storm, row.x + i, row.y);
        for (int k = -1; k <= storm->z.cells; k++) {
            double value[BASE_ARRAYS_END];
            find_arrays(&trio, k, value);
            for (int a = 0; a < BASE_ARRAYS; a++)
                slabs.values[a * slabs.floats + (k + 1) * slabs.row + HALO + i] =
                    (float)value[FIRST_BASE_ARRAY + a];
        }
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
