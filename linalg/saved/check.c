#include "linalg/saved/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* One side's ids. All three arrays are by id, and count from 1, with 0 for none. */
typedef struct id_marks {
    int n, side;
    int *step;    /* at which it is eliminated */
    int *block;   /* the latest that has it */
    int *subtree; /* that has it to itself */
} id_marks;

static bool invert(const int *permutation, int n, int *place) {
    memset(place, 0, (size_t)n * sizeof *place);
    for (int i = 0; i < n; i++) {
        if (permutation[i] < 0 || permutation[i] >= n || place[permutation[i]] != 0)
            return false;
        place[permutation[i]] = i + 1;
    }
    return true;
}

static bool are_scales(const double *scales, int n) {
    for (int i = 0; i < n; i++)
        if (!isfinite(scales[i]) || scales[i] <= 0.0)
            return false;
    return true;
}

static int id_at(const lu_block *block, int side, int place) {
    return place < block->listed ? block_ids(block, side)[place]
                                 : block->border[place - block->listed];
}

/* Its ids must be distinct and not yet eliminated, and its border must rise. */
static bool mark_block(const id_marks *marks, const lu_block *block, int number, int steps_done) {
    for (int place = 0; place < block->listed + block->border_count; place++) {
        const int id = id_at(block, marks->side, place);
        if (id < 0 || id >= marks->n || marks->step[id] <= steps_done ||
            marks->block[id] == number + 1 ||
            (place > block->listed && id < id_at(block, marks->side, place - 1)))
            return false;
        marks->block[id] = number + 1;
    }
    return true;
}

/* It fails for an id that another has claimed, so a second pass finds those claimed later. */
static bool claim_ids(const id_marks *marks, const lu_segment *segment, int number) {
    for (const lu_block *block = segment->blocks; block < segment->blocks + segment->count; block++)
        for (int place = 0; place < block->listed + block->border_count; place++) {
            const int id = id_at(block, marks->side, place);
            if (marks->subtree[id] == 0 && id < segment->subtrees_end)
                marks->subtree[id] = number + 1;
            if (marks->subtree[id] != number + 1 &&
                (marks->subtree[id] != 0 || place < block->listed))
                return false;
        }
    return true;
}

static pileus_status check_side(const saved_factors *saved, const saved_outline *outline,
                                const id_marks *marks, pileus_error *error) {
    const lu_factors *factors = saved->factors;
    for (int s = 0; s < factors->count; s++) {
        const lu_segment *segment = &factors->segments[s];
        for (int b = 0, done = outline->runs[s].first_pivot; b < segment->count; b++) {
            const int number = outline->runs[s].first_block + b;
            if (!mark_block(marks, &segment->blocks[b], number, done))
                return DAMAGED(saved, error, "block %d has an id that cannot be there", number);
            done += segment->blocks[b].pivots;
        }
    }
    for (int pass = 0; pass < 2; pass++)
        for (int s = 0; s < factors->count && factors->segments[s].subtrees_end > 0; s++)
            if (!claim_ids(marks, &factors->segments[s], s))
                return DAMAGED(saved, error, "subtree %d is not independent of the others", s);
    return PILEUS_OK;
}

pileus_status check_indices(const saved_factors *saved, const saved_outline *outline,
                            int *const *pivot_ids, pileus_error *error) {
    const lu_numbering *numbering = saved->numbering;
    const int n = numbering->n;
    int *memory = NULL;
    TRY(ALLOCATE_UNSET(memory, 3 * (size_t)n, error));
    pileus_status status = PILEUS_OK;
    for (int side = 0; side < SIDES && status == PILEUS_OK; side++) {
        const char *name = side == SIDE_L ? "rows" : "columns";
        const id_marks marks = {n, side, memory, memory + n, memory + 2 * (size_t)n};
        memset(marks.block, 0, 2 * (size_t)n * sizeof *memory);
        if (!invert(side == SIDE_L ? numbering->row : numbering->column, n, marks.step))
            status = DAMAGED(saved, error, "its %s are no permutation", name);
        else if (!are_scales(side == SIDE_L ? numbering->row_scale : numbering->column_scale, n))
            status = DAMAGED(saved, error, "a scale of its %s is not a positive number", name);
        else if (!invert(pivot_ids[side], n, marks.step))
            status = DAMAGED(saved, error, "its pivots are not each of the %s once", name);
        else
            status = check_side(saved, outline, &marks, error);
    }
    free(memory);
    return status;
}
