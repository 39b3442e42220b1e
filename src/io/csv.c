#include "src/io/csv.h"

#include <stdio.h>

#include "src/io/numbers.h"

enum { LONGEST_WITH_COMMA = 128, GROUP_DIGITS = 3 };

static bool ends_cell(const csv_reader *csv, char c) {
    return c == '\0' || c == '\n' || c == csv->separator || (csv->separator == ' ' && is_blank(c));
}

/* Within quotes, two quotes stand for one. Gives NULL if the text ends first. */
static const char *closing_quote(csv_reader *csv, const char *at) {
    for (; *at && (*at != '"' || at[1] == '"'); at += 1 + (*at == '"'))
        csv->lines_read += *at == '\n';
    return *at ? at : NULL;
}

static pileus_status take_cell(csv_reader *csv, text_span *cell, pileus_error *error) {
    const char *first = csv->next;
    while (is_blank(*first) && (*first != csv->separator || *first == ' '))
        first++;
    const char *end = *first == '"' ? closing_quote(csv, first + 1) : first, *quote = end;
    if (!end)
        return REFUSE(&csv->place, error, "a quote is opened, and never closed");
    while (!ends_cell(csv, *end))
        end++;
    csv->next = end;
    *cell = span_trimmed((text_span){first, end});
    if (*first == '"' && cell->end == quote + 1)
        *cell = span_trimmed((text_span){first + 1, quote});
    return PILEUS_OK;
}

pileus_status csv_next_row(csv_reader *csv, pileus_error *error) {
    csv->place.number = ++csv->lines_read;
    csv->count = 0;
    for (int column = 0, has_more = true; has_more; column++) {
        text_span cell;
        TRY(take_cell(csv, &cell, error));
        if (column < MOST_CSV_COLUMNS)
            csv->cell[column] = cell;
        else if (!span_is_empty(cell))
            return REFUSE(&csv->place, error, "there are more than %d columns", MOST_CSV_COLUMNS);
        csv->count = span_is_empty(cell) ? csv->count : column + 1;
        has_more = *csv->next && *csv->next != '\n';
        csv->next += *csv->next != '\0';
    }
    return PILEUS_OK;
}

text_span csv_cell(const csv_reader *csv, int column) {
    return column >= 0 && column < csv->count ? csv->cell[column] : span_of("");
}

/* As in 12,500, but not in 0,500 or 1250,000. */
static bool may_part_thousands(text_span cell, const char *mark) {
    const char *first = cell.first + (*cell.first == '-' || *cell.first == '+');
    return mark > first && mark - first <= GROUP_DIGITS && *first != '0' &&
           cell.end - mark == GROUP_DIGITS + 1 && is_digit(mark[2]);
}

/* Semicolons go with decimal commas. In any other table, an earlier number must have shown one. */
static pileus_status check_mark(csv_reader *csv, text_span cell, const char *mark, const char *what,
                                pileus_error *error) {
    if (csv->decimal_mark && *mark != csv->decimal_mark)
        return REFUSE(&csv->place, error,
                      "%s is '%.*s', and an earlier number has a %s; use one mark for decimals, "
                      "and nothing between thousands",
                      what, SHOWN(cell), *mark == ',' ? "point" : "comma");
    if (!csv->decimal_mark && *mark == ',' && csv->separator != ';' &&
        may_part_thousands(cell, mark))
        return REFUSE(&csv->place, error,
                      "%s is '%.*s', whose comma may part decimals or thousands; write decimals "
                      "with a point, and nothing between thousands",
                      what, SHOWN(cell));
    csv->decimal_mark = *mark;
    return PILEUS_OK;
}

pileus_status csv_number(csv_reader *csv, int column, const char *what, double *number,
                         pileus_error *error) {
    const text_span cell = csv_cell(csv, column);
    const size_t length = span_length(cell);
    const char *comma = memchr(cell.first, ',', length),
               *mark = comma ? comma : memchr(cell.first, '.', length);
    char with_point[LONGEST_WITH_COMMA];
    text_span digits = cell;
    if (comma && length <= sizeof with_point) {
        digits = (text_span){with_point, mempcpy(with_point, cell.first, length)};
        with_point[comma - cell.first] = '.';
    }
    if (parse_real(digits, (number_style){0}, number))
        return mark ? check_mark(csv, cell, mark, what, error) : PILEUS_OK;
    if (comma)
        return REFUSE(&csv->place, error,
                      "%s is '%.*s', which is not a number; put nothing between thousands", what,
                      SHOWN(cell));
    return refuse_number(&csv->place, cell, what, error);
}
