/* From an observed ascent, with its gaps, to a sounding. */
#include "base/common.h"
#include "src/case/sounding_formats.h"

static const double ONE_LEVEL = 10.0;     /* rows within so many metres may share their values */
static const double PRESSURE_NOISE = 1.0; /* hPa */
static const double NOTED_GAP = 1000.0;

/* Fills the gaps in `which` by interpolating linearly in `along`. Rows below its first value get
 * that value. Returns the last row that had a value, or -1. */
static int fill_gaps(ascent *table, row_value which, row_value along) {
    int last = -1;
    for (int r = 0; r < table->count; r++) {
        const ascent_row *high = &table->rows[r], *low = last < 0 ? high : &table->rows[last];
        if (isnan(high->value[which]))
            continue;
        for (ascent_row *gap = &table->rows[last + 1]; gap < high; gap++) {
            const double share = fmin(fmax(share_of(low, gap, high, along), 0.0), 1.0);
            gap->value[which] = at_share(low, high, share, which);
        }
        last = r;
    }
    return last;
}

/* A dropsonde's rows, and those of some models, go from the top down. */
static void turn_upright(ascent *table) {
    int rises = 0;
    double last = NAN;
    for (const ascent_row *row = table->rows; row < table->rows + table->count; row++)
        if (is_known(row->pressure) && is_known(row->temperature)) {
            rises += (row->pressure > last) - (row->pressure < last);
            last = row->pressure;
        }
    for (int low = 0, high = table->count - 1; rises > 0 && low < high; low++, high--)
        SWAP(ascent_row, table->rows[low], table->rows[high]);
}

static double vapour_at(const ascent_row *row, double hectopascals) {
    const double dew_point = row->dew_point;
    return isnan(dew_point) ? NAN : saturation_qv(dew_point + T_MELT_D, 100.0 * hectopascals);
}

/* Drops the rows with neither pressure nor height. The others get ln p and a virtual temperature,
 * which the hypsometric equation needs. */
static void prepare_rows(ascent *table) {
    int kept = 0;
    double nearest = P_REFERENCE_D / 100.0; /* the last pressure seen, for rows that have none */
    for (int r = 0; r < table->count; r++) {
        ascent_row row = table->rows[r];
        const bool has_pressure = is_known(row.pressure);
        nearest = has_pressure ? row.pressure : nearest;
        row.log_pressure = has_pressure ? exact_log(100.0 * nearest) : NAN;
        row.virtual_temperature =
            (row.temperature + T_MELT_D) * virtual_factor(fmax(vapour_at(&row, nearest), 0.0));
        if (has_pressure || is_known(row.height))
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
    while (warm < table->count && isnan(rows[warm].temperature))
        warm++;
    for (int r = 0; r < warm && warm < table->count; r++) {
        const bool is_observed = is_known(rows[r].dew_point) || is_known(rows[r].speed);
        if (rows[r].pressure == rows[warm].pressure ||
            (is_observed && !is_standard_level(rows[r].pressure)))
            return r;
    }
    return warm;
}

/* The pressure at the ground. If it is not listed, it is worked out from the next complete row. */
static double ground_pressure(const ascent *table, int ground) {
    ascent_row row = table->rows[ground];
    for (int r = ground + 1; r < table->count && isnan(row.pressure); r++)
        if (is_placed(&table->rows[r]) && is_known(table->rows[r].temperature)) {
            row.virtual_temperature = table->rows[r].virtual_temperature;
            ascent_place_from(&row, &table->rows[r]);
        }
    return row.pressure;
}

static void drop_rows_under(ascent *table, int ground) {
    const double pressure = ground_pressure(table, ground);
    const double height = table->rows[ground].height;
    int kept = 0;
    for (int r = ground; r < table->count; r++) {
        const ascent_row *row = &table->rows[r];
        const bool is_warm = is_known(row->temperature);
        const bool is_under = is_known(row->pressure)
                                  ? row->pressure > pressure + (is_warm ? PRESSURE_NOISE : 0.0)
                                  : row->height < height;
        if (!is_under)
            table->rows[kept++] = *row;
        else if (is_warm && row->height > height)
            tell_warning(table->messages,
                         "%s, line %d: the row is left out, as %g hPa is more than the %g hPa "
                         "of the ground on line %d",
                         table->path, row->line, row->pressure, pressure, table->rows[0].line);
    }
    table->count = kept;
}

static pileus_status start_at_ground(ascent *table, pileus_error *error) {
    turn_upright(table);
    prepare_rows(table);
    const int ground = find_ground(table);
    if (ground == table->count)
        return BAD_INPUT(error, "%s has no row with a pressure, a height and a temperature",
                         table->path);
    TRY(ascent_pass_over_spikes(table, ground, error));
    prepare_rows(table); /* again after each mending, for the virtual temperatures */
    TRY(ascent_mend_ground(table, ground, error));
    prepare_rows(table);
    drop_rows_under(table, ground);
    const int last = fill_gaps(table, VIRTUAL_TEMPERATURE, LOG_PRESSURE);
    if (last < 0)
        return BAD_INPUT(error, "%s has no temperature above the ground of line %d", table->path,
                         table->rows[0].line);
    for (int r = last + 1; r < table->count; r++)
        table->rows[r].virtual_temperature = table->rows[last].virtual_temperature;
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
        const double rise = row->height - last->height;
        const double gain = row->pressure - last->pressure;
        if (rise > 1e-3)
            table->rows[kept++] = *row;
        else if (rise > -ONE_LEVEL || gain == 0.0)
            merge_row(last, row);
    }
    table->count = kept;
}

static void convert_row(ascent_row *row) {
    const bool has_wind = is_known(row->direction) && is_known(row->speed);
    const double from = has_wind ? row->direction / 180.0 : 0.0;
    row->theta = (row->temperature + T_MELT_D) / exner_of(100.0 * row->pressure);
    row->qv = vapour_at(row, row->pressure);
    row->u = has_wind ? -row->speed * exact_cos_pi(from - 0.5) : NAN;
    row->v = has_wind ? -row->speed * exact_cos_pi(from) : NAN;
}

/* Below its first value, a quantity is constant. */
static void note_late_start(const ascent *table, row_value which, const char *what) {
    int r = 0;
    while (r < table->count - 1 && isnan(table->rows[r].value[which]))
        r++;
    const double gap = table->rows[r].height - table->rows->height;
    if (gap > ONE_LEVEL && !isnan(table->rows[r].value[which]))
        tell_notice(table->messages,
                    "the %s of %s begin %.0f m above the ground, on line %d; the air below is "
                    "taken to be well mixed",
                    what, table->path, gap, table->rows[r].line);
}

static void note_early_end(const sounding *profile, int last, const char *what, const char *then) {
    if (last >= 0 && last < profile->count &&
        profile->levels[last].z < sounding_top(profile) - NOTED_GAP)
        tell_notice(profile->messages, "the %s of %s end %.0f m above the ground; higher up, %s",
                    what, profile->path, profile->levels[last].z, then);
}

static pileus_status make_levels(ascent *table, sounding *profile, pileus_error *error) {
    static const ascent_row CALM = {.u = 0.0, .v = 0.0};
    const int last_theta = fill_gaps(table, THETA, OBSERVED_HEIGHT);
    const int last_qv = fill_gaps(table, VAPOUR, OBSERVED_HEIGHT);
    const int last_wind = fill_gaps(table, WIND_U, OBSERVED_HEIGHT);
    fill_gaps(table, WIND_V, OBSERVED_HEIGHT);
    if (last_qv < 0)
        return BAD_INPUT(error, "%s has no row with a dew point", profile->path);
    profile->count = last_theta + 1;
    for (int r = 0; r < profile->count; r++) {
        const ascent_row *row = &table->rows[r],
                         *wind = last_wind < 0 ? &CALM : &table->rows[LESSER(r, last_wind)];
        const double qv = r <= last_qv ? row->qv : fmin(table->rows[last_qv].qv, DRY_QV);
        profile->levels[r] = (sounding_level){
            row->height - table->rows->height, row->theta, qv, wind->u, wind->v, 0.0};
    }
    profile->wind_top = last_wind < 0 ? -1.0 : table->rows[last_wind].height - table->rows->height;
    profile->vapour_top = table->rows[last_qv].height - table->rows->height;
    note_early_end(profile, last_qv, "dew points", "the air is dry");
    note_early_end(profile, last_wind, "winds", "the last one holds");
    return PILEUS_OK;
}

pileus_status ascent_to_sounding(ascent *table, sounding *profile, pileus_error *error) {
    TRY(start_at_ground(table, error));
    TRY(ascent_place_rows(table, error));
    keep_rising_rows(table);
    profile->surface_pressure = 100.0 * table->rows[0].pressure;
    if (profile->surface_pressure < 3e4)
        return BAD_INPUT(
            error, "%s, line %d: the lowest row is at %g hPa, which is too high for the ground",
            profile->path, table->rows[0].line, profile->surface_pressure / 100.0);
    for (int r = 0; r < table->count; r++)
        convert_row(&table->rows[r]);
    note_late_start(table, THETA, "temperatures");
    note_late_start(table, VAPOUR, "dew points");
    note_late_start(table, WIND_U, "winds");
    return make_levels(table, profile, error);
}
