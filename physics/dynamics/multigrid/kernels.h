/* The passes of multigrid. A tile marches along y, and each sweep runs one row behind the sweep
 * before it. So a pass reads its right side once, and no iterate ever goes to memory.
 *
 * Beyond the domain's sides, the arrays and tables repeat or mirror it. Every formula gives the
 * same bits when it is mirrored, so the sides need no code. */
#ifndef MULTIGRID_KERNELS_H
#define MULTIGRID_KERNELS_H

#include "base/lane_gather.h"
#include "physics/dynamics/multigrid/call.h"

enum { KEPT_ROWS = 2 * SWEEPS, LOADED_AHEAD = 2, PREFETCHED_AHEAD = 6 };

/* A sweep is x += weight residual / diagonal. The weights are 1 / the roots of Chebyshev's
 * polynomial on 0.2 to 2. The greatest comes first, so that the others damp its rounding. */
LANE_FN float sweep_weight(int sweep) {
    return sweep == 0 ? 3.7243f : sweep == 1 ? 1.3235f : sweep == 2 ? 0.69232f : 0.51774f;
}

typedef struct multigrid_tile {
    int mode, low_x, high_x, low_y, high_y;
    int first_column, columns, first_row, rows; /* those that it reads */
    bool has_coarse;

    /* Of the latest rows, by their number in the tile modulo KEPT_ROWS. */
    float per_width[KEPT_ROWS], joint_above[KEPT_ROWS], relief[KEPT_ROWS];
} multigrid_tile;

/* What a tile's lanes pass to their neighbours: each iterate's last two rows. */
typedef struct shared_rows {
    float of[2 * SWEEPS - 1][2][STRIP_COLUMNS + 2 * LANE_WIDTH];
} shared_rows;

/* What a lane of columns carries from row to row. A GPU has it in registers. */
typedef struct lane_march {
    lane per_width, west, east, shift;
    lane loaded[LOADED_AHEAD], right_side[KEPT_ROWS], per_diagonal[KEPT_ROWS];
    lane flux[2 * SWEEPS - 1]; /* of each iterate, into its row from the south */
    lane below, above;         /* the two coarse rows that the row lies between */
    lane offset;
    lane_bits coarse_column;
    lane_pair next_coarse;
} lane_march;

LANE_FN const float *of_column(const multigrid_call *call, int table, int i) {
    return call->x.tables + table * call->x.table_stride + i;
}

LANE_FN float of_row(const multigrid_call *call, int table, int j) {
    return (call->y.tables + (ptrdiff_t)j * MULTIGRID_TABLES)[table];
}

LANE_FN float *row_of(const mode_planes *planes, const multigrid_tile *tile, int j) {
    return planes->at + tile->mode * planes->stride_mode + j * planes->stride_y;
}

LANE_FN float *shared_row(shared_rows *rows, int iterate, int turn) {
    return rows->of[iterate][turn & 1] + LANE_WIDTH;
}

LANE_FN int cut_at(const multigrid_axis *axis, int part, int parts) {
    return axis->low + (axis->high - axis->low) * part / parts;
}

/* A coarse cell gathers from one cell before its first to two after it. */
LANE_FN multigrid_tile tile_of(const multigrid_call *call, multigrid_pass pass, int number) {
    const int strip = number % call->strips, band = number / call->strips % call->bands;
    const int before = pass == PASS_UP ? TILE_MARGIN : SWEEPS + 1,
              after = pass == PASS_UP ? TILE_MARGIN : SWEEPS + 2;
    multigrid_tile tile = {0, 0, 0, 0, 0, 0, 0, 0, 0, false, {0}, {0}, {0}};
    tile.mode = number / call->strips / call->bands;
    tile.low_x = cut_at(&call->x, strip, call->strips);
    tile.high_x = cut_at(&call->x, strip + 1, call->strips);
    tile.low_y = cut_at(&call->y, band, call->bands);
    tile.high_y = cut_at(&call->y, band + 1, call->bands);
    tile.first_column = tile.low_x - before;
    tile.columns = tile.high_x + after - tile.first_column;
    tile.first_row = tile.low_y - before;
    tile.rows = tile.high_y + after - tile.first_row;
    tile.has_coarse = tile.mode < call->coarse_modes;
    return tile;
}

LANE_FN int coarse_row_below(const multigrid_call *call, int j) {
    return (int)of_row(call, CELL_BELOW, j);
}

LANE_FN lane interpolate(lane below, lane above, lane offset) {
    return lane_fma(offset, above - below, lane_select(lane_lt(offset, 0.0f), above, below));
}

/* The row after `above` is loaded early, since a GPU's thread has nothing else to wait with. */
LANE_FN void next_coarse_row(lane_march *m, const float *row) {
    m->below = m->above;
    m->above = interpolate(m->next_coarse.low, m->next_coarse.high, m->offset);
    m->next_coarse = lane_gather_pair(row, m->coarse_column);
}

/* `m` and the shared rows start as zeros. `column` counts from the tile's first. */
LANE_FN void begin_march(const multigrid_call *call, multigrid_pass pass,
                         const multigrid_tile *tile, lane_march *m, int column) {
    const int i = tile->first_column + column;
    m->per_width = lane_load(of_column(call, CELL_PER_WIDTH, i));
    m->west = m->per_width * lane_load(of_column(call, CELL_JOINT, i));
    m->east = m->per_width * lane_load(of_column(call, CELL_JOINT, i + 1));
    m->shift = tile->mode == 0 ? lane_load(of_column(call, CELL_RELIEF, i))
                               : LANE(call->eigenvalue[tile->mode]);
    UNROLLED_FOR (int row = 0; row < LOADED_AHEAD; row++) {
        m->loaded[row] = lane_load(row_of(&call->right_side, tile, tile->first_row + row) + i);
    }
    if (pass == PASS_DOWN || !tile->has_coarse)
        return;
    m->offset = lane_load(of_column(call, CELL_OFFSET, i));
    m->coarse_column = lane_to_int(lane_load(of_column(call, CELL_BELOW, i)));
    const int below = coarse_row_below(call, tile->low_y - SWEEPS);
    UNROLLED_FOR (int row = 0; row < 3; row++) {
        next_coarse_row(m, row_of(&call->coarse, tile, below + row));
    }
}

/* What is the same for all lanes in one turn of the march. */
typedef struct march_turn {
    int slot;           /* of the row that enters */
    float joints;       /* its part of the diagonal */
    const float *ahead; /* the right side's row that is loaded */
    int leaving;        /* the row that the last sweep reaches */
    bool is_kept;       /* that row is the tile's to store, or the coarse row that it ends */

    /* Of the row that meets the coarse grid. */
    int coarse_row;
    bool changes_coarse_row;
    float offset, width_below, width_above;
} march_turn;

/* `slot` is `row` modulo KEPT_ROWS, which a GPU must know as it compiles. */
LANE_FN march_turn begin_turn(const multigrid_call *call, multigrid_pass pass, multigrid_tile *tile,
                              int row, int slot) {
    const int j = tile->first_row + row;
    march_turn turn = {slot, 0.0f, NULL, 0, false, 0, false, 0.0f, 0.0f, 0.0f};
    tile->per_width[slot] = of_row(call, CELL_PER_WIDTH, j);
    tile->joint_above[slot] = of_row(call, CELL_JOINT, j + 1);
    tile->relief[slot] = tile->mode == 0 ? of_row(call, CELL_RELIEF, j) : 0.0f;
    turn.joints = (of_row(call, CELL_JOINT, j) + tile->joint_above[slot]) * tile->per_width[slot] +
                  tile->relief[slot];
    turn.ahead = row_of(&call->right_side, tile,
                        tile->first_row + LESSER(row + LOADED_AHEAD, tile->rows - 1));
    if (pass == PASS_UP) {
        const int met = j - (SWEEPS - 1);
        turn.leaving = j - TILE_MARGIN;
        turn.is_kept = turn.leaving >= tile->low_y;
        turn.coarse_row = coarse_row_below(call, met);
        turn.changes_coarse_row =
            met > tile->low_y - SWEEPS && turn.coarse_row > coarse_row_below(call, met - 1);
        turn.offset = of_row(call, CELL_OFFSET, met);
        return turn;
    }
    turn.leaving = j - SWEEPS;
    turn.coarse_row = coarse_row_below(call, turn.leaving);
    turn.changes_coarse_row = coarse_row_below(call, turn.leaving + 1) > turn.coarse_row;
    turn.is_kept = turn.changes_coarse_row &&
                   turn.coarse_row >= (int)of_row(call, CELL_FIRST_COARSE, tile->low_y) &&
                   turn.coarse_row < (int)of_row(call, CELL_FIRST_COARSE, tile->high_y);
    turn.width_below = of_row(call, CELL_WIDTH_BELOW, turn.leaving);
    turn.width_above = of_row(call, CELL_WIDTH_ABOVE, turn.leaving);
    return turn;
}

/* Takes in a row of the right side, for each m2, and gives the first iterate there. */
LANE_FN lane enter_row(const multigrid_call *call, const multigrid_tile *tile,
                       const march_turn *turn, lane_march *m, int column) {
    const int i = tile->first_column + column, slot = turn->slot;
    m->right_side[slot] = m->loaded[slot % LOADED_AHEAD] * m->per_width * tile->per_width[slot];
    m->loaded[slot % LOADED_AHEAD] = lane_load(turn->ahead + i);
    lane_prefetch(turn->ahead, i + PREFETCHED_AHEAD * call->right_side.stride_y);
    m->per_diagonal[slot] = 1.0f / (((m->west + m->east) + m->shift) + turn->joints);
    return sweep_weight(0) * m->per_diagonal[slot] * m->right_side[slot];
}

/* The residual of the iterate's row at `x`, which is `slot`. It is made of differences, since the
 * gravest modes are far greater than they are. */
LANE_FN lane residual(const multigrid_tile *tile, lane_march *m, int iterate, int slot,
                      const float *x, lane north) {
    const lane own = lane_load(x), flux = tile->joint_above[slot] * (north - own);
    const lane along_x = m->west * (lane_load(x - 1) - own) + m->east * (lane_load(x + 1) - own);
    const lane rest =
        lane_fma(-(m->shift + tile->relief[slot]), own, m->right_side[slot]) + along_x;
    const lane sum = lane_fma(flux - m->flux[iterate], tile->per_width[slot], rest);
    m->flux[iterate] = flux;
    return sum;
}

LANE_FN lane coarse_correction(const multigrid_call *call, const multigrid_tile *tile,
                               const march_turn *turn, lane_march *m) {
    if (turn->changes_coarse_row)
        next_coarse_row(m, row_of(&call->coarse, tile, turn->coarse_row + 2));
    return lane_fma(turn->offset, m->above - m->below, turn->offset < 0.0f ? m->above : m->below);
}

/* The transpose of the interpolation along y. */
LANE_FN void share_residual(const march_turn *turn, lane_march *m, lane residual, float *ended) {
    m->below = lane_fma(turn->width_below, residual, m->below);
    m->above = lane_fma(turn->width_above, residual, m->above);
    if (!turn->changes_coarse_row)
        return;
    lane_store(ended, m->below);
    m->below = m->above;
    m->above = LANE(0.0f);
}

/* Stores the lanes that lie from `low` up to `high`, where the first is at i. */
LANE_FN void store_within(float *row, int i, lane x, int low, int high) {
    if (i + LANE_WIDTH > low && i < high)
        lane_store_part(row + i, x, GREATER(low - i, 0), LESSER(high - i, LANE_WIDTH));
}

LANE_FN int last_sweep(multigrid_pass pass) {
    return pass == PASS_UP ? 2 * SWEEPS - 1 : SWEEPS;
}

/* One lane's part of a sweep in this turn. Of its neighbours' rows it reads only those of the turn
 * before, so the lanes of a turn may go in any order. */
LANE_FN void sweep_lane(const multigrid_call *call, multigrid_pass pass, const multigrid_tile *tile,
                        const march_turn *turn, shared_rows *rows, lane_march *m, int column,
                        int sweep) {
    if (sweep == 0) {
        lane_store(shared_row(rows, 0, turn->slot) + column,
                   enter_row(call, tile, turn, m, column));
        return;
    }
    const int slot = (turn->slot - sweep) & (KEPT_ROWS - 1);
    const float *before = shared_row(rows, sweep - 1, turn->slot + 1) + column;
    const lane north = lane_load(shared_row(rows, sweep - 1, turn->slot) + column);
    const lane own = lane_load(before), r = residual(tile, m, sweep - 1, slot, before, north);
    lane x = lane_fma(sweep_weight(sweep % SWEEPS) * m->per_diagonal[slot], r, own);
    if (pass == PASS_UP && sweep == SWEEPS - 1 && tile->has_coarse)
        x += coarse_correction(call, tile, turn, m);
    if (sweep < last_sweep(pass)) {
        lane_store(shared_row(rows, sweep, turn->slot) + column, x);
    } else if (pass == PASS_DOWN) {
        share_residual(turn, m, r, shared_row(rows, SWEEPS, turn->slot) + column);
    } else if (turn->is_kept) {
        float *row = row_of(&call->solution, tile, turn->leaving);
        const int i = tile->first_column + column;
        lane_prefetch(row, i + PREFETCHED_AHEAD * call->solution.stride_y);
        store_within(row, i, x, tile->low_x, tile->high_x);
    }
}

/* The transpose of the interpolation along x, once all lanes have had a turn that ends a coarse
 * row. `column` counts from the tile's first coarse cell. */
LANE_FN void gather_coarse_row(const multigrid_call *call, const multigrid_tile *tile,
                               const march_turn *turn, shared_rows *rows, int column) {
    const float *first_coarse = of_column(call, CELL_FIRST_COARSE, 0);
    const int c = (int)first_coarse[tile->low_x] + column, end = (int)first_coarse[tile->high_x];
    if (c >= end)
        return;
    const lane first = lane_load(of_column(call, COARSE_FIRST_CELL, c));
    const lane_bits at =
        lane_to_int(lane_min(first - (float)tile->first_column, (float)(STRIP_COLUMNS - 4)));
    lane sum = LANE(0.0f);
    UNROLLED_FOR (int n = 0; n < 4; n += 2) {
        const lane_pair pair = lane_gather_pair(shared_row(rows, SWEEPS, turn->slot) + n, at);
        sum = lane_fma(lane_load(of_column(call, COARSE_WIDTHS + n, c)), pair.low, sum);
        sum = lane_fma(lane_load(of_column(call, COARSE_WIDTHS + n + 1, c)), pair.high, sum);
    }
    store_within(row_of(&call->coarse, tile, turn->coarse_row), c, sum, c, end);
}

#endif
