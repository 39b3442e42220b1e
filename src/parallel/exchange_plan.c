/* The copies and messages that bring arrays from one spread over the ranks to another. */
#include <limits.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/parallel/exchange.h"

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

static box_copy own_copy(const box_exchange *exchange, const exchange_piece *piece) {
    const int rank = exchange->team->rank;
    const array_view to = own_view(exchange->request.to, rank),
                     from = own_view(exchange->request.from, rank);
    box_copy copy = {.to_array = piece->array, .from_array = piece->array, .sign = 1.0f};
    const array_view columns = exchange->request.to.is_by_levels ? from : to;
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
static void add_piece(box_exchange *exchange, const exchange_piece *piece, int sender,
                      int receiver) {
    const int rank = exchange->team->rank;
    exchange_half *half = sender == rank ? &exchange->leaving : &exchange->arriving;
    box_copy copy = own_copy(exchange, piece);
    if (sender == receiver && piece->keeps_rows && exchange->request.keeps_rows_apart)
        half = &exchange->own_rows;
    if (receiver != rank) {
        copy.to_array = MESSAGE_ARRAY;
        copy.to_at = (ptrdiff_t)half->floats;
        pack_strides(&copy, copy.to_stride);
    } else if (sender != rank) {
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

/* Of zones on either side of the domain, beyond the one that side_rule_of() knows. */
static int further_zones(const exchange_request *request, axis_sides axis) {
    return axis.cells > 1 && request->beyond > 0 ? (request->beyond - 1) / axis.cells : 0;
}

/* Between two walls or periodic sides, every second zone is alike. */
static side_rule rule_of_zone(axis_sides axis, int zone, bool faces) {
    const int alike = ZONE_INSIDE + (zone - ZONE_INSIDE) % 2, shift = (zone - alike) * axis.cells;
    const side_rule rule = side_rule_of(axis, alike, faces);
    return (side_rule){rule.low + shift, rule.high + shift, rule.offset - rule.step * shift,
                       rule.step, rule.sign};
}

/* Without sides, every point is its own source. */
static void add_array(box_exchange *exchange, int array, int sender, int receiver) {
    static const side_rule AS_IT_IS = {0, INT_MAX, 0, 1, 1.0f};
    const exchange_request *request = &exchange->request;
    const field_place place = request->array[array].place;
    const cell_box held = held_by(request, request->from, sender, place),
                   wanted = wanted_by(request, receiver, place);
    const bool has_sides = request->y.cells > 0, stays = sender == receiver && request->is_in_place;
    const int more_x = further_zones(request, request->x),
              more_y = further_zones(request, request->y);
    for (int y = -more_y; y < AXIS_ZONES + more_y; y++)
        for (int x = -more_x; x < AXIS_ZONES + more_x; x++) {
            if (x == ZONE_INSIDE && y == ZONE_INSIDE ? stays : !has_sides)
                continue;
            exchange_piece piece = {
                array, wanted, {AS_IT_IS, AS_IT_IS, AS_IT_IS}, y == ZONE_INSIDE};
            if (has_sides) {
                piece.rule[AXIS_X] = rule_of_zone(request->x, x, place == AT_X_FACES);
                piece.rule[AXIS_Y] = rule_of_zone(request->y, y, place == AT_Y_FACES);
            }
            if (narrow(&piece, AXIS_X, &held) && narrow(&piece, AXIS_Y, &held) &&
                narrow(&piece, AXIS_Z, &held))
                add_piece(exchange, &piece, sender, receiver);
        }
}

/* A long message that may be staged goes as several, which MPI keeps in their order. */
static void add_message(box_exchange *exchange, int sender, int receiver) {
    const int rank = exchange->team->rank;
    exchange_half *half = sender == rank ? &exchange->leaving : &exchange->arriving;
    const size_t at = half->floats;
    for (int array = 0; array < exchange->request.array_count; array++)
        add_array(exchange, array, sender, receiver);
    if (half->floats == at)
        return;
    half->floats = ROUND_UP(half->floats, MESSAGE_LINE);
    const gpu_courier *courier = exchange->request.courier;
    const size_t most =
        courier && courier->path > MESSAGES_DIRECT ? PIECE_FLOATS : half->floats - at;
    for (size_t first = at; first < half->floats; first += most, half->message_count++)
        if (half->messages)
            half->messages[half->message_count] =
                (exchange_message){sender == rank ? receiver : sender, first,
                                   LESSER(most, half->floats - first), NULL};
}

/* Each rank starts with its own neighbour, so that they do not all send to one at once. */
static void add_messages(box_exchange *exchange) {
    const int rank = exchange->team->rank, ranks = exchange->team->size;
    for (int distance = 0; distance < ranks; distance++) {
        add_message(exchange, rank, (rank + distance) % ranks);
        if (distance > 0)
            add_message(exchange, (rank + ranks - distance) % ranks, rank);
    }
}

static pileus_status make_room(exchange_half *half, pileus_error *error) {
    const exchange_half counted = *half;
    *half = (exchange_half){0};
    TRY(ALLOCATE_IN(&half->pool, half->copies, counted.copy_count, error));
    TRY(ALLOCATE_IN(&half->pool, half->messages, counted.message_count, error));
    half->requests = memory_zeroed((size_t)counted.message_count, sizeof(MPI_Request), error);
    return ASSIGN_MEMORY(half->requests, pool_keep(&half->pool, half->requests, error));
}

/* The first pass only counts, since the lists are NULL. */
pileus_status exchange_plan(box_exchange *exchange, pileus_error *error) {
    add_messages(exchange);
    TRY(make_room(&exchange->leaving, error));
    TRY(make_room(&exchange->arriving, error));
    TRY(make_room(&exchange->own_rows, error));
    add_messages(exchange);
    return PILEUS_OK;
}
