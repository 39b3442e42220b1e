/* A case's first state: the sounding, with its bubbles, cold pool, noise and tracers. */
#include <math.h>

#include "base/exact_math.h"
#include "base/statistics.h"
#include "src/storm/state.h"
#include "src/storm/tables.h"

typedef struct cell_centre {
    int index[AXES];
    double place[AXES]; /* of the cell's middle */
    base_level air;
} cell_centre;

static double bubble_warmth(const storm_case *storm, const case_bubble *bubble,
                            const cell_centre *point) {
    double squares = 0.0;
    for (int axis = 0; axis < AXES; axis++)
        if (bubble->radius[axis] > 0.0 && axis_of(storm, axis)->cells > 1) {
            const double r = (point->place[axis] - bubble->centre[axis]) / bubble->radius[axis];
            squares += r * r;
        }
    if (squares >= 1.0)
        return 0.0;
    const double warmth = bubble->amplitude * 0.5 * (1.0 + exact_cos_pi(sqrt(squares)));
    return bubble->is_temperature ? warmth / point->air.exner : warmth;
}

static bool is_within(const storm_case *storm, const case_region *region,
                      const cell_centre *point) {
    for (int axis = 0; axis < AXES; axis++)
        if (axis_of(storm, axis)->cells > 1 &&
            (point->place[axis] < region->low[axis] || point->place[axis] >= region->high[axis]))
            return false;
    return true;
}

static double pool_warmth(const storm_case *storm, const cell_centre *point) {
    const case_cold_pool *pool = &storm->cold_pool;
    const double bottom = pool->region.low[AXIS_Z], top = pool->region.high[AXIS_Z];
    return is_within(storm, &pool->region, point)
               ? pool->amplitude * (top - point->place[AXIS_Z]) / (top - bottom)
               : 0.0;
}

/* It follows the seed and the cell's place in the whole domain, and so not the split. */
static double noise_warmth(const case_noise *noise, const cell_centre *point) {
    if (point->place[AXIS_Z] >= noise->top)
        return 0.0;
    uint64_t bits = noise->seed;
    for (int axis = 0; axis < AXES; axis++)
        bits = random_bits(bits, (uint64_t)point->index[axis] + 1);
    return noise->amplitude * ((double)(bits >> 11) * 0x1p-52 - 1.0);
}

static float first_theta(const storm_case *storm, const cell_centre *point) {
    double warmth = pool_warmth(storm, point) + noise_warmth(&storm->noise, point);
    for (int b = 0; b < storm->bubble_count; b++)
        warmth += bubble_warmth(storm, &storm->bubbles[b], point);
    return (float)(point->air.theta + warmth);
}

static bool is_in_wall(const storm_case *storm, int along, const int *index) {
    const case_axis *axis = axis_of(storm, along);
    return (index[along] == 0 && axis->low == SIDE_WALL) ||
           (index[along] == axis->cells && axis->high == SIDE_WALL);
}

static float first_value(const storm_case *storm, const field_table *table, int field,
                         cell_centre point) {
    const int k = point.index[AXIS_Z], faces = field_axis(table, field),
              tracer = field - table->first_tracer;
    if (faces != CENTRES && is_in_wall(storm, faces, point.index))
        return 0.0f;
    if (field != FIELD_THETA && (tracer < 0 || tracer >= storm->tracer_count))
        return base_value(storm, field, point.index[AXIS_X], point.index[AXIS_Y], k);
    for (int axis = 0; axis < AXIS_Z; axis++)
        point.place[axis] = cell_middle(axis_of(storm, axis), point.index[axis]);
    const case_column column = column_at(storm, point.index[AXIS_X], point.index[AXIS_Y]);
    point.place[AXIS_Z] = centre_height(column, k);
    point.air = air_in_cell(column, k);
    if (field == FIELD_THETA)
        return first_theta(storm, &point);
    return is_within(storm, &storm->tracers[tracer], &point) ? 1.0f : 0.0f;
}

void fields_start_case(field_set *fields, const storm_case *storm) {
    const int first_tracer = fields->table->first_tracer;
    FOR_EACH_FIELD (f, fields->table, IS_CARRIED) {
        if (f == FIELD_W || (f > FIELD_QV && f < first_tracer)) /* these start at zero */
            continue;
        const column_box box = field_box(fields->table, f, fields->layout.box);
        for (int j = 0; j < box.ny; j++)
            for (int k = 0; k < storm->z.cells; k++)
                for (int i = 0; i < box.nx; i++)
                    array_row(&fields->field[f], j, k)[i] = first_value(
                        storm, fields->table, f, (cell_centre){.index = {box.x + i, box.y + j, k}});
    }
}
