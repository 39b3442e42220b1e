/* A table in text, with commas, semicolons or tabs between its cells, as spreadsheets save it. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "src/cli/process/console.h"
#include "src/io/numbers.h"
#include "src/plot/table.h"

static const struct {
    const char *key;
    double minutes;
} TIMES[] = {{"time_min", 1.0}, {"time_s", 1.0 / 60.0}, {"time_h", 60.0}};

typedef struct table_reader {
    line_reader lines;
    char separator;
    int count; /* of the line's cells, without the empty ones at its end */
    text_span cells[MOST_COLUMNS];
    int header_count, time_cell;
    bool has_number[MOST_COLUMNS]; /* by column, so far */
    double minutes;                /* in a unit of that cell */
} table_reader;

static text_span trimmed(text_span span) {
    while (span.first < span.end && (is_blank(*span.first) || *span.first == '"'))
        span.first++;
    while (span.first < span.end && (is_blank(span.end[-1]) || span.end[-1] == '"'))
        span.end--;
    return span;
}

static pileus_status split_line(table_reader *r, pileus_error *error) {
    const char *first = r->lines.text;
    bool quoted = false;
    r->count = 0;
    memset(r->cells, 0, sizeof r->cells);
    for (int cell = 0, more = true; more; cell++) {
        const char *end = first;
        for (; *end && (quoted || *end != r->separator); end++)
            quoted ^= *end == '"';
        const text_span span = trimmed((text_span){first, end});
        if (!span_is_empty(span) && cell >= MOST_COLUMNS)
            return REFUSE(&r->lines, error, "there are more than %d columns", MOST_COLUMNS);
        if (!span_is_empty(span)) {
            r->cells[cell] = span;
            r->count = cell + 1;
        }
        more = *end != '\0';
        first = end + more;
    }
    return PILEUS_OK;
}

static bool find_time(table_reader *r) {
    for (int t = 0; t < COUNT_OF(TIMES); t++)
        for (r->time_cell = 0; r->time_cell < r->count; r->time_cell++)
            if (span_is(r->cells[r->time_cell], TIMES[t].key)) {
                r->minutes = TIMES[t].minutes;
                return true;
            }
    return false;
}

/* The time's cell changes places with the first. */
static int cell_of_column(const table_reader *r, int column) {
    return column == 0 ? r->time_cell : column == r->time_cell ? 0 : column;
}

/* The header is the first line that names the time; a title may stand above it. */
static pileus_status read_header(table_reader *r, time_table *table, pileus_error *error) {
    do {
        TRY(lines_next_data(&r->lines, error));
        if (!r->lines.text)
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "%s has no header with a column time_min, time_s or time_h; it must be a "
                        "table like a run's stats.csv",
                        r->lines.path);
        r->separator = r->lines.text[strcspn(r->lines.text, ",;\t")];
        TRY(split_line(r, error));
    } while (!find_time(r));
    r->header_count = r->count;
    for (int c = 0; c < r->count; c++) {
        const text_span cell = r->cells[cell_of_column(r, c)];
        const short_text key =
            text_of("%.*s", (int)(cell.end - cell.first), cell.first ? cell.first : "");
        if (key.text[0] && table_find(table, key.text))
            return REFUSE(&r->lines, error, "there are two columns %s", key.text);
        TRY(table_add_column(table, key.text, error));
    }
    return PILEUS_OK;
}

static bool is_gap(text_span cell) {
    static const char *const MARKS[] = {"nan", "-nan", "na", "n/a", "#n/a"};
    for (int m = 0; m < COUNT_OF(MARKS) && !span_is_empty(cell); m++)
        if (span_is(cell, MARKS[m]))
            return true;
    return span_is_empty(cell);
}

static bool is_remark(text_span cell) {
    return isalpha((unsigned char)*cell.first) && !span_is(cell, "inf") &&
           !span_is(cell, "infinity");
}

/* A column that begins with words loses its key, and is not read further. */
static pileus_status read_cell(table_reader *r, time_table *table, int c, pileus_error *error) {
    const text_span cell = r->cells[cell_of_column(r, c)];
    table_column *column = &table->columns[c];
    double *value = &column->values[table->rows - 1];
    if (!column->key.text[0] || (c > 0 && is_gap(cell)))
        return PILEUS_OK;
    if (span_is_empty(cell))
        return REFUSE(&r->lines, error, "%s is missing", column->key.text);
    if (c > 0 && !r->has_number[c] && is_remark(cell)) {
        console_notice("%s, line %lld: %s holds words, so it is left out", r->lines.path,
                       (long long)r->lines.number, column->key.text);
        column->key = (short_text){""};
        return PILEUS_OK;
    }
    r->has_number[c] = true;
    if (parse_real(cell, (number_style){0}, value) && fabs(*value) < 1e100)
        return PILEUS_OK;
    const bool has_comma = memchr(cell.first, ',', (size_t)(cell.end - cell.first));
    return REFUSE(&r->lines, error, "%s is '%.*s', which is not a finite number%s",
                  column->key.text, SHOWN(cell),
                  has_comma             ? "; write it with no comma, and a point for decimals"
                  : span_is_plain(cell) ? ""
                                        : " in plain ASCII");
}

static pileus_status read_row(table_reader *r, time_table *table, pileus_error *error) {
    if (r->count > r->header_count)
        return REFUSE(&r->lines, error,
                      "there are %d cells under a header of %d; write decimals with a point",
                      r->count, r->header_count);
    TRY(table_add_row(table, error));
    for (int c = 0; c < table->column_count; c++)
        TRY(read_cell(r, table, c, error));
    table->columns[0].values[table->rows - 1] *= r->minutes;
    return PILEUS_OK;
}

static pileus_status read_rows(table_reader *r, time_table *table, pileus_error *error) {
    TRY(read_header(r, table, error));
    for (;;) {
        TRY(lines_next_data(&r->lines, error));
        if (!r->lines.text)
            break;
        TRY(split_line(r, error));
        if (r->lines.unended && r->count < r->header_count && r->count > 0)
            console_notice("%s ends in the middle of line %lld, which is left out", r->lines.path,
                           (long long)r->lines.number);
        else if (r->count > 0)
            TRY(read_row(r, table, error));
    }
    return table->rows > 0
               ? PILEUS_OK
               : FAIL(error, PILEUS_ERROR_INPUT, "%s has a header and no rows", r->lines.path);
}

pileus_status table_read(time_table *table, const char *path, pileus_error *error) {
    *table = (time_table){0};
    table_reader reader = {.separator = ','};
    pileus_status status = lines_open(&reader.lines, path, error);
    THEN(status, read_rows(&reader, table, error));
    lines_close(&reader.lines);
    return status;
}
