/* How a rank's fields lie in memory, and an array that is laid out so. */
#ifndef FIELDS_LAYOUT_H
#define FIELDS_LAYOUT_H

#include "src/executor/executor.h"
#include "src/fields/table.h"

/* Of an array, in floats. Its stride along x is 1. */
typedef struct array_shape {
    ptrdiff_t stride_y, stride_z;
    size_t before, size; /* before the box's first point, and in all */
} array_shape;

typedef struct field_layout {
    column_box box;
    int levels;
    array_shape cells, columns; /* of a field with levels, and of one without */
} field_layout;

/* In an executor's memory. */
typedef struct grid_array {
    gpu_buffer buffer;
    array_shape shape;
    float *at; /* the box's first point */
} grid_array;

/* A storm's: x, then z, then y, so that a stencil's rows are near each other. There are HALO
 * columns all around, and a level of zeros below and above. */
field_layout layout_with_halos(domain_size domain, column_box box);

static inline array_shape shape_of(const field_layout *layout, const field_info *field) {
    return field->place == AT_COLUMNS ? layout->columns : layout->cells;
}

/* Zeroed. A failure is also left with the executor. Freeing accepts an array that is all zeros. */
pileus_status array_create(grid_array *array, executor *place, array_shape shape, gpu_memory kind);
void array_free(grid_array *array, executor *place);

/* Whole, between an executor and the host. */
void array_upload(const grid_array *to, const grid_array *on_host, executor *place);
void array_download(const grid_array *on_host, const grid_array *from, executor *place);

/* The row of x that is j rows into the box, at level k. */
static inline float *array_row(const grid_array *array, int j, int k) {
    return array->at + j * array->shape.stride_y + k * array->shape.stride_z;
}

#endif
