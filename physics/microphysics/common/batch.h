/* A cell's processes form one long chain of dependent operations, and a processor looks only a few
 * dozen operations ahead. So each short link is taken through a whole batch of cells, which lets
 * their chains overlap. The cells that need a process are listed first, without a branch that
 * patchy cloud would make unpredictable. On a GPU the batch is one cell, and the loops vanish.
 *
 * The scheme defines mp_cell, and BATCH_FLOATS, which keeps a batch in the first cache. */
#ifndef COMMON_BATCH_H
#define COMMON_BATCH_H

#include "base/lane.h"

enum { BATCH_CELLS = LANE_WIDTH == 1 ? 1 : BATCH_FLOATS / LANE_WIDTH };

typedef struct cell_list {
    int count;
    mp_cell *cell[BATCH_CELLS];
} cell_list;

/* Starts a list of some of the cells of `all`. A GPU's compiler must see that it can only hold the
 * one cell, even where `all` is empty, or that cell goes to local memory. */
LANE_FN void start_list(cell_list *list, const cell_list *all) {
    list->count = 0;
    if (BATCH_CELLS == 1)
        list->cell[0] = all->cell[0];
}

LANE_FN void list_if(cell_list *list, mp_cell *c, bool wanted) {
    list->cell[BATCH_CELLS > 1 ? list->count : 0] = c; /* a constant keeps one cell in registers */
    list->count += wanted;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): names are being declared. */
#if LANE_WIDTH == 1
#define FOR_EACH_CELL(c, list)                                                                     \
    for (mp_cell *c = (list).cell[0], *left = (list).count ? c : NULL; left; left = NULL)
#else
#define FOR_EACH_CELL(c, list)                                                                     \
    for (mp_cell *const *next = (list).cell, *const *end = next + (list).count, *c;                \
         next < end && (c = *next, true); next++)
#endif

/* Declares `found`, with those cells c of `list` in which some lane is `where`. */
#define LIST_WHERE(found, list, where)                                                             \
    cell_list found;                                                                               \
    start_list(&found, &(list));                                                                   \
    FOR_EACH_CELL (c, list)                                                                        \
    list_if(&found, c, lane_any(where))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
