/* From an observed ascent, with its gaps, to a sounding. */
#include "base/common.h"
#include "src/case/air.h"
#include "src/case/sounding_formats.h"

static const double ONE_LEVEL = 10.0;     /* rows within so many metres may share their values */
static const double PRESSURE_NOISE = 1.0; /* hPa */
static const double NOTED_GAP = 1000.0;

/* Fills the gaps in `which` by interpolating linearly in `along`. Rows below its first value get
 * that value. Returns the last row that had a value, or -1. */
static int fill_gaps(ascent *table, int which, int along) {
    int last = -1;
    for (int r = 0; r < table->count; r++) {
        const double *high = table->rows[r].value, *low = last < 0 ? high : table->rows[last].value;
        if (isnan(high[which]))
            continue;
        const double span = high[along] - low[along];
        for (int gap = last + 1; gap < r; gap++) {
            double *row = table->rows[gap].value;
            const double share = span == 0.0 ? 0.0 : (row[along] - low[along]) / span;
            row[which] = low[which] + fmin(fmax(share, 0.0), 1.0) * (high[which] - low[which]);
        }
        last = r;
    }
    return last;
}

/* A dropsonde's rows, and those of some models, go from the top down. */
static void turn_upright(ascent *table) {
    int rises = 0;
    double last = NAN;
    for (int r = 0; r < table->count; r++)
        if (row_has(&table->rows[r], OBSERVED_PRESSURE) &&
            row_has(&table->rows[r], OBSERVED_TEMPERATURE)) {
            const double pressure = table->rows[r].value[OBSERVED_PRESSURE];
            rises += (pressure > last) - (pressure < last);
            last = pressure;
        }
    for (int low = 0, high = table->count - 1; rises > 0 && low < high; low++, high--)
        SWAP(ascent_row, table->rows[low], table->rows[high]);
}

static double vapour_at(const ascent_row *row, double hectopascals) {
    const double dew_point = row->value[OBSERVED_DEW_POINT];
    return isnan(dew_point) ? NAN : saturation_qv(dew_point + T_MELT_D, 100.0 * hectopascals);
}

/* Drops the rows with neither pressure nor height. The others get ln p and a virtual temperature,
 * which the hypsometric equation needs. */
static void prepare_rows(ascent *table) {
    int kept = 0;
    double nearest = P_REFERENCE_D / 100.0; /* the last pressure seen, for rows that have none */
    for (int r = 0; r < table->count; r++) {
        ascent_row row = table->rows[r];
        const bool has_pressure = row_has(&row, OBSERVED_PRESSURE);
        nearest = has_pressure ? row.value[OBSERVED_PRESSURE] : nearest;
        row.value[LOG_PRESSURE] = has_pressure ? exact_log(100.0 * nearest) : NAN;
        row.value[VIRTUAL_TEMPERATURE] = (row.value[OBSERVED_TEMPERATURE] + T_MELT_D) *
                                         virtual_factor(fmax(vapour_at(&row, nearest), 0.0));
        if (has_pressure || row_has(&row, OBSERVED_HEIGHT))
            table->rows[kept++] = row;
    }
    table->count = kept;
}

/* Reports list these levels even where they are under the ground, and some give them a wind. */
static bool is_standard_level(double pressure) {
    return pressure == 1000.0 || pressure == 925.0 || pressure == 850.0 || pressure == 700.0;
}

/* The first row at which anything was observed; `count` if no row has a temperature. */
static int find_ground(const ascent *table) {
    const ascent_row *rows = table->rows;
    int warm = 0;
    while (warm < table->count && !row_has(&rows[warm], OBSERVED_TEMPERATURE))
        warm++;
    for (int r = 0; r < warm && warm < table->count; r++) {
        const double pressure = rows[r].value[OBSERVED_PRESSURE];
        const bool is_observed =
            row_has(&rows[r], OBSERVED_DEW_POINT) || row_has(&rows[r], OBSERVED_SPEED);
        if (pressure == rows[warm].value[OBSERVED_PRESSURE] ||
            (is_observed && !is_standard_level(pressure)))
            return r;
    }
    return warm;
}

/* The pressure at the ground. If it is not listed, it is worked out from the next complete row. */
static double ground_pressure(const ascent *table, int ground) {
    ascent_row row = table->rows[ground];
    for (int r = ground + 1; r < table->count && !row_has(&row, OBSERVED_PRESSURE); r++)
        if (row_has(&table->rows[r], OBSERVED_TEMPERATURE) &&
            row_has(&table->rows[r], OBSERVED_HEIGHT) &&
            row_has(&table->rows[r], OBSERVED_PRESSURE)) {
            row.value[VIRTUAL_TEMPERATURE] = table->rows[r].value[VIRTUAL_TEMPERATURE];
            ascent_place_from(&row, &table->rows[r]);
        }
    return row.value[OBSERVED_PRESSURE];
}

static void drop_rows_under(ascent *table, int ground) {
    const double pressure = ground_pressure(table, ground);
    const double height = table->rows[ground].value[OBSERVED_HEIGHT];
    int kept = 0;
    for (int r = ground; r < table->count; r++) {
        const ascent_row *row = &table->rows[r];
        const bool is_warm = row_has(row, OBSERVED_TEMPERATURE);
        const bool is_under =
            row_has(row, OBSERVED_PRESSURE)
                ? row->value[OBSERVED_PRESSURE] > pressure + (is_warm ? PRESSURE_NOISE : 0.0)
                : row->value[OBSERVED_HEIGHT] < height;
        if (!is_under)
            table->rows[kept++] = *row;
        else if (is_warm && row->value[OBSERVED_HEIGHT] > height)
            tell_warning(table->messages,
                         "%s, line %d: the row is left out, as %g hPa is more than the %g hPa "
                         "of the ground on line %d",
                         table->path, row->line, row->value[OBSERVED_PRESSURE], pressure,
                         table->rows[0].line);
    }
    table->count = kept;
}

static pileus_status start_at_ground(ascent *table, pileus_error *error) {
    turn_upright(table);
    prepare_rows(table);
    const int ground = find_ground(table);
    if (ground == table->count)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s has no row with a pressure, a height and a temperature", table->path);
    TRY(ascent_pass_over_spikes(table, ground, error));
    prepare_rows(table); /* again after each mending, for the virtual temperatures */
    TRY(ascent_mend_ground(table, ground, error));
    prepare_rows(table);
    drop_rows_under(table, ground);
    const int last = fill_gaps(table, VIRTUAL_TEMPERATURE, LOG_PRESSURE);
    if (last < 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s has no temperature above the ground of line %d",
                    table->path, table->rows[0].line);
    for (int r = last + 1; r < table->count; r++)
        table->rows[r].value[VIRTUAL_TEMPERATURE] = table->rows[last].value[VIRTUAL_TEMPERATURE];
    return PILEUS_OK;
}

/* Winds and temperatures are reported apart, so one level may have two rows. */
static void merge_row(ascent_row *level, const ascent_row *row) {
    for (int o = OBSERVED_TEMPERATURE; o < OBSERVED_COUNT; o++)
        if (isnan(level->value[o]))
            level->value[o] = row->value[o];
}

static void keep_rising_rows(ascent *table) {
    int kept = 1;
    for (int r = 1; r < table->count; r++) {
        const ascent_row *row = &table->rows[r];
        ascent_row *last = &table->rows[kept - 1];
        const double rise = row->value[OBSERVED_HEIGHT] - last->value[OBSERVED_HEIGHT];
        const double gain = row->value[OBSERVED_PRESSURE] - last->value[OBSERVED_PRESSURE];
        if (rise > 1e-3)
            table->rows[kept++] = *row;
        else if (rise > -ONE_LEVEL || gain == 0.0)
            merge_row(last, row);
    }
    table->count = kept;
}

static void convert_row(ascent_row *row) {
    double *value = row->value;
    const double pressure = value[OBSERVED_PRESSURE], speed = value[OBSERVED_SPEED];
    const bool has_wind = row_has(row, OBSERVED_DIRECTION) && !isnan(speed);
    const double from = has_wind ? value[OBSERVED_DIRECTION] / 180.0 : 0.0;
    value[THETA] = (value[OBSERVED_TEMPERATURE] + T_MELT_D) / exner_of(100.0 * pressure);
    value[VAPOUR] = vapour_at(row, pressure);
    value[WIND_U] = has_wind ? -speed * exact_cos_pi(from - 0.5) : NAN;
    value[WIND_V] = has_wind ? -speed * exact_cos_pi(from) : NAN;
}

/* Below its first value, a quantity is constant. */
static void note_late_start(const ascent *table, int which, const char *what) {
    int r = 0;
    while (r < table->count - 1 && isnan(table->rows[r].value[which]))
        r++;
    const double gap = table->rows[r].value[OBSERVED_HEIGHT] - table->rows->value[OBSERVED_HEIGHT];
    if (gap > ONE_LEVEL && !isnan(table->rows[r].value[which]))
        tell_notice(table->messages,
                    "the %s of %s begin %.0f m above the ground, on line %d; the air below is "
                    "taken to be well mixed",
                    what, table->path, gap, table->rows[r].line);
}

static void note_early_end(const sounding *profile, int last, const char *what, const char *then) {
    if (last < profile->count && profile->levels[last].z < sounding_top(profile) - NOTED_GAP)
        tell_notice(profile->messages, "the %s of %s end %.0f m above the ground; higher up, %s",
                    what, profile->path, profile->levels[last].z, then);
}

static pileus_status make_levels(ascent *table, sounding *profile, pileus_error *error) {
    const int last_theta = fill_gaps(table, THETA, OBSERVED_HEIGHT);
    const int last_qv = fill_gaps(table, VAPOUR, OBSERVED_HEIGHT);
    const int last_wind = fill_gaps(table, WIND_U, OBSERVED_HEIGHT);
    fill_gaps(table, WIND_V, OBSERVED_HEIGHT);
    if (last_qv < 0 || last_wind < 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s has no row with a %s", profile->path,
                    last_qv < 0 ? "dew point" : "wind");
    profile->count = last_theta + 1;
    for (int r = 0; r < profile->count; r++) {
        const double *row = table->rows[r].value;
        const double *wind = table->rows[r < last_wind ? r : last_wind].value;
        profile->levels[r] = (sounding_level){
            .z = row[OBSERVED_HEIGHT] - table->rows[0].value[OBSERVED_HEIGHT],
            .theta = row[THETA],
            .qv = r <= last_qv ? row[VAPOUR] : fmin(table->rows[last_qv].value[VAPOUR], DRY_QV),
            .u = wind[WIND_U],
            .v = wind[WIND_V]};
    }
    note_early_end(profile, last_qv, "dew points", "the air is dry");
    note_early_end(profile, last_wind, "winds", "the last one holds");
    return PILEUS_OK;
}

pileus_status ascent_to_sounding(ascent *table, sounding *profile, pileus_error *error) {
    TRY(start_at_ground(table, error));
    TRY(ascent_place_rows(table, error));
    keep_rising_rows(table);
    profile->surface_pressure = 100.0 * table->rows[0].value[OBSERVED_PRESSURE];
    if (profile->surface_pressure < 3e4)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s, line %d: the lowest row is at %g hPa, which is too high for the ground",
                    profile->path, table->rows[0].line, profile->surface_pressure / 100.0);
    for (int r = 0; r < table->count; r++)
        convert_row(&table->rows[r]);
    note_late_start(table, THETA, "temperatures");
    note_late_start(table, VAPOUR, "dew points");
    note_late_start(table, WIND_U, "winds");
    return make_levels(table, profile, error);
}
