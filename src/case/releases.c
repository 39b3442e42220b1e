/* A case's parcels: those of its file, and then those of its box. */
#include <stdlib.h>

#include "base/common.h"
#include "base/statistics.h"
#include "src/case/parts.h"
#include "src/case/places.h"

/* A record of a parcel costs about as much as twenty of its steps, and takes 150 bytes of the disk.
 * So by default, many parcels are recorded less often. */
enum { FEW_PARCELS = 20000, SECONDS_FOR_FEW = 60, SECONDS_FOR_MANY = 300 };

/* The box's points along one axis. */
typedef struct point_row {
    double first, spacing, count;
} point_row;

static bool has_box(const case_settings *s) {
    bool any = false;
    for (int k = KEY_parcel_west; k <= KEY_parcel_minutes; k++)
        any = any || is_given(&s->all[k]);
    return any;
}

static bool check_side(case_settings *s, const setting *side, double length) {
    const bool is_inside = !is_given(side) || side->value <= length;
    if (!is_inside)
        problem_add(&s->problems, side->line, "%s = %g lies outside the grid, which ends at %.9g m",
                    side->rule->name, side->value, length);
    return is_inside;
}

/* The points are the middles of equal parts, or have the given spacing about the box's middle. */
static point_row choose_points(case_settings *s, const storm_case *storm, int along) {
    const case_axis *axis = axis_of(storm, along);
    const setting *west = &s->all[KEY_parcel_west + 2 * along], *east = west + 1,
                  *count = &s->all[KEY_parcel_count_x + along],
                  *spacing = &s->all[KEY_parcel_spacing_x + along];
    const double length = axis->face[axis->cells], low = value_or(west, 0.0),
                 high = value_or(east, length);
    if (check_side(s, west, length) && check_side(s, east, length) && low > high)
        problem_add(&s->problems, west->line, "%s = %g lies beyond %s = %g", west->rule->name, low,
                    east->rule->name, high);
    if (is_given(count) && is_given(spacing))
        problem_add(&s->problems, spacing->line, "give %s or %s, and not both", count->rule->name,
                    spacing->rule->name);
    const double wanted = value_or(spacing, length / axis->cells),
                 points = value_or(count, fmax(round((high - low) / wanted), 1.0)),
                 step = is_given(spacing) ? wanted : (high - low) / points;
    return (point_row){0.5 * (low + high - (points - 1.0) * step), step, points};
}

static double point_of(point_row row, int n) {
    return row.first + n * row.spacing;
}

/* Over terrain the box bends with the levels, so that all of its points lie in the air. */
static void add_box(const point_row *rows, double seconds, storm_case *storm) {
    case_parcels *parcels = &storm->parcels;
    for (int k = 0; k < (int)rows[2].count; k++)
        for (int j = 0; j < (int)rows[1].count; j++)
            for (int i = 0; i < (int)rows[0].count; i++, parcels->count++) {
                const float x = (float)point_of(rows[0], i), y = (float)point_of(rows[1], j);
                const double z =
                    true_height(column_through(storm, (double)x, (double)y), point_of(rows[2], k));
                parcels->release[parcels->count] =
                    (parcel_release){seconds, {x, y, (float)z}, parcels->count + 1};
            }
}

static int compare_releases(const void *first, const void *second) {
    const parcel_release *a = first, *b = second;
    return a->seconds != b->seconds ? (a->seconds > b->seconds) - (a->seconds < b->seconds)
                                    : a->number - b->number;
}

static void put_in_order(case_parcels *parcels) {
    const size_t count = (size_t)parcels->count;
    bool is_sorted = true;
    for (size_t p = 1; p < count && is_sorted; p++)
        is_sorted = parcels->release[p - 1].seconds <= parcels->release[p].seconds;
    if (!is_sorted)
        qsort(parcels->release, count, sizeof *parcels->release, compare_releases);
    parcels->hash = hash_bytes(HASH_OF_NOTHING, parcels->release, count * sizeof *parcels->release);
}

pileus_status make_parcels(case_settings *s, item_list from_file, storm_case *storm,
                           pileus_error *error) {
    const int known = s->problems.count,
              times = has_box(s) ? GREATER(s->parcel_minutes.count, 1) : 0;
    point_row rows[3] = {0};
    for (int along = 0; along < 3 && times > 0; along++)
        rows[along] = choose_points(s, storm, along);
    const double count = from_file.count + times * rows[0].count * rows[1].count * rows[2].count;
    if (count > MOST_PARCELS && s->problems.count == known)
        problem_add(&s->problems, FROM_DEFAULT,
                    "the case has %.0f parcels, and the limit is %d; give a smaller box, or a "
                    "smaller parcel_count_x, parcel_count_y or parcel_count_z",
                    count, MOST_PARCELS);
    case_clock *clock = &storm->clock;
    if (!is_given(&s->parcel_interval_s))
        clock->parcels =
            clock->ticks_per_second * (count <= FEW_PARCELS ? SECONDS_FOR_FEW : SECONDS_FOR_MANY);
    if (count == 0.0)
        clock->parcels = 0;
    if (count == 0.0 || s->problems.count > known)
        return PILEUS_OK;
    case_parcels *parcels = &storm->parcels;
    TRY(ALLOCATE_UNSET_IN(&storm->pool, parcels->release, count, error));
    for (const parcel_release *row = from_file.items; parcels->count < from_file.count; row++)
        parcels->release[parcels->count++] = *row;
    for (int t = 0; t < times; t++)
        add_box(rows,
                has_item(&s->parcel_minutes, t) ? 60.0 * s->parcel_minutes.items[t].value + 0.0
                                                : AT_THE_BEGINNING,
                storm);
    put_in_order(parcels);
    return PILEUS_OK;
}
