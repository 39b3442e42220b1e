/* From an observed ascent, with its gaps, to a sounding. */
#include "src/case/air.h"
#include "src/case/sounding_formats.h"
#include "src/io/console.h"

/* Once a row is converted, its places hold these. */
enum {
    LOG_PRESSURE = OBSERVED_PRESSURE,
    HEIGHT = OBSERVED_HEIGHT,
    THETA = OBSERVED_TEMPERATURE,
    QV = OBSERVED_DEW_POINT,
    U = OBSERVED_DIRECTION,
    V = OBSERVED_SPEED
};

static const double MOST_SINKING = 200.0; /* a balloon's, in metres */
static const double NOTED_GAP = 1000.0;

static ascent_row converted(ascent_row row) {
    const double *seen = row.value, pressure = 100.0 * seen[OBSERVED_PRESSURE];
    const double dew_point = seen[OBSERVED_DEW_POINT], speed = seen[OBSERVED_SPEED];
    const bool has_wind = !isnan(seen[OBSERVED_DIRECTION]) && !isnan(speed);
    const double from = has_wind ? seen[OBSERVED_DIRECTION] / 180.0 : 0.0;
    return (ascent_row){
        {[LOG_PRESSURE] = exact_log(pressure),
         [HEIGHT] = seen[OBSERVED_HEIGHT],
         [THETA] = (seen[OBSERVED_TEMPERATURE] + FREEZING) / exner_of(pressure),
         [QV] = isnan(dew_point) ? NAN : saturation_qv(dew_point + FREEZING, pressure),
         [U] = has_wind ? -speed * exact_cos_pi(from - 0.5) : NAN,
         [V] = has_wind ? -speed * exact_cos_pi(from) : NAN},
        row.line};
}

/* Fills the gaps of one quantity, linearly in another, and below its first value with that value.
 * Returns the last row that had one, or -1. */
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

/* The ground is the first row with a pressure, a height and a temperature. */
static void convert_from_ground(ascent *table, sounding *profile) {
    int kept = 0;
    for (int r = 0; r < table->count; r++) {
        const double *seen = table->rows[r].value;
        if (isnan(seen[OBSERVED_PRESSURE]) ||
            (kept == 0 && (isnan(seen[OBSERVED_HEIGHT]) || isnan(seen[OBSERVED_TEMPERATURE]))))
            continue;
        if (kept == 0)
            profile->surface_pressure = 100.0 * seen[OBSERVED_PRESSURE];
        table->rows[kept++] = converted(table->rows[r]);
    }
    table->count = kept;
    table->count = fill_gaps(table, HEIGHT, LOG_PRESSURE) + 1;
}

static pileus_status keep_rising_rows(ascent *table, const char *path, pileus_error *error) {
    int kept = table->count > 0;
    for (int r = 1; r < table->count; r++) {
        const double height = table->rows[r].value[HEIGHT];
        const double last = table->rows[kept - 1].value[HEIGHT];
        if (height < last - MOST_SINKING)
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "%s, line %d: the height falls from %g to %g m; the rows must be one "
                        "ascent, from the ground up",
                        path, table->rows[r].line, last, height);
        if (height > last + 1e-3)
            table->rows[kept++] = table->rows[r];
    }
    table->count = kept;
    return PILEUS_OK;
}

static void note_early_end(const sounding *profile, int last, const char *what, const char *then) {
    if (last < profile->count && profile->levels[last].z < sounding_top(profile) - NOTED_GAP)
        console_notice("the %s of %s end %.0f m above the ground; higher up, %s", what,
                       profile->path, profile->levels[last].z, then);
}

pileus_status ascent_to_sounding(ascent *table, sounding *profile, pileus_error *error) {
    convert_from_ground(table, profile);
    TRY(keep_rising_rows(table, profile->path, error));
    const int last_theta = fill_gaps(table, THETA, HEIGHT), last_qv = fill_gaps(table, QV, HEIGHT);
    const int last_wind = fill_gaps(table, U, HEIGHT);
    fill_gaps(table, V, HEIGHT);
    if (last_theta < 0 || last_qv < 0 || last_wind < 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s has no row with a %s", profile->path,
                    last_theta < 0 ? "pressure, a height and a temperature"
                    : last_qv < 0  ? "dew point"
                                   : "wind");
    if (profile->surface_pressure < 3e4)
        return FAIL(
            error, PILEUS_ERROR_INPUT,
            "%s, line %d: the first full row is at %g hPa, which is too high for the ground",
            profile->path, table->rows[0].line, profile->surface_pressure / 100.0);
    profile->count = last_theta + 1;
    for (int r = 0; r < profile->count; r++) {
        const double *row = table->rows[r].value;
        const double *wind = table->rows[r < last_wind ? r : last_wind].value;
        profile->levels[r] = (sounding_level){
            .z = row[HEIGHT] - table->rows[0].value[HEIGHT],
            .theta = row[THETA],
            .qv = r <= last_qv ? row[QV] : fmin(table->rows[last_qv].value[QV], DRY_QV),
            .u = wind[U],
            .v = wind[V]};
    }
    note_early_end(profile, last_qv, "dew points", "the air is dry");
    note_early_end(profile, last_wind, "winds", "the last one holds");
    return PILEUS_OK;
}
