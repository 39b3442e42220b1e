#include "src/storm/ground/ground.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/finite.h"
#include "base/memory.h"

/* The fields by column are laid on the ground before the grid has moved this many cells, but at
 * most once a step. They are laid where the grid was half way since the last time. */
static const double MOST_DRIFT = 1.0 / 3.0;

bool case_moves_along(const storm_case *storm, int along) {
    return axis_of(storm, along)->cells > 1 &&
           (storm->following.steers[along] || storm->first_velocity[along] != 0.0f);
}

static void set_sizes(storm_ground *ground, const storm_case *storm, const bool moves[2]) {
    ground->x = ground_axis_of(storm, ground->frame, AXIS_X, moves[AXIS_X]);
    ground->y = ground_axis_of(storm, ground->frame, AXIS_Y, moves[AXIS_Y]);
    const field_table table = field_table_of(storm);
    const int swaths = field_count(&table, IS_SWATH);
    ground->fields = column_fields(&table);
    ground->totals = ground->fields - swaths;
    ground->planes = ground->fields + swaths;
    for (int p = 0; p < ground->totals; p++)
        if (field_is(&table, table.first_column + p, IS_WATER))
            ground->rain = p;
}

double ground_window_bytes(const storm_case *storm) {
    storm_ground ground = {0};
    set_sizes(&ground, storm,
              (bool[]){case_moves_along(storm, AXIS_X), case_moves_along(storm, AXIS_Y)});
    return (double)ground.planes * sizeof(float) * ground.x.slots * ground.y.slots;
}

pileus_status ground_create(storm_ground *ground, const storm_case *storm, pileus_error *error) {
    const bool moves[] = {case_moves_along(storm, AXIS_X), case_moves_along(storm, AXIS_Y)};
    ground->storm = storm;
    return ground_reshape(ground, moves, error);
}

pileus_status ground_reshape(storm_ground *ground, const bool moves[2], pileus_error *error) {
    const int ranks = ground->team->size;
    ground_free(ground);
    *ground = (storm_ground){.team = ground->team,
                             .threads = ground->threads,
                             .frame = ground->frame,
                             .storm = ground->storm};
    set_sizes(ground, ground->storm, moves);
    TRY(ALLOCATE_IN(&ground->pool, ground->bands, ranks, error));
    for (int64_t rank = 0; rank < ranks; rank++) {
        const int first = (int)(ground->y.slots * rank / ranks),
                  end = (int)(ground->y.slots * (rank + 1) / ranks);
        ground->bands[rank] = (column_box){0, first, ground->x.slots, end - first};
    }
    ground->band = ground->bands[ground->team->rank];
    ground->kept.laid_at = -1.0;
    TRY(ALLOCATE_IN(&ground->pool, ground->now.values, ground_band_floats(ground), error));
    TRY(ALLOCATE_IN(&ground->pool, ground->kept.values, ground_band_floats(ground), error));
    TRY(ALLOCATE_IN(&ground->pool, ground->seen, ground_band_floats(ground), error));
    TRY(ALLOCATE_IN(&ground->pool, ground->x_links, ground->x.slots, error));
    TRY(ALLOCATE_IN(&ground->pool, ground->y_links, ground->y.slots, error));
    TRY(ALLOCATE_IN(&ground->pool, ground->rows_held, ranks, error));
    return ALLOCATE_IN(&ground->pool, ground->wanted, ranks, error);
}

void ground_free(storm_ground *ground) {
    pool_free(&ground->pool);
    free(ground->left);
}

static void copy_window(const storm_ground *ground, ground_window *to, const ground_window *from) {
    float *values = to->values;
    memcpy(values, from->values, ground_band_floats(ground) * sizeof *values);
    *to = *from;
    to->values = values;
}

void ground_keep(storm_ground *ground) {
    copy_window(ground, &ground->kept, &ground->now);
}

void ground_go_back(storm_ground *ground) {
    copy_window(ground, &ground->now, &ground->kept);
}

bool ground_is_due(const storm_ground *ground, double next_seconds) {
    const double seconds = next_seconds - ground->now.laid_at;
    return fabs(ground_speed(&ground->x)) * seconds > MOST_DRIFT * ground->x.spacing ||
           fabs(ground_speed(&ground->y)) * seconds > MOST_DRIFT * ground->y.spacing;
}

ground_cell ground_cell_in(const storm_ground *ground, const float *band, int64_t x, int64_t y) {
    const float *first = band + ground_row(ground, ring_index(y, ground->y.slots), 0) +
                         ring_index(x, ground->x.slots);
    const ptrdiff_t stride = ground->x.slots;
    ground_cell cell = {.x = (int32_t)x, .y = (int32_t)y};
    for (int p = 0; p < ground->fields; p++)
        cell.value[p] = first[p * stride];
    for (int p = ground->totals; p < ground->fields; p++)
        cell.value[p] =
            GREATER(first[(ground->fields + p - ground->totals) * stride], cell.value[p]);
    return cell;
}

static int64_t cell_at(const ground_axis *axis, int slot, double window_at) {
    const int64_t first = ground_first(axis, window_at);
    return first + ring_index(slot - first, axis->slots);
}

ground_cell ground_seen_cell(const storm_ground *ground, int x_slot, int y_slot) {
    return ground_cell_in(ground, ground->seen, cell_at(&ground->x, x_slot, ground->now.laid_at),
                          cell_at(&ground->y, y_slot, ground->now.laid_at));
}

static double unit_area(const storm_ground *ground) {
    return ground->x.grid->step * ground->y.grid->step;
}

/* A slot serves as the cell's number here, since all the cells of a slot are equally wide. */
void ground_tally_rain(const storm_ground *ground, rain_tally *tally, float rain, int x_slot,
                       int y_slot) {
    if (rain == 0.0f)
        return;
    exact_add(&tally->mass, (double)rain * ground_width(&ground->x, x_slot) *
                                ground_width(&ground->y, y_slot) / unit_area(ground));
    tally->most = GREATER(tally->most, rain);
}

ground_rain ground_with_left_rain(const storm_ground *ground, rain_tally tally) {
    const ground_rain left = ground->now.left_rain;
    return (ground_rain){left.mass + unit_area(ground) * exact_total(tally.mass, ground->team),
                         fmax(left.most, team_max(ground->team, (double)tally.most))};
}

ground_rain ground_total_rain(const storm_ground *ground) {
    rain_tally tally = {0};
    for (int y = ground->band.y; y < ground->band.y + ground->band.ny; y++) {
        const float *rain = ground->seen + ground_row(ground, y, ground->rain);
        for (int x = 0; x < ground->x.slots; x++)
            ground_tally_rain(ground, &tally, rain[x], x, y);
    }
    return ground_with_left_rain(ground, tally);
}

bool ground_is_finite(const storm_ground *ground) {
    bool is_finite = true;
    for (int y = ground->band.y; y < ground->band.y + ground->band.ny; y++)
        is_finite = is_finite && row_is_finite(ground->now.values + ground_row(ground, y, 0),
                                               ground->planes * ground->x.slots, 1);
    for (size_t c = ground->kept.left_count; c < ground->now.left_count; c++)
        is_finite = is_finite && row_is_finite(ground->left[c].value, ground->fields, 1);
    return is_finite;
}

void ground_clear_swaths(storm_ground *ground) {
    for (int y = ground->band.y; y < ground->band.y + ground->band.ny; y++) {
        const size_t swaths = ground_row(ground, y, ground->totals),
                     earlier = ground_row(ground, y, ground->fields);
        float *values = ground->now.values;
        for (size_t at = 0; at < earlier - swaths; at++) {
            values[earlier + at] = fmaxf(values[earlier + at], ground->seen[swaths + at]);
            values[swaths + at] = 0.0f;
        }
    }
    ground_keep(ground);
}
