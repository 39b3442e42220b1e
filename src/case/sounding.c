/* Telling the formats apart, and WRF's and CM1's input_sounding. */

#include "base/memory.h"
#include "src/case/sounding_formats.h"
#include "src/io/numbers.h"

enum { SURFACE_COLUMNS = 3, LEVEL_COLUMNS = 5, SINGLE_COLUMN_MODEL_COLUMNS = 6 };

/* In g/kg. Profiles taken from a model may have slightly negative vapour, which is read as 0. */
#define LEAST_VAPOUR (-0.05)

bool sounding_next_line(sounding_text *text) {
    while (text->rest.first) {
        text->line = span_take(&text->rest, "\n");
        text->place.number++;
        if (!span_is_empty(span_trimmed(text->line)))
            return true;
    }
    text->line = (text_span){0};
    return false;
}

pileus_status sounding_number(const sounding_text *text, text_span word, const quantity *kind,
                              double *number, pileus_error *error) {
    if (!parse_real(word, (number_style){0}, number))
        return refuse_number(&text->place, word, kind->what, error);
    if (*number < kind->least || *number > kind->most)
        return REFUSE(&text->place, error, "the %s is %g, which is not within %g to %g %s",
                      kind->what, *number, kind->least, kind->most, kind->unit);
    return PILEUS_OK;
}

/* Returns the count of numbers. Blanks and commas separate them, and ! or # begins a comment. */
static int split_row(text_span line, text_span words[LEVEL_COLUMNS]) {
    int count = 0;
    for (text_span rest = span_take(&line, "!#"); rest.first;) {
        const text_span word = span_take(&rest, " \t\f\x1a,");
        if (!span_is_empty(word) && count++ < LEVEL_COLUMNS)
            words[count - 1] = word;
    }
    return count;
}

static pileus_status refuse_row(const sounding_text *text, bool is_surface, int count,
                                pileus_error *error) {
    const text_span line = span_trimmed(text->line);
    if (is_surface && !is_digit(*line.first))
        return REFUSE(&text->place, error,
                      "\"%.*s\" begins no input_sounding, and no table of Wyoming's or the SPC's "
                      "follows; docs/soundings.md shows the formats",
                      SHOWN(line));
    if (span_find(line, ",") && !span_find(line, ".") && count > SURFACE_COLUMNS)
        return REFUSE(&text->place, error, "write decimals with a point, not a comma");
    if (is_surface && count == SINGLE_COLUMN_MODEL_COLUMNS)
        return REFUSE(&text->place, error,
                      "six columns are the layout of WRF's single-column model, which has other "
                      "units; here it must be pressure (hPa), theta (K) and vapour (g/kg)");
    return REFUSE(&text->place, error, "there are %d columns, where there must be %s", count,
                  is_surface ? "3: pressure (hPa), theta (K) and vapour (g/kg)"
                             : "5: height (m), theta (K), vapour (g/kg), u and v (m/s)");
}

static bool is_same_level(const sounding_level *a, const sounding_level *b) {
    return a->z == b->z && a->theta == b->theta && a->qv == b->qv && a->u == b->u && a->v == b->v;
}

/* The surface's row has no wind, so it takes the next row's. A row at a height of 0 replaces it.
 * Rows under the ground are skipped, and so is a row that repeats the one before. */
static pileus_status add_level(const sounding_text *text, const text_span *words, int *rows,
                               sounding *profile, pileus_error *error) {
    static const quantity PRESSURE = {"surface pressure", "hPa", 300, MOST_PRESSURE};
    static const quantity COLUMNS[LEVEL_COLUMNS] = {{"height", "m", -500, 2e5},
                                                    {"potential temperature", "K", 150, 1e5},
                                                    {"vapour", "g/kg", LEAST_VAPOUR, 60},
                                                    {"wind u", "m/s", -200, 200},
                                                    {"wind v", "m/s", -200, 200}};
    const bool is_surface = *rows == 0;
    double row[LEVEL_COLUMNS] = {0};
    for (int c = 0; c < (is_surface ? SURFACE_COLUMNS : LEVEL_COLUMNS); c++)
        TRY(sounding_number(text, words[c], is_surface && c == 0 ? &PRESSURE : &COLUMNS[c], &row[c],
                            error));
    const sounding_level level = {
        is_surface ? 0.0 : row[0], row[1], fmax(row[2], 0.0) / 1e3, row[3], row[4], 0.0};
    if (is_surface)
        profile->surface_pressure = 100.0 * row[0];
    if (*rows == 1 ? level.z < 0.0
                   : *rows > 1 && is_same_level(&level, &profile->levels[profile->count - 1]))
        return PILEUS_OK;
    if ((*rows)++ == 1) {
        profile->levels[0].u = level.u;
        profile->levels[0].v = level.v;
        profile->count = level.z > 0.0;
    }
    if (profile->count > 0 && level.z < sounding_top(profile) + 1e-3)
        return REFUSE(&text->place, error, "the height of %g m is not above the last, of %g m",
                      level.z, sounding_top(profile));
    profile->levels[profile->count++] = level;
    return PILEUS_OK;
}

static void doubt_vapour(const sounding *profile) {
    const sounding_level *ground = profile->levels;
    if (ground->qv > 0.0 && ground->qv < 5e-5 && ground->theta > 260.0)
        tell_warning(profile->messages,
                     "%s has only %g g/kg of vapour at the ground; is it in kg/kg?", profile->path,
                     1e3 * ground->qv);
}

static pileus_status read_idealised(sounding_text *text, sounding *profile, pileus_error *error) {
    for (int rows = 0; sounding_next_line(text);) {
        text_span words[LEVEL_COLUMNS];
        const int count = split_row(text->line, words);
        if (count == 0)
            continue;
        const bool is_surface = rows == 0;
        if (count != (is_surface ? SURFACE_COLUMNS : LEVEL_COLUMNS) ||
            (is_surface && is_letter(*words[0].first)))
            return refuse_row(text, is_surface, count, error);
        TRY(add_level(text, words, &rows, profile, error));
    }
    doubt_vapour(profile);
    return PILEUS_OK;
}

pileus_status sounding_read(const char *path, const char *whole, const messenger *messages,
                            sounding *profile, pileus_error *error) {
    *profile = (sounding){
        .path = path, .messages = messages, .wind_top = INFINITY, .vapour_top = INFINITY};
    sounding_text start = {.place.path = path, .rest = span_of(whole), .row_room = 1};
    for (sounding_text counted = start; sounding_next_line(&counted);)
        start.row_room++;
    if (start.row_room > MOST_SOUNDING_ROWS + 1)
        return BAD_INPUT(error, "%s has more than %d lines, the limit", path, MOST_SOUNDING_ROWS);
    TRY(ALLOCATE(profile->levels, start.row_room, error));
    sounding_text table = start;
    while (sounding_next_line(&table) && !ascent_begins(&table))
        continue;
    TRY(table.line.first ? ascent_read(&table, profile, error)
                         : read_idealised(&start, profile, error));
    if (profile->count < 2)
        return BAD_INPUT(error, "%s has no level above the ground", path);
    profile->wind_top = fmin(profile->wind_top, sounding_top(profile));
    sounding_balance(profile);
    return PILEUS_OK;
}
