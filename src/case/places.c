#include "src/case/places.h"

#include "base/common.h"

int cell_holding(const case_axis *axis, double place) {
    int cell = 0;
    for (int left = axis->cells; left > 1; left -= left / 2)
        cell += axis->face[cell + left / 2] <= place ? left / 2 : 0;
    return cell;
}

static double share_between(double place, double from, double to) {
    return LESSER(GREATER((place - from) / (to - from), 0.0), 1.0);
}

/* The two cells whose centres are nearest to a place, and their weights. */
typedef struct cell_pair {
    int cell[2];
    double weight[2];
} cell_pair;

/* Between the last centre and a side that is not periodic, both are the last cell. */
static cell_pair cells_around(const case_axis *axis, double place) {
    const int own = cell_holding(axis, place), last = axis->cells - 1;
    const double middle = cell_middle(axis, own);
    const int way = place < middle ? -1 : 1;
    const int other = axis->low == SIDE_PERIODIC ? (own + way + axis->cells) % axis->cells
                                                 : LESSER(GREATER(own + way, 0), last);
    const double gap = 0.5 * (cell_width(axis, own) + cell_width(axis, other)),
                 share = LESSER(way * (place - middle), 0.5 * cell_width(axis, own)) / gap;
    return (cell_pair){{own, other}, {1.0 - share, share}};
}

case_column column_through(const storm_case *storm, double x, double y) {
    case_column mean = {.storm = storm};
    if (!case_has_terrain(storm))
        return mean;
    const cell_pair i = cells_around(&storm->x, x), j = cells_around(&storm->y, y);
    for (int b = 0; b < 2; b++)
        for (int a = 0; a < 2; a++) {
            const case_column column = column_at(storm, i.cell[a], j.cell[b]);
            mean.broad += i.weight[a] * j.weight[b] * column.broad;
            mean.ripple += i.weight[a] * j.weight[b] * column.ripple;
        }
    return mean;
}

double true_height(case_column column, double flat) {
    const case_axis *axis = &column.storm->z;
    if (!case_has_terrain(column.storm))
        return flat;
    const int k = cell_holding(axis, flat);
    const double low = face_height(column, k), high = face_height(column, k + 1);
    return low + (high - low) * share_between(flat, axis->face[k], axis->face[k + 1]);
}

double flat_height(case_column column, double z) {
    const case_axis *axis = &column.storm->z;
    if (!case_has_terrain(column.storm))
        return z;
    int k = 0;
    for (int left = axis->cells; left > 1; left -= left / 2)
        k += face_height(column, k + left / 2) <= z ? left / 2 : 0;
    return axis->face[k] + cell_width(axis, k) *
                               share_between(z, face_height(column, k), face_height(column, k + 1));
}
