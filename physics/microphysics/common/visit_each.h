/* How a GPU thread, which has one column, goes through its cells: one by one, in registers. */
#ifndef COMMON_VISIT_EACH_H
#define COMMON_VISIT_EACH_H

#include "physics/microphysics/common/batch.h"
#include "physics/microphysics/common/cell_view.h"
#include "physics/microphysics/common/rates.h"
#include "physics/microphysics/common/survey.h"

LANE_FN void transform_water(const mp_tile *tile, const occupied_layers *occupied) {
    const microphysics_call *call = tile->first.call;
    for (int k = occupied->active.low; k <= occupied->active.high; k++) {
        const rate_place place = place_in_layer(&tile->first, k);
        if (!has_any_mark(mark_cells(call->array, saturation_bound(call), place.element)))
            continue;
        const cell_view view = {tile, k};
        /* Other threads may vote a process in after an earlier one was skipped, so nothing is
         * unset. */
        mp_cell cell = {0};
        const cell_list only = {1, {&cell}};
        cell.place = place;
        load_cell(call, view, &cell);
        advance_cells(call, &only);
        store_cell(view, &cell);
    }
}

#endif
