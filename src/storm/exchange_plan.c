#include "src/storm/exchange_plan.h"

#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/storm/sides.h"

typedef struct planner {
    const storm_case *storm;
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

static cell_box held_by(const storm_case *storm, storm_spread spread, int rank, int field) {
    const column_box box = spread.boxes[rank];
    if (box_columns(box) == 0)
        return (cell_box){{0}, {0}};
    if (spread.of_modes)
        return (cell_box){{0, 0, box.y}, {storm->x.cells, storm->y.cells, box.y + box.ny}};
    cell_box held = {{box.x, box.y, 0},
                     {box.x + box.nx, box.y + box.ny, field_levels(storm, field)}};
    const int along = field_faces(field);
    if (along < AXIS_Z && held.high[along] == axis_of(storm, along)->cells)
        held.high[along] = axis_points(axis_of(storm, along), true);
    return held;
}

static cell_box wanted_by(const planner *p, int rank, int field) {
    const exchange_request *request = p->request;
    cell_box wanted = held_by(p->storm, request->to, rank, field);
    const column_box box = request->to.boxes[rank];
    if (box_columns(box) == 0 || request->reach_high == 0)
        return wanted;
    const int ends[] = {box.x + box.nx, box.y + box.ny};
    for (int axis = AXIS_X; axis < (case_is_two_dimensional(p->storm) ? AXIS_Y : AXIS_Z); axis++) {
        wanted.low[axis] -= request->reach_low;
        wanted.high[axis] = ends[axis] + request->reach_high;
    }
    return wanted;
}

static array_view own_view(const planner *p, storm_spread spread, int field) {
    const column_box box = spread.boxes[p->rank];
    const ptrdiff_t nx = p->storm->x.cells;
    if (spread.of_modes)
        return (array_view){{0, 0, box.y}, {1, nx, nx * p->storm->y.cells}};
    const storm_layout layout = layout_of(p->storm, box);
    return (array_view){
        {box.x, box.y, 0},
        {1, field_is_by_column(field) ? layout.stride_z : layout.stride_y, layout.stride_z}};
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
    const int field = p->request->fields[piece->array];
    const array_view to = own_view(p, p->request->to, field),
                     from = own_view(p, p->request->from, field);
    box_copy copy = {.to_array = piece->array, .from_array = piece->array, .sign = 1.0f};
    const array_view columns = p->request->to.of_modes ? from : to;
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

static void add_field(const planner *p, int array, int sender, int receiver) {
    const exchange_request *request = p->request;
    const int field = request->fields[array], faces = field_faces(field);
    const cell_box held = held_by(p->storm, request->from, sender, field),
                   wanted = wanted_by(p, receiver, field);
    const bool in_place = sender == receiver && request->from.boxes == request->to.boxes;
    for (int y = 0; y < AXIS_ZONES; y++)
        for (int x = 0; x < AXIS_ZONES; x++) {
            exchange_piece piece = {array,
                                    wanted,
                                    {side_rule_of(&p->storm->x, x, faces == AXIS_X),
                                     side_rule_of(&p->storm->y, y, faces == AXIS_Y),
                                     side_rule_of(&p->storm->z, ZONE_INSIDE, true)},
                                    y == ZONE_INSIDE};
            if (!(in_place && x == ZONE_INSIDE && y == ZONE_INSIDE) &&
                narrow(&piece, AXIS_X, &held) && narrow(&piece, AXIS_Y, &held) &&
                narrow(&piece, AXIS_Z, &held))
                add_piece(p, &piece, sender, receiver);
        }
}

static void add_message(const planner *p, int sender, int receiver) {
    exchange_half *half = sender == p->rank ? &p->plan->leaving : &p->plan->arriving;
    const size_t at = half->floats;
    for (int array = 0; array < p->request->field_count; array++)
        add_field(p, array, sender, receiver);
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

pileus_status exchange_plan_create(exchange_plan *plan, const storm_case *storm,
                                   const rank_team *team, const exchange_request *request,
                                   pileus_error *error) {
    *plan = (exchange_plan){0};
    const planner p = {storm, request, team->rank, plan};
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
