/* How a scheme reads and writes a lane of cells, wherever they lie. A row is one of the call's
 * arrays, or from FIRST_KEPT on one of the KEPT_ROWS that the scheme has in its workspace. */
#ifndef COMMON_CELL_VIEW_H
#define COMMON_CELL_VIEW_H

#include "physics/microphysics/common/column.h"

enum { FIRST_KEPT = MP_ROWS + CARRIED_ROWS };

/* The scheme says where they are. */
LANE_FN lane *kept_lane(const mp_tile *tile, int group, int k, int row);

#if LANE_WIDTH == 1

typedef struct cell_view {
    const mp_tile *tile;
    int k;
} cell_view;

LANE_FN lane view_load(cell_view view, int row) {
    return row < FIRST_KEPT ? column_load(&view.tile->first, row, view.k)
                            : *kept_lane(view.tile, 0, view.k, row);
}

LANE_FN void view_store(cell_view view, int row, lane value) {
    if (row < FIRST_KEPT)
        column_store(&view.tile->first, row, view.k, value);
    else
        *kept_lane(view.tile, 0, view.k, row) = value;
}

#else

/* Two batches fill most lanes. A row has a spare lane, which packing may write. */
enum { PACKED_CELLS = 2 * BATCH_FLOATS, PACKED_PITCH = PACKED_CELLS + LANE_WIDTH };

typedef struct cell_view {
    float *first_row;
} cell_view;

LANE_FN lane view_load(cell_view view, int row) {
    return *(const lane *)(view.first_row + row * PACKED_PITCH);
}

LANE_FN void view_store(cell_view view, int row, lane value) {
    *(lane *)(view.first_row + row * PACKED_PITCH) = value;
}

#endif

LANE_FN lane view_temperature(cell_view view) {
    return view_load(view, MP_THETA) * view_load(view, MP_EXNER);
}

/* An unchanged cell keeps its bits, as if it had been skipped: theta Pi/Pi need not be theta... */
LANE_FN lane final_theta(lane t, lane theta, lane exner) {
    return lane_select(lane_eq(t, theta * exner), theta, t / exner);
}

/* ...and adding zero can change the sign of a zero. */
LANE_FN lane final_vapour(lane qv, lane before) {
    return lane_select(lane_eq(qv, before), before, qv);
}

LANE_FN void view_store_air(cell_view view, lane t, lane qv) {
    view_store(view, MP_THETA,
               final_theta(t, view_load(view, MP_THETA), view_load(view, MP_EXNER)));
    view_store(view, MP_QV, final_vapour(qv, view_load(view, MP_QV)));
}

LANE_FN void view_store_amount(cell_view view, int row, lane amount) {
    view_store(view, row, lane_keeping_nan(amount, view_load(view, row)));
}

#endif
