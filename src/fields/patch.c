#include "src/fields/patch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/strided.h"

/* A new room adds an eighth to the box, or 5 MB to a small one. It is kept until twice that is
 * spare, so an array takes at most 5 bytes a cell. */
static const double SPARE_SHARE = 0.125, LEAST_SPARE_CELLS = 1 << 17;

int patch_count_arrays(const microphysics_scheme *scheme, field_place place) {
    const field_table table = field_table_of_scheme(scheme, (domain_size){0});
    const int by_column = field_count(&table, IS_BY_COLUMN);
    return place == AT_COLUMNS ? by_column : field_count(&table, 0) - by_column;
}

double patch_peak_bytes(const microphysics_scheme *scheme, int extra, double columns, int nz) {
    const double fields = (patch_count_arrays(scheme, AT_CELLS) + extra) * (1.0 + SPARE_SHARE),
                 buffers = 3.0, surface_fields = patch_count_arrays(scheme, AT_COLUMNS);
    return sizeof(float) * columns * ((fields + buffers) * nz + surface_fields + buffers);
}

static int spare_rows(domain_size domain, column_box box) {
    const double least = LEAST_SPARE_CELLS / ((double)box.nx * domain.nz);
    return (int)fmin(fmax(SPARE_SHARE * box.ny, least), domain.ny - box.ny);
}

column_box patch_new_room(domain_size domain, column_box box) {
    if (box_columns(box) == 0)
        return box;
    const int spare = spare_rows(domain, box), rows = box.ny + spare;
    return (column_box){box.x, LESSER(GREATER(box.y - spare / 2, 0), domain.ny - rows), box.nx,
                        rows};
}

bool patch_room_suits(domain_size domain, column_box room, column_box box) {
    return box_columns(box) > 0 && box.x == room.x && box.nx == room.nx && box.y >= room.y &&
           box.y + box.ny <= room.y + room.ny && room.ny - box.ny <= 2 * spare_rows(domain, box);
}

/* Levels lie an odd number of cache lines apart, or a column's cells would share one cache set. */
static field_layout layout_in_room(int levels, column_box box, column_box room) {
    const size_t level = (CEIL_DIV(box_columns(room), LINE_FLOATS) | 1) * LINE_FLOATS,
                 before = (size_t)(box.y - room.y) * (size_t)box.nx;
    return (field_layout){box,
                          levels,
                          {box.nx, (ptrdiff_t)level, before, level * (size_t)levels},
                          {box.nx, 0, before, level}};
}

static void follow_fields(model_patch *patch) {
    const field_layout *layout = &patch->fields.layout;
    patch->box = layout->box;
    patch->grid = pileus_grid_netcdf(layout->box.nx, layout->box.ny, layout->levels, 0);
    patch->grid.stride_z = layout->cells.stride_z;
    for (int a = 0; a < MOST_MP_ARRAYS; a++)
        patch->array[a] = patch->fields.field[a].at;
}

size_t patch_array_floats(const model_patch *patch, int array) {
    const array_shape shape = patch->fields.field[array].shape;
    return shape.size - shape.before;
}

pileus_status patch_add_array(model_patch *patch, int array, pileus_error *error) {
    executor host = executor_on_host(1);
    host.allocations = (unsigned)(MOST_MP_ARRAYS + array); /* which staggers it from the others */
    array_create(&patch->fields.field[array], &host,
                 shape_of(&patch->fields.layout, &patch->fields.table->row[array]),
                 GPU_MEMORY_DEVICE);
    follow_fields(patch);
    return executor_finish(&host, error);
}

pileus_status patch_create(model_patch *patch, const microphysics_scheme *scheme,
                           domain_size domain, column_box box, pileus_error *error) {
    *patch = (model_patch){.scheme = scheme, .domain = domain, .room = patch_new_room(domain, box)};
    field_table *table = NULL;
    TRY(ALLOCATE(table, 1, error));
    *table = field_table_of_scheme(scheme, domain);
    const field_layout layout = layout_in_room(domain.nz, box, patch->room);
    executor host = executor_on_host(1);
    field_set_create(&patch->fields, &host, table, &layout, 0);
    follow_fields(patch);
    return executor_finish(&host, error);
}

void patch_free(model_patch *patch) {
    executor host = executor_on_host(1);
    field_set_free(&patch->fields, &host);
    free((field_table *)patch->fields.table);
    patch->fields.table = NULL;
    follow_fields(patch);
}

pileus_status patch_call(const model_patch *patch, const microphysics_settings *settings,
                         microphysics_call *call, pileus_error *error) {
    *call = (microphysics_call){.scheme = patch->scheme, .grid = patch->grid};
    memcpy(call->array, patch->array, sizeof call->array);
    return microphysics_prepare(call, settings, error);
}

void patch_repeat(model_patch *to, const model_patch *from, int threads) {
    const int nx = from->box.nx, ny = from->box.ny;
    const int across = to->box.nx / nx, copies = across * (to->box.ny / ny);
#pragma omp parallel for collapse(2) num_threads(threads)
    for (int a = 0; a < MOST_MP_ARRAYS; a++)
        for (int copy = 0; copy < copies; copy++) {
            if (!to->array[a] || !from->array[a])
                continue;
            const pileus_grid part =
                grid_part(&to->grid, (column_box){copy % across * nx, copy / across * ny, nx, ny});
            const strided_copy plan = strided_plan(to->array[a], &part, from->array[a], &from->grid,
                                                   array_is_surface(to->scheme, a));
            strided_run(&plan, 1);
        }
}

bool patch_equal(const model_patch *a, const model_patch *b) {
    const size_t level_bytes = box_columns(a->box) * sizeof(float);
    for (int array = 0; array < MOST_MP_ARRAYS; array++)
        for (int k = 0; a->array[array] && k < field_levels(a->fields.table, array); k++) {
            const ptrdiff_t level = k * a->grid.stride_z;
            if (memcmp(a->array[array] + level, b->array[array] + level, level_bytes) != 0)
                return false;
        }
    return true;
}

pileus_status patch_migrate(model_patch *patch, const rank_team *team, const column_box *from,
                            const column_box *to, pileus_error *error) {
    const column_box box = to[team->rank];
    const bool is_in_place = patch_room_suits(patch->domain, patch->room, box);
    if (!is_in_place)
        patch->room = patch_new_room(patch->domain, box);
    const box_move move = {from, to, layout_in_room(patch->domain.nz, box, patch->room),
                           is_in_place};
    executor host = executor_on_host(1);
    const pileus_status status = field_set_move(&patch->fields, &host, team, move, error);
    follow_fields(patch);
    return status;
}
