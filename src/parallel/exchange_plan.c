#include "src/parallel/exchange_plan.h"

#include <limits.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"

typedef struct planner {
    const exchange_request *request;
    int rank;
    exchange_plan *plan; /* only counted, while its lists are NULL */
} planner;

/* Where the domain's points lie in one of this rank's arrays. */
typedef struct array_view {
    int origin[AXES];
    ptrdiff_t stride[AXES];
} array_view;

/* Points that are wanted, and the rule by which each axis finds their source. */
typedef struct exchange_piece {
    int array;
    cell_box box;
    side_rule rule[AXES];
    bool keeps_rows;
} exchange_piece;

static cell_box held_by(const exchange_request *request, box_spread spread, int rank,
                        field_place place) {
    const column_box box = spread.boxes[rank];
    if (box_columns(box) == 0)
        return (cell_box){{0}, {0}};
    if (spread.is_by_levels)
        return (cell_box){{0, 0, box.y}, {request->x.cells, request->y.cells, box.y + box.ny}};
    cell_box held = {{box.x, box.y, 0},
                     {box.x + box.nx, box.y + box.ny, request->levels + (place == AT_Z_FACES)}};
    if (place == AT_X_FACES && held.high[AXIS_X] == request->x.cells)
        held.high[AXIS_X] = axis_points(request->x, true);
    if (place == AT_Y_FACES && held.high[AXIS_Y] == request->y.cells)
        held.high[AXIS_Y] = axis_points(request->y, true);
    return held;
}

static cell_box wanted_by(const exchange_request *request, int rank, field_place place) {
    cell_box wanted = held_by(request, request->to, rank, place);
    const column_box box = request->to.boxes[rank];
    if (box_columns(box) == 0 || request->reach_high == 0)
        return wanted;
    const int ends[] = {box.x + box.nx, box.y + box.ny};
    for (int axis = AXIS_X; axis < (request->y.cells == 1 ? AXIS_Y : AXIS_Z); axis++) {
        wanted.low[axis] -= request->reach_low;
        wanted.high[axis] = ends[axis] + request->reach_high;
    }
    return wanted;
}

static array_view own_view(box_spread spread, int rank) {
    const column_box box = spread.boxes[rank];
    if (spread.is_by_levels)
        return (array_view){{0, 0, box.y}, {1, spread.stride_y, spread.stride_z}};
    return (array_view){{box.x, box.y, 0}, {1, spread.stride_y, spread.stride_z}};
}

/* Keeps the points whose sources are held. False if none is left. */
static bool narrow(exchange_piece *piece, int axis, const cell_box *held) {
    const side_rule rule = piece->rule[axis];
    const int first = held->low[axis], end = held->high[axis];
    int low = GREATER(piece->box.low[axis], rule.low),
        high = LESSER(piece->box.high[axis], rule.high);
    if (rule.step != 0) {
        low = GREATER(low, rule.step > 0 ? first - rule.offset : rule.offset - end + 1);
        high = LESSER(high, rule.step > 0 ? end - rule.offset : rule.offset - first + 1);
    }
    piece->box.low[axis] = low;
    piece->box.high[axis] = high;
    return low < high && (rule.step != 0 || (first <= rule.offset && rule.offset < end));
}

static box_copy own_copy(const planner *p, const exchange_piece *piece) {
    const array_view to = own_view(p->request->to, p->rank),
                     from = own_view(p->request->from, p->rank);
    box_copy copy = {.to_array = piece->array, .from_array = piece->array, .sign = 1.0f};
    const array_view columns = p->request->to.is_by_levels ? from : to;
    copy.first_row = piece->box.low[AXIS_Y] - columns.origin[AXIS_Y];
    for (int axis = 0; axis < AXES; axis++) {
        const side_rule rule = piece->rule[axis];
        const int first = piece->box.low[axis];
        copy.count[axis] = piece->box.high[axis] - first;
        copy.to_at += (first - to.origin[axis]) * to.stride[axis];
        copy.to_stride[axis] = to.stride[axis];
        copy.from_at += (rule.offset + rule.step * first - from.origin[axis]) * from.stride[axis];
        copy.from_stride[axis] = rule.step * from.stride[axis];
        copy.sign *= rule.sign;
    }
    return copy;
}

static void pack_strides(const box_copy *copy, ptrdiff_t *stride) {
    stride[AXIS_X] = 1;
    stride[AXIS_Z] = copy->count[AXIS_X];
    stride[AXIS_Y] = stride[AXIS_Z] * copy->count[AXIS_Z];
}

/* The sender applies the rules. */
static void add_piece(const planner *p, const exchange_piece *piece, int sender, int receiver) {
    exchange_half *half = sender == p->rank ? &p->plan->leaving : &p->plan->arriving;
    box_copy copy = own_copy(p, piece);
    if (sender == receiver && piece->keeps_rows && p->request->keeps_rows_apart)
        half = &p->plan->own_rows;
    if (receiver != p->rank) {
        copy.to_array = MESSAGE_ARRAY;
        copy.to_at = (ptrdiff_t)half->floats;
        pack_strides(&copy, copy.to_stride);
    } else if (sender != p->rank) {
        copy.from_array = MESSAGE_ARRAY;
        copy.from_at = (ptrdiff_t)half->floats;
        copy.sign = 1.0f;
        pack_strides(&copy, copy.from_stride);
    }
    const size_t cells = (size_t)copy.count[0] * (size_t)copy.count[1] * (size_t)copy.count[2];
    copy.cells_before = half->cells;
    if (half->copies)
        half->copies[half->copy_count] = copy;
    half->copy_count++;
    half->cells += cells;
    half->floats += sender != receiver ? cells : 0;
}

/* Without halos, every point is its own source. */
static void add_array(const planner *p, int array, int sender, int receiver) {
    static const side_rule AS_IT_IS = {0, INT_MAX, 0, 1, 1.0f};
    const exchange_request *request = p->request;
    const field_place place = request->array[array].place;
    const cell_box held = held_by(request, request->from, sender, place),
                   wanted = wanted_by(request, receiver, place);
    const bool has_halos = request->reach_high > 0,
               stays = sender == receiver && request->is_in_place;
    for (int y = 0; y < AXIS_ZONES; y++)
        for (int x = 0; x < AXIS_ZONES; x++) {
            if (x == ZONE_INSIDE && y == ZONE_INSIDE ? stays : !has_halos)
                continue;
            exchange_piece piece = {
                array, wanted, {AS_IT_IS, AS_IT_IS, AS_IT_IS}, y == ZONE_INSIDE};
            if (has_halos) {
                piece.rule[AXIS_X] = side_rule_of(request->x, x, place == AT_X_FACES);
                piece.rule[AXIS_Y] = side_rule_of(request->y, y, place == AT_Y_FACES);
            }
            if (narrow(&piece, AXIS_X, &held) && narrow(&piece, AXIS_Y, &held) &&
                narrow(&piece, AXIS_Z, &held))
                add_piece(p, &piece, sender, receiver);
        }
}

static void add_message(const planner *p, int sender, int receiver) {
    exchange_half *half = sender == p->rank ? &p->plan->leaving : &p->plan->arriving;
    const size_t at = half->floats;
    for (int array = 0; array < p->request->array_count; array++)
        add_array(p, array, sender, receiver);
    if (half->floats == at)
        return;
    half->floats = ROUND_UP(half->floats, MESSAGE_LINE);
    if (half->messages)
        half->messages[half->message_count] =
            (exchange_message){sender == p->rank ? receiver : sender, at, half->floats - at};
    half->message_count++;
}

/* Each rank starts with its own neighbour, so that they do not all send to one at once. */
static void add_messages(const planner *p, int ranks) {
    for (int distance = 0; distance < ranks; distance++) {
        add_message(p, p->rank, (p->rank + distance) % ranks);
        if (distance > 0)
            add_message(p, (p->rank + ranks - distance) % ranks, p->rank);
    }
}

static pileus_status make_room(exchange_half *half, pileus_error *error) {
    const exchange_half counted = *half;
    *half = (exchange_half){0};
    TRY(ALLOCATE(half->copies, counted.copy_count, error));
    return ALLOCATE(half->messages, counted.message_count, error);
}

pileus_status exchange_plan_create(exchange_plan *plan, const rank_team *team,
                                   const exchange_request *request, pileus_error *error) {
    *plan = (exchange_plan){0};
    const planner p = {request, team->rank, plan};
    add_messages(&p, team->size);
    TRY(make_room(&plan->leaving, error));
    TRY(make_room(&plan->arriving, error));
    TRY(make_room(&plan->own_rows, error));
    add_messages(&p, team->size);
    return PILEUS_OK;
}

static void free_half(exchange_half *half) {
    free(half->copies);
    free(half->messages);
}

void exchange_plan_free(exchange_plan *plan) {
    free_half(&plan->leaving);
    free_half(&plan->arriving);
    free_half(&plan->own_rows);
    *plan = (exchange_plan){0};
}
