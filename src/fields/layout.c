#include "src/fields/layout.h"

#include "base/common.h"

/* A test for clear air looks this many rows beyond the levels, and a lane this far beyond a row. */
enum { MARGIN_ROWS = 4, MARGIN_FLOATS = 2 * LINE_FLOATS };

/* Arrays start at this many different places in a page, and rows of y are an odd number of cache
 * lines apart. Otherwise a stencil's streams would evict each other. */
enum { STAGGERS = 61, STAGGER_FLOATS = 10 * LINE_FLOATS };

_Static_assert((int)MOST_LEVELS <= (int)MOST_HOST_LEVELS, "a case has too many levels");

field_layout layout_with_halos(domain_size domain, column_box box) {
    const size_t row = (size_t)ROUND_UP(box.nx + 2 * HALO, LINE_FLOATS);
    const size_t marks = (size_t)domain.nz + 1 + HALO; /* see clear_air.h */
    const size_t slab =
        (CEIL_DIV(row * (size_t)(domain.nz + 2) + marks, LINE_FLOATS) | 1) * LINE_FLOATS;
    const bool has_y = domain.ny > 1;
    const size_t before = (has_y ? HALO * slab : 0) + MARGIN_ROWS * row;
    return (field_layout){
        .box = box,
        .levels = domain.nz,
        .cells = {has_y ? (ptrdiff_t)slab : 0, (ptrdiff_t)row, before,
                  2 * before + (size_t)box.ny * slab + MARGIN_FLOATS},
        .columns = {(ptrdiff_t)row, 0, 0, (size_t)(box.ny + 1) * row + MARGIN_FLOATS}};
}

pileus_status array_create(grid_array *array, executor *place, array_shape shape, gpu_memory kind) {
    const size_t stagger = (size_t)(place->allocations % STAGGERS) * STAGGER_FLOATS;
    *array = (grid_array){.shape = shape};
    TRY(executor_allocate(place, &array->buffer, (stagger + shape.size) * sizeof(float), kind));
    array->at = (float *)array->buffer.memory + stagger + shape.before;
    return PILEUS_OK;
}

void array_free(grid_array *array, executor *place) {
    if (array->buffer.memory)
        executor_release(place, &array->buffer);
    *array = (grid_array){0};
}

void array_upload(const grid_array *to, const grid_array *on_host, executor *place) {
    const array_shape shape = to->shape;
    executor_upload(place, to->at - shape.before, on_host->at - shape.before,
                    shape.size * sizeof(float));
}

void array_download(const grid_array *on_host, const grid_array *from, executor *place) {
    const array_shape shape = from->shape;
    executor_download(place, on_host->at - shape.before, from->at - shape.before,
                      shape.size * sizeof(float));
}
