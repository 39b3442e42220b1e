/* Where the ground's cells lie under the moving grid, along one axis. */
#include <math.h>

#include "base/common.h"
#include "src/storm/ground/ground.h"

/* A tolerance, in cells. With round speeds and spacings a face falls exactly on a face or a middle,
 * and rounding must not decide on which side. */
static const double SLACK = 1e-6;

/* Keeps the count within an int. A window this large is refused anyway, for lack of memory. */
static const double MOST_SLOTS = 1e9;

static double length_of(const case_axis *grid) {
    return grid->face[grid->cells];
}

/* At the start, the ground's cells line up with the even ones in the middle of the grid. */
ground_axis ground_axis_of(const storm_case *storm, const storm_frame *frame, int along,
                           bool moves) {
    const case_axis *grid = axis_of(storm, along);
    ground_axis axis = {.grid = grid, .frame = frame, .along = along, .slots = grid->cells};
    if (!moves || grid->cells == 1)
        return axis;
    const int cells = (int)fmin(ceil(length_of(grid) / grid->step - SLACK), MOST_SLOTS);
    const double middle = grid->face[grid->cells / 2];
    axis.moves = true;
    axis.slides = grid->low != SIDE_PERIODIC;
    axis.origin = axis.slides ? middle - round(middle / grid->step) * grid->step : 0.0;
    axis.spacing = axis.slides ? grid->step : length_of(grid) / cells;
    axis.slots = axis.slides ? cells + 2 : cells;
    return axis;
}

double ground_face(const ground_axis *axis, int64_t cell) {
    return !axis->moves ? axis->grid->face[cell] : axis->origin + (double)cell * axis->spacing;
}

double ground_width(const ground_axis *axis, int64_t cell) {
    return !axis->moves ? axis->grid->face[cell + 1] - axis->grid->face[cell] : axis->spacing;
}

/* Where a face of the grid is, counted in the ground's cells. */
static double place_of(const ground_axis *axis, int64_t face, double seconds) {
    return (axis->grid->face[face] + frame_place(axis->frame, axis->along, seconds) -
            axis->origin) /
           axis->spacing;
}

int64_t ground_first(const ground_axis *axis, double seconds) {
    return axis->slides ? (int64_t)floor(place_of(axis, 0, seconds) - 0.5) : 0;
}

/* The last face at or before a place on the grid; -1 if there is none. */
static int face_before(const case_axis *grid, double place) {
    int low = -1, high = grid->cells + 1;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        *(grid->face[middle] <= place ? &low : &high) = middle;
    }
    return low;
}

static int cell_or_none(const ground_axis *axis, int cell) {
    if (!axis->slides)
        return ring_index(cell, axis->grid->cells);
    return cell >= 0 && cell < axis->grid->cells ? cell : NO_CELL;
}

static ground_link link_of(const ground_axis *axis, int64_t cell, double seconds) {
    const case_axis *grid = axis->grid;
    if (!axis->moves)
        return (ground_link){{(int)cell, NO_CELL}, {1.0f, 0.0f}, (int)cell, 0};
    double place = ground_face(axis, cell) - frame_place(axis->frame, axis->along, seconds);
    if (!axis->slides)
        place -= floor(place / length_of(grid)) * length_of(grid);
    const int low = face_before(grid, place);
    const double share =
        low == grid->cells ? 1.0 : fmin((grid->face[low + 1] - place) / axis->spacing, 1.0);
    ground_link link = {.cell = {cell_or_none(axis, low), cell_or_none(axis, low + 1)},
                        .share = {(float)share, (float)(1.0 - share)}};
    link.middle = link.cell[share <= 0.5 + SLACK];
    return link;
}

void ground_link_slots(const ground_axis *axis, int64_t first, double seconds, ground_link *links) {
    for (int64_t cell = first; cell < first + axis->slots; cell++)
        links[ring_index(cell, axis->slots)] = link_of(axis, cell, seconds);
}

cell_span ground_under(const ground_axis *axis, cell_span grid_cells, double seconds) {
    if (!axis->moves)
        return grid_cells;
    const double low = ceil(place_of(axis, grid_cells.first, seconds) - 0.5 - SLACK),
                 high = ceil(place_of(axis, grid_cells.first + grid_cells.count, seconds) - 0.5 -
                             SLACK);
    return (cell_span){(int64_t)low, GREATER((int)(high - low), 1)};
}
