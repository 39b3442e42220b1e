/* Factoring a panel, and what follows for the front's own lists and for the block. */
#ifndef FACTOR_PANEL_H
#define FACTOR_PANEL_H

#include "linalg/factor/assembly.h"

/* An empty panel on the rows that are left, in the front's room number `turn` % 2. */
void panel_begin(lu_panel *panel, const open_front *open, int turn);

/* Takes what pivots it can from the next `offered` untried columns. The front is only read, so a
 * column that fails is still whole, and is updated like any other. */
void panel_factor(lu_panel *panel, const open_front *open, int offered);

/* Moves the chosen columns' ids, and the columns that failed, to where open_front says. */
void panel_retire_columns(const lu_panel *panel, open_front *open, int offered);
void panel_retire_rows(const lu_panel *panel, open_front *open);

/* Fills all of a block's values but U's rectangle. */
void panel_store(const lu_panel *panel, const lu_block *block);

#endif
