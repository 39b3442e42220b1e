/* The window's moves: the cells that it leaves, and those to which it comes back. */
#include <stdlib.h>

#include "base/common.h"
#include "src/storm/ground/ground.h"

static bool make_room(storm_ground *ground, size_t more) {
    const size_t count = ground->now.left_count + more;
    if (count <= ground->left_room)
        return true;
    ground_cell *larger = reallocarray(ground->left, 2 * count, sizeof *larger);
    if (larger) {
        ground->left = larger;
        ground->left_room = 2 * count;
    }
    return larger != NULL;
}

typedef struct axis_move {
    cell_span before, left, staying;
} axis_move;

static axis_move move_of(const ground_axis *axis, double from, double to) {
    const int64_t old = ground_first(axis, from), first = ground_first(axis, to);
    const int count = (int)LESSER(llabs(first - old), axis->slots), rest = axis->slots - count;
    if (first > old)
        return (axis_move){{old, axis->slots}, {old, count}, {old + count, rest}};
    return (axis_move){{old, axis->slots}, {old + rest, count}, {old, rest}};
}

enum { STRIPS = 2 };

/* The cells that are in the window at one time, and not at another. */
typedef struct window_strips {
    cell_span x[STRIPS], y[STRIPS];
} window_strips;

static window_strips strips_of(const storm_ground *ground, double with, double without) {
    const axis_move x = move_of(&ground->x, with, without), y = move_of(&ground->y, with, without);
    return (window_strips){{x.left, x.staying}, {y.before, y.left}};
}

static bool are_empty(const window_strips *strips) {
    return strips->x[0].count + strips->y[1].count == 0;
}

static bool is_in_span(cell_span span, int64_t cell) {
    return cell >= span.first && cell < span.first + span.count;
}

/* Those of this rank's band. */
#define FOR_EACH_CELL(ground, strips, column, row)                                                 \
    for (int strip = 0; strip < STRIPS; strip++)                                                   \
        for (int64_t row = (strips).y[strip].first; is_in_span((strips).y[strip], row); (row)++)   \
            for (int64_t column = (strips).x[strip].first;                                         \
                 ground_has_row(ground, row) && is_in_span((strips).x[strip], column); (column)++)

static float *value_in(const storm_ground *ground, float *band, int64_t x, int64_t y, int plane) {
    return band + ground_row(ground, ring_index(y, ground->y.slots), plane) +
           ring_index(x, ground->x.slots);
}

/* Its swaths become those from before the last frame. */
static void recall(const storm_ground *ground, const ground_cell *cell, float *band) {
    for (int p = 0; p < ground->fields; p++) {
        const int plane = p < ground->totals ? p : p + ground->planes - ground->fields;
        float *value = value_in(ground, band, cell->x, cell->y, plane);
        *value = GREATER(*value, cell->value[p]);
    }
}

/* Puts the cells that come into the window into `band`, and tallies the rain that they take from
 * the cells outside it. Only a grid whose velocity has changed can come back. */
static rain_tally bring_in(const storm_ground *ground, float *band, double from, double to) {
    const window_strips strips = strips_of(ground, to, from);
    rain_tally tally = {0};
    FOR_EACH_CELL (ground, strips, x, y) {
        for (int plane = 0; plane < ground->planes; plane++)
            *value_in(ground, band, x, y, plane) = 0.0f;
    }
    if (are_empty(&strips) || ground->frame->since == 0.0)
        return tally;
    for (size_t c = 0; c < ground->now.left_count; c++)
        for (int s = 0; s < STRIPS; s++)
            if (is_in_span(strips.x[s], ground->left[c].x) &&
                is_in_span(strips.y[s], ground->left[c].y))
                recall(ground, &ground->left[c], band);
    FOR_EACH_CELL (ground, strips, x, y) {
        ground_tally_rain(ground, &tally, -*value_in(ground, band, x, y, ground->rain),
                          ring_index(x, ground->x.slots), ring_index(y, ground->y.slots));
    }
    return tally;
}

/* Collective. Lists the cells that a move leaves, which `band` has. False if memory ran out. */
static bool slide(storm_ground *ground, const float *band, rain_tally tally, double from,
                  double to) {
    const window_strips strips = strips_of(ground, from, to);
    if (are_empty(&strips))
        return true;
    bool fits = true;
    ground->now.moves++;
    FOR_EACH_CELL (ground, strips, x, y) {
        ground_cell cell = ground_cell_in(ground, band, x, y);
        cell.order = ground->now.moves;
        ground_tally_rain(ground, &tally, cell.value[ground->rain], ring_index(x, ground->x.slots),
                          ring_index(y, ground->y.slots));
        fits = fits && make_room(ground, 1);
        if (fits)
            ground->left[ground->now.left_count++] = cell;
    }
    ground->now.left_rain = ground_with_left_rain(ground, tally);
    return fits;
}

static double half_way_to(const storm_ground *ground, double seconds) {
    return 0.5 * (ground->now.laid_at + seconds);
}

static void link_for_laying(const ground_axis *axis, ground_link *links,
                            const double times[WINDOW_MOVES + 1]) {
    ground_link_slots(axis, ground_first(axis, times[1]), times[1], links);
    for (int move = 0; move < WINDOW_MOVES; move++) {
        const cell_span left = move_of(axis, times[move], times[move + 1]).left;
        for (int64_t cell = left.first; cell < left.first + left.count; cell++)
            links[ring_index(cell, axis->slots)].left |= 1U << move;
    }
}

void ground_link_for_laying(storm_ground *ground, float *const shown[WINDOW_MOVES],
                            double seconds) {
    const double times[] = {ground->now.laid_at, half_way_to(ground, seconds), seconds};
    link_for_laying(&ground->x, ground->x_links, times);
    link_for_laying(&ground->y, ground->y_links, times);
    for (int move = 0; move < WINDOW_MOVES; move++)
        ground->recalled[move] = bring_in(ground, shown[move], times[move], times[move + 1]);
}

void ground_link_for_look(storm_ground *ground, double seconds) {
    const double laid_at = ground->now.laid_at, half_way = half_way_to(ground, seconds);
    ground_link_slots(&ground->x, ground_first(&ground->x, laid_at), half_way, ground->x_links);
    ground_link_slots(&ground->y, ground_first(&ground->y, laid_at), half_way, ground->y_links);
}

pileus_status ground_move_on(storm_ground *ground, float *const shown[WINDOW_MOVES], double seconds,
                             pileus_error *error) {
    const double times[] = {ground->now.laid_at, half_way_to(ground, seconds), seconds};
    bool fits = true;
    for (int move = 0; move < WINDOW_MOVES; move++)
        fits = slide(ground, shown[move], ground->recalled[move], times[move], times[move + 1]) &&
               fits;
    ground->now.laid_at = seconds;
    return fits ? PILEUS_OK
                : FAIL(error, PILEUS_ERROR_MEMORY, "no memory is left for the storm's track");
}

pileus_status ground_take_back(storm_ground *ground, const ground_cell *cells, size_t count,
                               pileus_error *error) {
    ground->now.left_count = 0;
    for (const ground_cell *cell = cells; cell < cells + count; cell++) {
        if (!ground_has_row(ground, cell->y))
            continue;
        if (!make_room(ground, 1))
            return OUT_OF_MEMORY(error);
        ground->left[ground->now.left_count++] = *cell;
    }
    ground->taken = ground->kept.left_count = ground->now.left_count;
    ground->kept.moves = count > 0 ? cells[count - 1].order : 0;
    return PILEUS_OK;
}
