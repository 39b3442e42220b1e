/* What disturbs the sounding at the start: bubbles, a cold pool and noise; and the tracers. */
#include "base/common.h"
#include "base/memory.h"
#include "src/case/levels.h"
#include "src/case/parts.h"

/* What WRF's convective boundary layer has. */
static const double EDDIES_CORIOLIS = 1e-4, EDDIES_NOISE = 0.05;
enum { EDDIES_NOISY_LEVELS = 4 };
enum { BUBBLE_KEYS = KEY_bubble_is_temperature - KEY_bubble_x + 1, REGION_KEYS = 6 };

/* WRF centres its bubbles on a cell, and so off the domain's middle. */
static double usual_centre(const case_axis *axis, int ideal_case) {
    return ideal_case && axis->cells > 1 ? cell_middle(axis, axis->cells / 2 - 1)
                                         : 0.5 * axis->face[axis->cells];
}

static case_bubble usual_bubble(const storm_case *storm, int ideal_case) {
    const double x = usual_centre(&storm->x, ideal_case), y = usual_centre(&storm->y, ideal_case);
    if (ideal_case == SQUALL_LINE_X)
        return (case_bubble){{x, y, 1500.0}, {4000.0, 0.0, 1500.0}, 3.0, false};
    if (ideal_case == SQUALL_LINE_Y)
        return (case_bubble){{x, y, 1500.0}, {0.0, 4000.0, 1500.0}, 3.0, false};
    if (ideal_case == DENSITY_CURRENT)
        return (case_bubble){{x, y, 3000.0}, {4000.0, 0.0, 2000.0}, -15.0, true};
    return (case_bubble){{x, y, 1500.0}, {10000.0, 10000.0, 1500.0}, 3.0, false};
}

/* The first cell whose middle is not before `place`; `cells` if there is none. */
static int first_cell_from(const case_axis *axis, double place) {
    int low = 0, high = axis->cells;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (cell_middle(axis, middle) < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether the lowest cell of some column under the region lies below its top. */
static bool rises_above_ground(const storm_case *storm, const case_region *region) {
    const int west = first_cell_from(&storm->x, region->low[0]),
              east = first_cell_from(&storm->x, region->high[0]),
              north = first_cell_from(&storm->y, region->high[1]);
    for (int j = first_cell_from(&storm->y, region->low[1]); j < north; j++)
        for (int i = west; i < east; i++)
            if (centre_height(column_at(storm, i, j), 0) < region->high[2])
                return true;
    return false;
}

bool bubble_is_buried(const storm_case *storm, const double centre[3], const double radius[3]) {
    case_region box;
    for (int a = 0; a < 3; a++) {
        box.low[a] = radius[a] > 0.0 ? centre[a] - radius[a] : -INFINITY;
        box.high[a] = radius[a] > 0.0 ? centre[a] + radius[a] : INFINITY;
    }
    return case_has_terrain(storm) && !rises_above_ground(storm, &box);
}

static bool bubble_holds_a_cell(const storm_case *storm, const case_bubble *bubble) {
    double least = 0.0; /* of r squared */
    for (int a = 0; a < 3; a++) {
        const case_axis *axis = axis_of(storm, a);
        const double centre = bubble->centre[a];
        const int after = first_cell_from(axis, centre);
        const double gap = fmin(fabs(cell_middle(axis, GREATER(after - 1, 0)) - centre),
                                fabs(cell_middle(axis, LESSER(after, axis->cells - 1)) - centre));
        if (bubble->radius[a] > 0.0)
            least += (gap / bubble->radius[a]) * (gap / bubble->radius[a]);
    }
    return least < 1.0;
}

static bool region_holds_a_cell(const storm_case *storm, const case_region *region) {
    for (int a = 0; a < 3; a++)
        if (first_cell_from(axis_of(storm, a), region->low[a]) >=
            first_cell_from(axis_of(storm, a), region->high[a]))
            return false;
    return rises_above_ground(storm, region);
}

static int longest_list(const setting *keys, int count) {
    int longest = 0;
    for (int k = 0; k < count; k++)
        longest = GREATER(longest, keys[k].count);
    return longest;
}

static int line_of_item(const setting *keys, int count, int index) {
    for (int k = 0; k < count; k++)
        if (has_item(&keys[k], index))
            return keys[k].items[index].source.line;
    return FROM_DEFAULT;
}

/* A bubble takes any missing values from the one before, and the first from ideal_case's. */
static pileus_status make_bubbles(case_settings *s, storm_case *storm, pileus_error *error) {
    const setting *keys = &s->all[KEY_bubble_x];
    const int ideal_case = s->ideal_case.value == LARGE_EDDIES || s->ideal_case.value == HILL
                               ? 0
                               : (int)s->ideal_case.value;
    storm->bubble_count = GREATER(longest_list(keys, BUBBLE_KEYS), ideal_case != 0);
    TRY(ALLOCATE_IN(&storm->pool, storm->bubbles, storm->bubble_count, error));
    case_bubble bubble = usual_bubble(storm, ideal_case);
    for (int b = 0; b < storm->bubble_count; b++) {
        for (int a = 0; a < 3; a++) {
            bubble.centre[a] = item_or(&s->all[KEY_bubble_x + a], b, bubble.centre[a]);
            bubble.radius[a] = item_or(&s->all[KEY_bubble_radius_x + a], b, bubble.radius[a]);
            bubble.radius[a] = axis_of(storm, a)->cells == 1 ? 0.0 : bubble.radius[a];
        }
        bubble.amplitude = item_or(&s->bubble_amplitude, b, bubble.amplitude);
        bubble.is_temperature = item_or(&s->bubble_is_temperature, b, bubble.is_temperature) != 0.0;
        storm->bubbles[b] = bubble;
        if (bubble.amplitude != 0.0 && !bubble_holds_a_cell(storm, &bubble))
            problem_add(&s->problems, line_of_item(keys, BUBBLE_KEYS, b),
                        "bubble %d, at (%g, %g, %g) m with radii of (%g, %g, %g) m, holds no cell "
                        "of the domain of %g x %g x %g m",
                        b + 1, bubble.centre[0], bubble.centre[1], bubble.centre[2],
                        bubble.radius[0], bubble.radius[1], bubble.radius[2],
                        storm->x.face[storm->x.cells], storm->y.face[storm->y.cells],
                        storm->z.face[storm->z.cells]);
        else if (bubble.amplitude != 0.0 && bubble_is_buried(storm, bubble.centre, bubble.radius))
            problem_add(&s->problems, line_of_item(keys, BUBBLE_KEYS, b),
                        "bubble %d lies under the ground; raise bubble_z, which counts from z = 0",
                        b + 1);
    }
    return PILEUS_OK;
}

static const char *from_zero(const storm_case *storm) {
    return case_has_terrain(storm) ? ", and heights count from z = 0 and not from the ground" : "";
}

static void make_cold_pool(case_settings *s, storm_case *storm) {
    storm->cold_pool = (case_cold_pool){
        .region = {{s->cold_pool_west.value, s->cold_pool_south.value, 0.0},
                   {s->cold_pool_east.value, s->cold_pool_north.value, s->cold_pool_depth.value}},
        .amplitude = s->cold_pool_amplitude.value};
    const int shape_line = line_of_item(&s->all[KEY_cold_pool_depth], 5, 0);
    if (!is_given(&s->cold_pool_amplitude) && shape_line != FROM_DEFAULT)
        problem_add(&s->problems, shape_line, "a cold pool needs cold_pool_amplitude");
    if (is_on(&s->cold_pool_amplitude) && !region_holds_a_cell(storm, &storm->cold_pool.region))
        problem_add(&s->problems, shape_line,
                    "the cold pool holds no cell; its depth and sides are in metres%s",
                    from_zero(storm));
}

static void make_tracers(case_settings *s, storm_case *storm) {
    const setting *keys = &s->all[KEY_tracer_west];
    const int count = longest_list(keys, REGION_KEYS);
    if (count > MOST_TRACERS) {
        problem_add(&s->problems, line_of_item(keys, REGION_KEYS, count - 1),
                    "there are %d tracers, and the limit is %d", count, MOST_TRACERS);
        return;
    }
    storm->tracer_count = count;
    for (int t = 0; t < count; t++) {
        for (int a = 0; a < 3; a++) {
            storm->tracers[t].low[a] = item_or(&keys[2 * a], t, -INFINITY);
            storm->tracers[t].high[a] = item_or(&keys[2 * a + 1], t, INFINITY);
        }
        if (!region_holds_a_cell(storm, &storm->tracers[t]))
            problem_add(&s->problems, line_of_item(keys, REGION_KEYS, t),
                        "tracer %d starts in no cell; its bounds are in metres%s", t + 1,
                        from_zero(storm));
    }
}

void follow_ideal_case(case_settings *s) {
    if (s->ideal_case.value != LARGE_EDDIES)
        return;
    s->coriolis.value = value_or(&s->coriolis, EDDIES_CORIOLIS);
    s->noise_amplitude.value = value_or(&s->noise_amplitude, EDDIES_NOISE);
}

pileus_status make_start(case_settings *s, storm_case *storm, pileus_error *error) {
    if (s->ideal_case.value == LARGE_EDDIES)
        s->noise_top.value = value_or(&s->noise_top, storm->z.face[EDDIES_NOISY_LEVELS]);
    storm->noise = (case_noise){s->noise_amplitude.value, fmin(s->noise_top.value, s->ztop.value),
                                (uint64_t)s->noise_seed.value};
    if (is_on(&s->noise_amplitude) && storm->noise.top <= cell_middle(&storm->z, 0))
        problem_add(&s->problems, s->noise_top.line, "noise_top is below the lowest level, at %g m",
                    cell_middle(&storm->z, 0));
    make_cold_pool(s, storm);
    make_tracers(s, storm);
    return make_bubbles(s, storm, error);
}
