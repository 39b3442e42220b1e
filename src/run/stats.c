#include "src/run/stats.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "src/io/console.h"
#include "src/io/shared_file.h"
#include "src/run/folder.h"
#include "src/run/schedule.h"

enum { FLOAT_DIGITS = 8, SUM_DIGITS = 12, LINE_BYTES = 2048 };

/* In the air and on the ground, in kg. */
static double statistics_water(const storm_statistics *statistics) {
    double water = statistics->rain_mass;
    for (int species = 0; species < COUNT_OF(statistics->mass); species++)
        water += statistics->mass[species];
    return water;
}

/* Since the first row, as a share. */
static double stats_water_change(const run_stats *stats, const storm_statistics *statistics) {
    const double first = stats->first_water;
    return first > 0.0 ? (statistics_water(statistics) - first) / first : 0.0;
}

typedef struct stats_lines {
    char names[LINE_BYTES], values[LINE_BYTES];
} stats_lines;

static stats_lines make_lines(const run_stats *stats, const storm_case *storm, int64_t step,
                              const storm_statistics *s) {
    const double area = storm->x.face[storm->x.cells] * storm->y.face[storm->y.cells];
    /* clang-format off */
    const struct {
        const char *name;
        double value;
        int digits;
    } columns[] = {
        {"time_min", schedule_minutes(&storm->clock, step), SUM_DIGITS},
        {"step", (double)step, SUM_DIGITS},
        {"w_max_ms", s->w.greatest, FLOAT_DIGITS},     {"w_min_ms", s->w.least, FLOAT_DIGITS},
        {"u_max_ms", s->u.greatest, FLOAT_DIGITS},     {"u_min_ms", s->u.least, FLOAT_DIGITS},
        {"v_max_ms", s->v.greatest, FLOAT_DIGITS},     {"v_min_ms", s->v.least, FLOAT_DIGITS},
        {"thp_max_K", s->theta.greatest, FLOAT_DIGITS}, {"thp_min_K", s->theta.least, FLOAT_DIGITS},
        {"thp_min_lowest_K", s->lowest_theta, FLOAT_DIGITS},
        {"w_max_x_km", 1e-3 * s->updraft_at[0], FLOAT_DIGITS},
        {"w_max_y_km", 1e-3 * s->updraft_at[1], FLOAT_DIGITS},
        {"w_max_z_km", 1e-3 * s->updraft_at[2], FLOAT_DIGITS},
        {"cloud_top_m", s->cloud_top, FLOAT_DIGITS},
        {"qv_max_kgkg", s->most_q[0], FLOAT_DIGITS},   {"qc_max_kgkg", s->most_q[1], FLOAT_DIGITS},
        {"qr_max_kgkg", s->most_q[2], FLOAT_DIGITS},   {"qi_max_kgkg", s->most_q[3], FLOAT_DIGITS},
        {"qs_max_kgkg", s->most_q[4], FLOAT_DIGITS},
        {"rain_max_mm", s->most_rain, FLOAT_DIGITS},
        {"rain_mean_mm", s->rain_mass / area, FLOAT_DIGITS},
        {"qv_mass_kg", s->mass[0], SUM_DIGITS},        {"qc_mass_kg", s->mass[1], SUM_DIGITS},
        {"qr_mass_kg", s->mass[2], SUM_DIGITS},        {"qi_mass_kg", s->mass[3], SUM_DIGITS},
        {"qs_mass_kg", s->mass[4], SUM_DIGITS},        {"rain_total_kg", s->rain_mass, SUM_DIGITS},
        {"water_total_kg", statistics_water(s), SUM_DIGITS},
        {"water_change", stats_water_change(stats, s), FLOAT_DIGITS},
        {"courant", s->courant, FLOAT_DIGITS},
        {"divergence_before", s->divergence_before, FLOAT_DIGITS},
        {"divergence_after", s->divergence_after, FLOAT_DIGITS},
        {"divergence_rounding", s->divergence_rounding, FLOAT_DIGITS},
    };
    /* clang-format on */
    stats_lines lines;
    char *name = lines.names, *value = lines.values;
    for (int c = 0; c < COUNT_OF(columns); c++) {
        const char end = c + 1 < COUNT_OF(columns) ? ',' : '\n';
        name += sprintf(name, "%s%c", columns[c].name, end);
        value +=
            sprintf(value, "%.*g%c", columns[c].digits, columns[c].value + 0.0, end); /* no -0 */
    }
    return lines;
}

pileus_status stats_take(run_stats *stats, const char *text, pileus_error *error) {
    const size_t length = stats->length + strlen(text);
    if (length >= stats->room) {
        char *larger = realloc(stats->text, 2 * length + 1);
        if (!larger)
            return FAIL(error, PILEUS_ERROR_MEMORY, "no memory is left for the statistics");
        stats->text = larger;
        stats->room = 2 * length + 1;
    }
    memcpy(stats->text + stats->length, text, length - stats->length + 1);
    stats->length = length;
    return PILEUS_OK;
}

pileus_status stats_rewrite(const run_stats *stats, const char *folder, pileus_error *error) {
    if (stats->length == 0)
        return PILEUS_OK;
    return pending_write_text(folder_path(folder, STATS_NAME).text, stats->text, error) == PILEUS_OK
               ? PILEUS_OK
               : PILEUS_ERROR_WRITE;
}

/* False if the file is not as it was left, or the row did not fit; no part of it stays. */
static bool append(const run_stats *stats, const char *folder, size_t before) {
    const int descriptor = open(folder_path(folder, STATS_NAME).text, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool is_as_left = lseek(descriptor, 0, SEEK_END) == (off_t)before;
    const bool appended = is_as_left && write_whole(descriptor, stats->text + before,
                                                    stats->length - before, (int64_t)before) == 0;
    if (is_as_left && !appended && ftruncate(descriptor, (off_t)before) != 0)
        console_warning("the last row of %s may be cut short", STATS_NAME);
    return close(descriptor) == 0 && appended;
}

pileus_status stats_add(run_stats *stats, const char *folder, const storm_case *storm, int64_t step,
                        const storm_statistics *statistics, pileus_error *error) {
    const size_t before = stats->length;
    if (before == 0)
        stats->first_water = statistics_water(statistics);
    const stats_lines lines = make_lines(stats, storm, step, statistics);
    if (before == 0)
        TRY(stats_take(stats, lines.names, error));
    TRY(stats_take(stats, lines.values, error));
    return before > 0 && append(stats, folder, before) ? PILEUS_OK
                                                       : stats_rewrite(stats, folder, error);
}

void stats_free(run_stats *stats) {
    free(stats->text);
    *stats = (run_stats){0};
}
