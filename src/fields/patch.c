#include "src/fields/patch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/strided.h"

#include "src/parallel/overlaps.h"

enum { LINE_FLOATS = 16 };

/* A new room adds an eighth to the box, or 5 MB to a small one. It is kept until twice that is
 * spare, so an array takes at most 5 bytes a cell. */
static const double SPARE_SHARE = 0.125, LEAST_SPARE_CELLS = 1 << 17;

static bool is_in_new_patch(const microphysics_scheme *scheme, int array) {
    return array_is_read(scheme, array) || array_is_surface(scheme, array);
}

int patch_count_arrays(const microphysics_scheme *scheme, field_place place) {
    int count = 0;
    for (int a = 0; a < array_count(scheme); a++)
        count += is_in_new_patch(scheme, a) && array_field(scheme, a)->place == place;
    return count;
}

double patch_peak_bytes(const microphysics_scheme *scheme, double columns, int nz) {
    const double fields = patch_count_arrays(scheme, AT_CELLS) * (1.0 + SPARE_SHARE), buffers = 3.0,
                 surface_fields = patch_count_arrays(scheme, AT_COLUMNS);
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
static model_patch empty_patch(const microphysics_scheme *scheme, domain_size domain,
                               column_box box, column_box room) {
    pileus_grid grid = pileus_grid_netcdf(box.nx, box.ny, domain.nz, 0);
    grid.stride_z = (CEIL_DIV((ptrdiff_t)box_columns(room), LINE_FLOATS) | 1) * LINE_FLOATS;
    return (model_patch){
        .scheme = scheme, .domain = domain, .box = box, .room = room, .grid = grid};
}

static size_t levels_of(const model_patch *patch, int array) {
    return array_is_surface(patch->scheme, array) ? 1 : (size_t)patch->grid.nz;
}

static size_t floats_before_box(const model_patch *patch) {
    return (size_t)(patch->box.y - patch->room.y) * (size_t)patch->box.nx;
}

size_t patch_array_floats(const model_patch *patch, int array) {
    return (size_t)patch->grid.stride_z * levels_of(patch, array) - floats_before_box(patch);
}

/* For the same reason, each array starts at another distance from its page's start. */
static size_t array_start(const model_patch *patch, int array) {
    return (size_t)array * 9 * LINE_FLOATS + floats_before_box(patch);
}

static void use_memory(model_patch *patch, int array, float *memory) {
    patch->memory[array] = memory;
    patch->array[array] = memory ? memory + array_start(patch, array) : NULL;
}

pileus_status patch_add_array(model_patch *patch, int array, pileus_error *error) {
    const size_t floats = patch_array_floats(patch, array);
    use_memory(patch, array,
               memory_allocate(array_start(patch, array) + floats, sizeof(float), error));
    if (!patch->array[array])
        return PILEUS_ERROR_MEMORY;
    if (array_is_surface(patch->scheme, array))
        memset(patch->array[array], 0, floats * sizeof(float));
    return PILEUS_OK;
}

pileus_status patch_create(model_patch *patch, const microphysics_scheme *scheme,
                           domain_size domain, column_box box, pileus_error *error) {
    *patch = empty_patch(scheme, domain, box, patch_new_room(domain, box));
    for (int a = 0; a < array_count(scheme); a++)
        if (is_in_new_patch(scheme, a))
            TRY(patch_add_array(patch, a, error));
    return PILEUS_OK;
}

static void free_array(model_patch *patch, int array) {
    free(patch->memory[array]);
    use_memory(patch, array, NULL);
}

void patch_free(model_patch *patch) {
    for (int a = 0; a < MOST_MP_ARRAYS; a++)
        free_array(patch, a);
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
        for (int k = 0; a->array[array] && k < (int)levels_of(a, array); k++) {
            const ptrdiff_t level = k * a->grid.stride_z;
            if (memcmp(a->array[array] + level, b->array[array] + level, level_bytes) != 0)
                return false;
        }
    return true;
}

pileus_status patch_migrate(model_patch *patch, const rank_team *team, const column_box *from,
                            const column_box *to, pileus_error *error) {
    const column_box box = to[team->rank];
    const bool in_place = patch_room_suits(patch->domain, patch->room, box);
    model_patch moved = empty_patch(patch->scheme, patch->domain, box,
                                    in_place ? patch->room : patch_new_room(patch->domain, box));
    MPI_Request *requests = memory_allocate(2 * (size_t)team->size, sizeof(MPI_Request), error);
    pileus_status status = team_agree(team, requests ? PILEUS_OK : PILEUS_ERROR_MEMORY, error);
    for (int a = 0; a < MOST_MP_ARRAYS && status == PILEUS_OK; a++) {
        if (!patch->array[a])
            continue;
        if (in_place) {
            use_memory(&moved, a, patch->memory[a]);
            patch->memory[a] = NULL;
        }
        status = team_agree(team, in_place ? PILEUS_OK : patch_add_array(&moved, a, error), error);
        if (status == PILEUS_OK)
            overlaps_copy(team, (spread_field){to, &moved.grid, moved.array[a]},
                          (spread_field){from, &patch->grid, patch->array[a]},
                          array_is_surface(patch->scheme, a), requests);
        free_array(patch, a);
    }
    free(requests);
    patch_free(patch);
    *patch = moved;
    return status;
}
