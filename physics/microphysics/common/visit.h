/* transform_water() takes the active cells of a tile through a scheme's processes. The scheme
 * defines load_cell(), advance_cells() and store_cell(). It also says by reads_kept_rows() and
 * WRITES_KEPT_ROWS what they do with the rows that it keeps in the workspace. */
#ifndef COMMON_VISIT_H
#define COMMON_VISIT_H

#include "base/lane.h"

#if LANE_WIDTH == 1
#include "physics/microphysics/common/visit_each.h"
#else
#include "physics/microphysics/common/visit_packed.h"
#endif

#endif
