/* Reads a CSV file of parcels. */
#include <stdlib.h>

#include "base/common.h"
#include "src/case/parts.h"
#include "src/case/places.h"
#include "src/io/csv.h"

enum { COLUMN_X, COLUMN_Y, COLUMN_Z, COLUMN_MINUTE, COLUMNS, NO_COLUMN = -1 };
enum { MOST_TITLE_LINES = 100 };

static const char *const NAMES[COLUMNS] = {"x", "y", "z", "minute"};
static const double LATEST_MINUTE = 1e8;

/* A parcel that is no deeper in the ground, in metres, starts on it. That allows for rounding. */
static const double GROUND_TOLERANCE = 0.01;

typedef struct release_reader {
    csv_reader csv;
    const storm_case *storm;
    int header_cells, column[COLUMNS];
} release_reader;

/* The name may be followed by its unit, as in x_m or "x (m)". NumPy puts # before the first. */
static bool names_column(text_span cell, int column) {
    if (!span_begins(cell, NAMES[column]))
        return false;
    const text_span unit = span_trimmed((text_span){cell.first + strlen(NAMES[column]), cell.end});
    return span_is_empty(unit) ||
           word_is_listed(unit, column == COLUMN_MINUTE ? "s (min) [min]" : "_m (m) [m] /m");
}

static int column_named(text_span cell) {
    for (int c = 0; c < COLUMNS; c++)
        if (names_column(cell, c))
            return c;
    return NO_COLUMN;
}

/* Whether the line is a header, with one of the separators. If so, it becomes the reader's row. */
static bool take_header(csv_reader *csv, const char *line, int64_t number) {
    for (const char *separator = ",;\t "; *separator; separator++) {
        csv->separator = *separator;
        csv->next = line + strspn(line, "#%");
        csv->lines_read = number - 1;
        if (csv_next_row(csv, NULL) != PILEUS_OK)
            continue;
        unsigned found = 0;
        for (int c = 0; c < csv->count; c++)
            found |= 1U << (column_named(csv->cell[c]) + 1);
        if (__builtin_popcount(found >> 1) >= 2)
            return true;
    }
    return false;
}

/* A comment may name the columns too, so it is the header only if no other line is. */
static pileus_status find_header(csv_reader *csv, const char *text, pileus_error *error) {
    const char *line = text, *header = NULL;
    int64_t header_number = 0;
    for (int64_t number = 1; *line && number <= MOST_TITLE_LINES; number++) {
        if (take_header(csv, line, number)) {
            header = line;
            header_number = number;
        }
        if (header == line && !strchr("#%", *line))
            break;
        line = strchrnul(line, '\n');
        line += *line != '\0';
    }
    if (header && take_header(csv, header, header_number))
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "%s has no header that names the columns x, y and z, which are in metres; "
                     "make its first line x,y,z or x,y,z,minute",
                     csv->place.path);
}

static pileus_status read_header(release_reader *r, const char *text, const messenger *messages,
                                 pileus_error *error) {
    csv_reader *csv = &r->csv;
    TRY(find_header(csv, text, error));
    r->header_cells = csv->count;
    text_span timelike = {0};
    for (int c = 0; c < csv->count; c++) {
        const int column = column_named(csv->cell[c]);
        if (column != NO_COLUMN && r->column[column] != NO_COLUMN)
            return REFUSE(&csv->place, error, "there are two columns %s", NAMES[column]);
        if (column != NO_COLUMN)
            r->column[column] = c;
        else if (word_is_listed(csv->cell[c], "t t0 t_* time* min* sec* hour* release* start*"))
            timelike = csv->cell[c];
    }
    for (int c = COLUMN_X; c <= COLUMN_Z; c++)
        if (r->column[c] == NO_COLUMN && axis_of(r->storm, c)->cells > 1)
            return REFUSE(&csv->place, error, "there is no column %s, which is in metres",
                          NAMES[c]);
    if (timelike.first && r->column[COLUMN_MINUTE] == NO_COLUMN)
        tell_warning(messages,
                     "%s has a column '%.*s', which is not used; only one named minute gives the "
                     "time of a release",
                     csv->place.path, SHOWN(timelike));
    return PILEUS_OK;
}

static pileus_status read_place(release_reader *r, int along, float *place, pileus_error *error) {
    const case_axis *axis = axis_of(r->storm, along);
    const double length = axis->face[axis->cells];
    double metres = 0.5 * length;
    if (r->column[along] != NO_COLUMN)
        TRY(csv_number(&r->csv, r->column[along], NAMES[along], &metres, error));
    if (metres < 0.0 || metres > length * (1.0 + 1e-7))
        return REFUSE(&r->csv.place, error,
                      "%s = %.9g lies outside the grid, which runs from 0 to %.9g m", NAMES[along],
                      metres, length);
    *place = (float)(metres + 0.0);
    return PILEUS_OK;
}

static pileus_status check_above_ground(const release_reader *r, const float *place,
                                        pileus_error *error) {
    const double x = (double)place[COLUMN_X], y = (double)place[COLUMN_Y],
                 z = (double)place[COLUMN_Z],
                 ground = face_height(column_through(r->storm, x, y), 0);
    if (z >= ground - GROUND_TOLERANCE)
        return PILEUS_OK;
    return REFUSE(&r->csv.place, error,
                  "z = %.7g lies under the ground, which is %.2f m high at x = %.7g, y = %.7g; "
                  "heights count from z = 0, so add the ground's height, or release a box, which "
                  "follows the ground",
                  z, ground, x, y);
}

static pileus_status read_row(release_reader *r, parcel_release *release, pileus_error *error) {
    csv_reader *csv = &r->csv;
    if (csv->count > r->header_cells)
        return REFUSE(&csv->place, error, "there are %d cells under a header of %d%s", csv->count,
                      r->header_cells,
                      csv->separator == ','
                          ? "; write decimals with a point, and nothing between thousands"
                          : "");
    for (int along = COLUMN_X; along <= COLUMN_Z; along++)
        TRY(read_place(r, along, &release->place[along], error));
    TRY(check_above_ground(r, release->place, error));
    const text_span cell = csv_cell(csv, r->column[COLUMN_MINUTE]);
    release->seconds = AT_THE_BEGINNING;
    if (span_is_empty(cell) || span_is(cell, "NA") || span_is(cell, "NaN"))
        return PILEUS_OK;
    double minute = 0.0;
    TRY(csv_number(csv, r->column[COLUMN_MINUTE], "minute", &minute, error));
    if (minute < 0.0 || minute > LATEST_MINUTE)
        return REFUSE(&csv->place, error, "the minute is %g; it must be from 0 to %g", minute,
                      LATEST_MINUTE);
    release->seconds = 60.0 * minute + 0.0;
    return PILEUS_OK;
}

static int count_lines(const char *text) {
    int count = 1;
    for (; count < MOST_PARCELS && (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

pileus_status read_releases(const storm_case *storm, const messenger *messages, item_list *list,
                            pileus_error *error) {
    AUTO_FREE char *text = NULL;
    release_reader r = {.csv.place.path = storm->parcel_file.path,
                        .storm = storm,
                        .column = {NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN}};
    TRY(lines_join(storm->parcel_file.bytes, &text, error));
    TRY(read_header(&r, text, messages, error));
    parcel_release *releases = NULL;
    TRY(ALLOCATE_UNSET(releases, count_lines(r.csv.next), error));
    list->items = releases;
    while (*r.csv.next) {
        const bool is_comment =
            *r.csv.next == '#' && strchr("# \t\n", r.csv.next[1]); /* not #N/A */
        TRY(csv_next_row(&r.csv, error));
        if (is_comment || r.csv.count == 0)
            continue;
        if (list->count == MOST_PARCELS)
            return REFUSE(&r.csv.place, error, "there are more than %d parcels, which is the limit",
                          MOST_PARCELS);
        TRY(read_row(&r, &releases[list->count], error));
        releases[list->count].number = list->count + 1;
        list->count++;
    }
    return list->count > 0 ? PILEUS_OK
                           : BAD_INPUT(error, "%s has a header and no parcels", r.csv.place.path);
}
