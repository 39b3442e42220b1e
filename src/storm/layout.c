#include "src/storm/layout.h"

#include "base/common.h"
#include "physics/dynamics/cpu/host.h"

/* A skip's test looks this many rows beyond the levels, and a lane this far beyond a row. */
enum { MARGIN_ROWS = 4, MARGIN_FLOATS = 2 * LINE_FLOATS };

/* Arrays start at this many different places in a page, and rows of y are an odd number of cache
 * lines apart. Otherwise a stencil's streams would evict each other. */
enum { STAGGERS = 61, STAGGER_FLOATS = 10 * LINE_FLOATS };

_Static_assert((int)MOST_LEVELS <= (int)MOST_HOST_LEVELS, "a case has too many levels");

storm_layout layout_of(const storm_case *storm, column_box box) {
    const size_t row = (size_t)ROUND_UP(box.nx + 2 * HALO, LINE_FLOATS);
    const size_t marks = (size_t)storm->z.cells + 1 + HALO; /* see clear_air.h */
    const size_t slab =
        (CEIL_DIV(row * (size_t)(storm->z.cells + 2) + marks, LINE_FLOATS) | 1) * LINE_FLOATS;
    const size_t halo = case_is_two_dimensional(storm) ? 0 : HALO * slab,
                 margin = MARGIN_ROWS * row;
    return (storm_layout){.box = box,
                          .levels = storm->z.cells,
                          .stride_y = case_is_two_dimensional(storm) ? 0 : (ptrdiff_t)slab,
                          .stride_z = (ptrdiff_t)row,
                          .floats_before = halo + margin,
                          .floats = 2 * (halo + margin) + (size_t)box.ny * slab + MARGIN_FLOATS,
                          .plane_floats = (size_t)(box.ny + 1) * row + MARGIN_FLOATS};
}

static pileus_status allocate(grid_array *made, executor *place, gpu_memory kind) {
    const size_t stagger = (size_t)(place->allocations % STAGGERS) * STAGGER_FLOATS;
    TRY(executor_allocate(place, &made->buffer, (stagger + made->size) * sizeof(float), kind));
    made->at = (float *)made->buffer.memory + stagger + made->before;
    return PILEUS_OK;
}

pileus_status grid_array_create(grid_array *made, executor *place, const storm_layout *layout,
                                bool by_column) {
    *made = by_column ? (grid_array){.size = layout->plane_floats}
                      : (grid_array){.before = layout->floats_before, .size = layout->floats};
    return allocate(made, place, GPU_MEMORY_DEVICE);
}

pileus_status grid_array_create_planes(grid_array *made, executor *place,
                                       const storm_layout *layout, int count) {
    *made = (grid_array){.size = (size_t)count * layout->plane_floats};
    return allocate(made, place, GPU_MEMORY_DEVICE);
}

pileus_status grid_array_create_pinned(grid_array *made, executor *place,
                                       const storm_layout *layout) {
    *made = (grid_array){.size = layout->plane_floats};
    return allocate(made, place, GPU_MEMORY_PINNED);
}

void grid_array_free(grid_array *array, executor *place) {
    if (array->buffer.memory)
        executor_release(place, &array->buffer);
    *array = (grid_array){0};
}

void grid_array_upload(const grid_array *to, const grid_array *on_host, executor *place) {
    executor_upload(place, to->at - to->before, on_host->at - to->before, to->size * sizeof(float));
}

void grid_array_download(const grid_array *on_host, const grid_array *from, executor *place) {
    executor_download(place, on_host->at - from->before, from->at - from->before,
                      from->size * sizeof(float));
}

static bool has_vapour(const storm_case *storm) {
    bool any = storm->microphysics || storm->dynamics.surface.vapour_flux != 0.0f;
    for (int k = 0; k < storm->z.cells; k++)
        any = any || storm->level[k].qv > 0.0;
    return any;
}

bool case_has_field(const storm_case *storm, int field) {
    if (field == FIELD_QV)
        return has_vapour(storm);
    if ((field >= FIELD_QC && field <= FIELD_QS) || (field >= FIELD_HEATING && field <= FIELD_SNOW))
        return storm->microphysics;
    if (field == FIELD_ENERGY)
        return storm->dynamics.mixing.scheme == MIXING_ENERGY;
    if (field >= FIELD_TRACER && field < CARRIED_FIELDS)
        return field - FIELD_TRACER < storm->tracer_count;
    return true;
}
