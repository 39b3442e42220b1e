#include "src/storm/pressure/stencils.h"

#include "src/storm/tables.h"

/* The domain's cell that any cell stands for, where the axis is repeated or mirrored without end.
 */
static int image_of(const case_axis *axis, int cell) {
    const int period = axis->low == SIDE_PERIODIC ? axis->cells : 2 * axis->cells;
    const int within = (cell % period + period) % period;
    return within < axis->cells ? within : period - 1 - within;
}

static double width_of(const case_axis *axis, int cell) {
    return cell_width(axis, image_of(axis, cell));
}

typedef struct table_maker {
    axis_part part;
    float *tables; /* at the box's first cell */
    ptrdiff_t table_stride, cell_stride;
} table_maker;

static float *entry(const table_maker *maker, int table, int cell) {
    return maker->tables + table * maker->table_stride + cell * maker->cell_stride;
}

/* Only the gravest mode passes an open side: see relieve(). */
static void add_operator(const table_maker *maker, int i) {
    const case_axis *axis = maker->part.axis;
    const int cell = maker->part.first + i, image = image_of(axis, cell);
    const double width = width_of(axis, cell);
    const int open_sides = (image == 0 && axis->low == SIDE_OPEN) +
                           (image == axis->cells - 1 && axis->high == SIDE_OPEN);
    *entry(maker, CELL_PER_WIDTH, i) = (float)(1.0 / width);
    *entry(maker, CELL_RELIEF, i) = (float)(open_sides / (width * relief_distance(axis)));
    if (image_of(axis, cell - 1) != image)
        *entry(maker, CELL_JOINT, i) = (float)(2.0 / (width + width_of(axis, cell - 1)));
}

/* Cell i is part of the box's coarse cell c, which is the axis's cell `coarse`. `side` is -1 or 1
 * for its first or second part, and 0 if it is the whole. The interpolation is linear. */
static void add_interpolation(const table_maker *maker, int i, int c, int coarse, int side) {
    const case_axis *coarser = maker->part.coarser;
    const double width = width_of(maker->part.axis, maker->part.first + i),
                 whole = width_of(coarser, coarse);
    const double offset = side * (whole - width) / (whole + width_of(coarser, coarse + side)),
                 above = side < 0 ? 1.0 + offset : offset;
    *entry(maker, CELL_FIRST_COARSE, i) = (float)(c + (side > 0));
    *entry(maker, CELL_BELOW, i) = (float)(c - (side < 0));
    *entry(maker, CELL_OFFSET, i) = (float)offset;
    *entry(maker, CELL_WIDTH_BELOW, i) = (float)(width * (1.0 - above));
    *entry(maker, CELL_WIDTH_ABOVE, i) = (float)(width * above);
    if (side <= 0)
        *entry(maker, COARSE_FIRST_CELL, c) = (float)(i - 1);
}

static void add_gathering(const table_maker *maker, int c) {
    for (int n = 0; n < MULTIGRID_TABLES - COARSE_WIDTHS; n++) {
        const int i = (int)*entry(maker, COARSE_FIRST_CELL, c) + n,
                  below = (int)*entry(maker, CELL_BELOW, i);
        if (below == c || below == c - 1)
            *entry(maker, COARSE_WIDTHS + n, c) =
                *entry(maker, below == c ? CELL_WIDTH_BELOW : CELL_WIDTH_ABOVE, i);
    }
}

/* Of a coarse cell, given its first or its last. */
static int parts_of(const axis_part *part, int coarse, int cell) {
    return width_of(part->coarser, coarse) > width_of(part->axis, cell) ? 2 : 1;
}

/* It walks by whole coarse cells, and so may pass the slack by one cell. */
static void fill_tables(const table_maker *maker) {
    const axis_part *part = &maker->part;
    int coarse = 0, cell = 0;
    for (; cell < part->first; coarse++)
        cell += parts_of(part, coarse, cell);
    const int first_coarse = coarse;
    for (; cell > part->first - MULTIGRID_SLACK; coarse--)
        cell -= parts_of(part, coarse - 1, cell - 1);
    for (; cell < part->first + part->cells + MULTIGRID_SLACK; coarse++) {
        const int parts = parts_of(part, coarse, cell);
        for (int side = 1 - parts; side < parts; side += 2, cell++) {
            add_operator(maker, cell - part->first);
            add_interpolation(maker, cell - part->first, coarse - first_coarse, coarse, side);
        }
    }
    for (int c = 0; c < (int)*entry(maker, CELL_FIRST_COARSE, part->cells); c++)
        add_gathering(maker, c);
}

pileus_status stencils_create(gpu_buffer *buffer, multigrid_axis *made, executor *place,
                              axis_part part) {
    const int margin = MULTIGRID_SLACK + 1, length = part.cells + 2 * margin;
    const ptrdiff_t table_stride = part.is_y ? 1 : length,
                    cell_stride = part.is_y ? MULTIGRID_TABLES : 1, before = margin * cell_stride;
    const size_t floats = (size_t)length * MULTIGRID_TABLES;
    AUTO_FREE float *tables = NULL;
    executor_note(place, ALLOCATE(tables, floats, &place->cause));
    TRY(executor_allocate(place, buffer, floats * sizeof *tables, GPU_MEMORY_DEVICE));
    fill_tables(&(table_maker){part, tables + before, table_stride, cell_stride});
    executor_upload(place, buffer->memory, tables, floats * sizeof *tables);
    *made = (multigrid_axis){(const float *)buffer->memory + before, table_stride, 0, part.cells};
    return place->status;
}
