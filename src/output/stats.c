/* FOLDER/stats.csv */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "src/io/shared_file.h"
#include "src/output/output.h"

enum { FLOAT_DIGITS = 8, SUM_DIGITS = 12 };

/* Adding 0 gives a zero one sign. */
static void add_column(stats_lines *lines, const char *name, const char *suffix, double value,
                       int digits) {
    const size_t names = strlen(lines->names), values = strlen(lines->values);
    snprintf(lines->names + names, STATS_LINE_BYTES - names, "%s%s,", name, suffix);
    snprintf(lines->values + values, STATS_LINE_BYTES - values, "%.*g,", digits, value + 0.0);
}

static void add_value(stats_lines *lines, const char *name, double value) {
    add_column(lines, name, "", value, FLOAT_DIGITS);
}

static void add_water(stats_lines *lines, const field_table *table, const char *suffix,
                      const double *values, int digits) {
    for (int f = 0; f < table->count; f++)
        if (field_is(table, f, IS_CARRIED | IS_WATER) &&
            (table->has[f] || field_is(table, f, IS_ALWAYS_LISTED)))
            add_column(lines, table->row[f].name, suffix, values[f], digits);
}

static void add_air(stats_lines *lines, const storm_statistics *s) {
    add_value(lines, "w_max_ms", s->w.greatest);
    add_value(lines, "w_min_ms", s->w.least);
    add_value(lines, "u_max_ms", s->u.greatest);
    add_value(lines, "u_min_ms", s->u.least);
    add_value(lines, "v_max_ms", s->v.greatest);
    add_value(lines, "v_min_ms", s->v.least);
    add_value(lines, "thp_max_K", s->theta.greatest);
    add_value(lines, "thp_min_K", s->theta.least);
    add_value(lines, "thp_min_lowest_K", s->lowest_theta);
    add_value(lines, "w_max_x_km", 1e-3 * s->updraft_at[0]);
    add_value(lines, "w_max_y_km", 1e-3 * s->updraft_at[1]);
    add_value(lines, "w_max_z_km", 1e-3 * s->updraft_at[2]);
    add_value(lines, "cloud_top_m", s->cloud_top);
}

static void add_storm(stats_lines *lines, const storm_statistics *s) {
    add_value(lines, "uh_max_m2s2", s->updraft_helicity);
    add_value(lines, "zvort_max_lowest_s1", s->lowest_vorticity);
    add_value(lines, "cold_pool_area_km2", 1e-6 * s->cold_pool.area);
    add_value(lines, "cold_pool_depth_mean_m", s->cold_pool.mean_depth);
    add_value(lines, "cold_pool_depth_max_m", s->cold_pool.greatest_depth);
}

static void add_frame(stats_lines *lines, const storm_state *state, const case_clock *clock) {
    const double seconds = state_seconds(state, clock);
    add_value(lines, "frame_u_ms", (double)state->frame.velocity[0]);
    add_value(lines, "frame_v_ms", (double)state->frame.velocity[1]);
    add_value(lines, "frame_x_km", 1e-3 * frame_place(&state->frame, 0, seconds));
    add_value(lines, "frame_y_km", 1e-3 * frame_place(&state->frame, 1, seconds));
}

/* A new column goes at the end, where the rows of a stored run can be filled up. */
stats_lines stats_make_lines(const run_output *output, const storm_state *state,
                             const storm_statistics *s) {
    const storm_case *storm = output->storm;
    const double area = storm->x.face[storm->x.cells] * storm->y.face[storm->y.cells];
    const double first = output->first_water;
    const field_table table = field_table_of(storm);
    stats_lines lines = {"", ""};
    add_column(&lines, "time_min", "", state_minutes(state, &storm->clock), SUM_DIGITS);
    add_column(&lines, "step", "", (double)state->step, SUM_DIGITS);
    add_air(&lines, s);
    add_water(&lines, &table, "_max_kgkg", s->most, FLOAT_DIGITS);
    add_value(&lines, "rain_max_mm", s->most_rain);
    add_value(&lines, "rain_mean_mm", s->rain_mass / area);
    add_water(&lines, &table, "_mass_kg", s->mass, SUM_DIGITS);
    add_column(&lines, "rain_total_kg", "", s->rain_mass, SUM_DIGITS);
    add_column(&lines, "water_total_kg", "", statistics_water(s), SUM_DIGITS);
    add_value(&lines, "water_change", first > 0.0 ? (statistics_water(s) - first) / first : 0.0);
    add_value(&lines, "courant", s->courant);
    add_value(&lines, "divergence_before", s->divergence_before);
    add_value(&lines, "divergence_after", s->divergence_after);
    add_value(&lines, "divergence_rounding", s->divergence_rounding);
    add_storm(&lines, s);
    add_frame(&lines, state, &storm->clock);
    lines.names[strlen(lines.names) - 1] = lines.values[strlen(lines.values) - 1] = '\n';
    return lines;
}

static stats_lines heading_of(const storm_case *storm) {
    return stats_make_lines(&(run_output){.storm = storm}, &(storm_state){0},
                            &(storm_statistics){0});
}

static int count_commas(const char *line) {
    int commas = 0;
    for (; *line && *line != '\n'; line++)
        commas += *line == ',';
    return commas;
}

static pileus_status add_text(run_journal *journal, const char *text, pileus_error *error) {
    return journal_add(journal, text, strlen(text), error);
}

/* The saved rows themselves stay as they are, since the checkpoints hold their hashes. */
static pileus_status fill_up_rows(run_output *output, pileus_error *error) {
    run_journal *text = &output->stats_text;
    journal_cut(text, 0);
    if (output->stats.length == 0)
        return PILEUS_OK;
    const stats_lines heading = heading_of(output->storm);
    const int commas = count_commas(heading.names);
    TRY(add_text(text, heading.names, error));
    for (const char *end = strchr(output->stats.bytes, '\n'); end && end[1];
         end = strchr(end + 1, '\n')) {
        TRY(journal_add(text, end + 1, strcspn(end + 1, "\n"), error));
        for (int comma = count_commas(end + 1); comma < commas; comma++)
            TRY(add_text(text, ",nan", error));
        TRY(add_text(text, "\n", error));
    }
    return PILEUS_OK;
}

/* Whether the file has the text's bytes from `first` on, in their place. */
static bool file_agrees(const run_journal *text, size_t first, const char *path) {
    AUTO(close_descriptor) const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool agrees = descriptor >= 0;
    char piece[STATS_LINE_BYTES];
    for (size_t at = first; at < text->length && agrees; at += sizeof piece) {
        const size_t bytes = LESSER(sizeof piece, text->length - at);
        agrees = read_whole(descriptor, piece, bytes, (int64_t)at) == 0 &&
                 memcmp(piece, text->bytes + at, bytes) == 0;
    }
    return agrees;
}

static pileus_status rewrite(const run_output *output, pileus_error *error) {
    const run_journal *text = &output->stats_text;
    TRY(folder_check_file(output->folder, STATS_NAME, error));
    return text->length > 0 ? run_file_write(folder_path(output->folder, STATS_NAME).text,
                                             text->bytes, text->length, error)
                            : folder_remove(output->folder, STATS_NAME, error);
}

pileus_status stats_mend(run_output *output, bool keeps_later_rows, pileus_error *error) {
    const text_value path = folder_path(output->folder, STATS_NAME);
    TRY(fill_up_rows(output, error));
    return keeps_later_rows && file_agrees(&output->stats_text, 0, path.text)
               ? PILEUS_OK
               : rewrite(output, error);
}

static pileus_status add_line(run_output *output, const char *line, pileus_error *error) {
    TRY(add_text(&output->stats, line, error));
    return add_text(&output->stats_text, line, error);
}

pileus_status stats_add(run_output *output, const storm_state *state,
                        const storm_statistics *statistics, pileus_error *error) {
    const text_value path = folder_path(output->folder, STATS_NAME);
    const run_journal *text = &output->stats_text;
    const size_t before = text->length;
    const stats_lines lines = stats_make_lines(output, state, statistics);
    if (before == 0)
        TRY(add_line(output, lines.names, error));
    TRY(add_line(output, lines.values, error));
    const bool is_there =
        (before > 0 && journal_append(text, before, path.text, false, output->team->messages)) ||
        file_agrees(text, before, path.text);
    return is_there ? PILEUS_OK : rewrite(output, error);
}

/* A file that is longer than the text is left alone, because an earlier run wrote those rows. */
void stats_cut(run_output *output, size_t length) {
    const text_value path = folder_path(output->folder, STATS_NAME);
    run_journal *text = &output->stats_text;
    const size_t kept = text->length - (output->stats.length - length);
    struct stat file;
    if (kept < text->length && stat(path.text, &file) == 0 &&
        (size_t)file.st_size == text->length && truncate(path.text, (off_t)kept) != 0)
        tell_warning(output->team->messages,
                     "the last rows of %s may be wrong, and cannot be removed", path.text);
    journal_cut(&output->stats, length);
    journal_cut(text, kept);
}

/* An earlier release may have written fewer columns, and another scheme has other species. */
pileus_status stats_check_columns(const run_output *output, pileus_error *error) {
    const text_value path = folder_path(output->folder, STATS_NAME);
    char line[STATS_LINE_BYTES] = "";
    AUTO(close_stream) FILE *file = fopen(path.text, "r");
    bool has_others = file && fgets(line, sizeof line, file);
    storm_case other = *output->storm;
    for (int s = 0; has_others && (other.microphysics = scheme_at(s)); s++) {
        const stats_lines own = heading_of(&other);
        has_others = strncmp(line, own.names, strcspn(line, "\r\n")) != 0;
    }
    return has_others ? BAD_INPUT(error,
                                  "%s has columns that no run of Pileus wrote; name another "
                                  "folder, or move that file away",
                                  path.text)
                      : PILEUS_OK;
}

double stats_last_minute(const char *folder) {
    AUTO(close_stream) FILE *file = fopen(folder_path(folder, STATS_NAME).text, "r");
    char line[STATS_LINE_BYTES];
    double minute = 0.0;
    while (file && fgets(line, sizeof line, file)) {
        char *end = NULL;
        const double value = strtod(line, &end);
        if (end > line && *end == ',' && strchr(end, '\n') && isfinite(value))
            minute = value;
    }
    return minute;
}
