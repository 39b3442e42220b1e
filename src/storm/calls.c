/* The parts from which a subdomain's kernel calls and exchanges are made. */
#include "src/storm/subdomain.h"

dynamics_call subdomain_call(const subdomain *sub, dynamics_kernel kernel) {
    dynamics_call call = sub->usual;
    call.kernel = kernel;
    return call;
}

static bool is_sparse_array(const subdomain *sub, const float *array) {
    FOR_EACH_FIELD (f, sub->table, IS_SPARSE) {
        if (array == sub->now.field[f].at || array == sub->mixed.field[f].at ||
            array == sub->staged.field[f].at || array == sub->factors.field[f].at ||
            array == sub->halfway.field[f].at)
            return true;
    }
    return false;
}

void subdomain_queue(subdomain *sub, work_phase phase, dynamics_call *call) {
    for (int o = 0; o < CALL_OUTPUTS; o++)
        if (call->out[o] && is_sparse_array(sub, call->out[o]))
            call->sparse_outputs |= (uint16_t)(1U << o);
    if (box_columns(sub->layout.box) > 0 && call->range.low[AXIS_Y] < call->range.high[AXIS_Y])
        queue_kernel(sub->queue, phase, call);
}

static bool is_exchanged(const field_table *table, exchange_use use, int field) {
    switch (use) {
    case EXCHANGE_WINDS:
        return field_is(table, field, IS_CARRIED) && field_axis(table, field) != CENTRES;
    case EXCHANGE_SCALARS:
        return field_is(table, field, IS_SCALAR);
    case EXCHANGE_AMOUNTS:
        return field_is(table, field, CARRIED_AMOUNT);
    case EXCHANGE_HALFWAY:
        return field_is(table, field, IS_MONOTONIC);
    default:
        return field == table->pressure || field_is(table, field, IS_GUESS);
    }
}

int exchanged_fields(const field_table *table, exchange_use use, int *fields) {
    int count = 0;
    FOR_EACH_FIELD (f, table, 0) {
        if (is_exchanged(table, use, f))
            fields[count++] = f;
    }
    return count;
}

void subdomain_exchange_halos(subdomain *sub, exchange_use use, const field_set *fields) {
    int field[MOST_FIELDS];
    float *arrays[MOST_FIELDS];
    const int count = exchanged_fields(sub->table, use, field);
    for (int a = 0; a < count; a++)
        arrays[a] = fields->field[field[a]].at;
    exchange_queue(&sub->exchange[use], sub->queue, &sub->usual, arrays, arrays);
}

cell_box subdomain_faces(const subdomain *sub, int axis, bool with_open) {
    const case_axis *whole = axis_of(sub->setting.storm, axis);
    const int first[] = {sub->layout.box.x, sub->layout.box.y, 0};
    cell_box faces = sub->usual.range;
    if (axis == AXIS_Y && whole->cells == 1)
        return faces;
    const bool stops_low = whole->low == SIDE_WALL || (whole->low == SIDE_OPEN && !with_open),
               stops_high = whole->high == SIDE_WALL || (whole->high == SIDE_OPEN && !with_open);
    const bool is_sloping_ground = axis == AXIS_Z && sub->grid.terrain;
    faces.low[axis] += first[axis] == 0 && stops_low && !is_sloping_ground;
    faces.high[axis] += first[axis] + faces.high[axis] < whole->cells || !stops_high;
    return faces;
}

cell_box subdomain_with_halo(const subdomain *sub, int low, int high) {
    const int axes = sub->setting.storm->y.cells == 1 ? 1 : 2;
    cell_box cells = sub->usual.range;
    for (int axis = AXIS_X; axis < axes; axis++) {
        cells.low[axis] -= low;
        cells.high[axis] += high;
    }
    return cells;
}

air_fields air_of(const field_set *fields) {
    const field_table *table = fields->table;
    const grid_array *field = fields->field;
    air_fields air = {.wind = {field[FIELD_U].at, field[FIELD_V].at, field[FIELD_W].at},
                      .theta = field[FIELD_THETA].at,
                      .vapour = field[FIELD_QV].at,
                      .energy = field[table->energy].at};
    FOR_EACH_FIELD (f, table, IS_LOAD) {
        air.load[air.loads++] = field[f].at;
        air.droplets = field_is(table, f, IS_DROPLETS) ? field[f].at : air.droplets;
    }
    return air;
}
