/* A cell's processes form one long chain of dependent operations, and a processor looks only a few
 * dozen operations ahead. So each short link is taken through a whole batch of cells, which lets
 * their chains overlap. The cells that need a process are listed first, without a branch that
 * patchy cloud would make unpredictable. On a GPU the batch is one cell, and the loops vanish. */
#ifndef WSM5_BATCH_H
#define WSM5_BATCH_H

#include "physics/microphysics/wsm5/cell.h"

enum { BATCH_CELLS = LANE_WIDTH == 1 ? 1 : 128 / LANE_WIDTH };

typedef struct cell_list {
    int count;
    wsm5_cell *cell[BATCH_CELLS];
} cell_list;

LANE_FN void list_if(cell_list *list, wsm5_cell *c, bool wanted) {
    list->cell[BATCH_CELLS > 1 ? list->count : 0] = c; /* a constant keeps one cell in registers */
    list->count += wanted;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `c` is being declared. */
#if LANE_WIDTH == 1
#define FOR_EACH_CELL(c, list)                                                                     \
    for (wsm5_cell *c = (list).cell[0], *left = (list).count ? c : NULL; left; left = NULL)
#else
#define FOR_EACH_CELL(c, list)                                                                     \
    for (wsm5_cell *const *next = (list).cell, *const *end = next + (list).count, *c;              \
         next < end && (c = *next, true); next++)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
