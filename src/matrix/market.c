/* Matrix Market files. */

#include "src/matrix/formats.h"

typedef struct market_kind {
    bool is_array, is_pattern;
    mirror_sign mirror;
} market_kind;

static text_span banner_word(const char *line) {
    const char *cursor = line + strspn(line, "% \t");
    return next_word(&cursor);
}

bool market_is_banner(const char *line) {
    return line[strspn(line, " \t")] == '%' && span_is(banner_word(line), "MatrixMarket");
}

static pileus_status refuse_word(const line_reader *lines, text_span word, const char *choices,
                                 pileus_error *error) {
    return REFUSE(lines, error, "the banner has '%.*s' where it needs %s", SHOWN(word), choices);
}

static pileus_status read_banner(const line_reader *lines, market_kind *kind, pileus_error *error) {
    const char *cursor = banner_word(lines->text).end;
    const text_span object = next_word(&cursor), layout = next_word(&cursor);
    const text_span field = next_word(&cursor), symmetry = next_word(&cursor);
    *kind = (market_kind){span_is(layout, "array"), span_is(field, "pattern"), GENERAL};
    if (!span_is(object, "matrix"))
        return refuse_word(lines, object, "matrix", error);
    if (!kind->is_array && !span_is(layout, "coordinate"))
        return refuse_word(lines, layout, "coordinate or array", error);
    if (span_is(field, "complex"))
        return REFUSE(lines, error, "the matrix is complex, and only real ones can be solved");
    if (!span_is(field, "real") && !span_is(field, "double") && !span_is(field, "integer") &&
        !span_is(field, "unsigned-integer") && (!kind->is_pattern || kind->is_array))
        return refuse_word(lines, field,
                           kind->is_array ? "real or integer" : "real, integer or pattern", error);
    if (span_is(symmetry, "symmetric") || span_is(symmetry, "hermitian"))
        kind->mirror = SYMMETRIC;
    else if (span_is(symmetry, "skew-symmetric"))
        kind->mirror = SKEW;
    else if (!span_is(symmetry, "general"))
        return refuse_word(lines, symmetry, "general, symmetric or skew-symmetric", error);
    return PILEUS_OK;
}

static bool only_comment_follows(const char *cursor) {
    const text_span rest = next_word(&cursor);
    return span_is_empty(rest) || *rest.first == '%';
}

static pileus_status read_size(line_reader *lines, market_kind kind, entry_list *list,
                               pileus_error *error) {
    static const char *const NAMES[] = {"number of rows", "number of columns", "number of entries"};
    TRY(lines_next_data(lines, error));
    if (!lines->text)
        return REFUSE(lines, error, "the file ends before the line that gives its size");
    const char *cursor = lines->text;
    int64_t size[3] = {0};
    for (int i = 0; i < (kind.is_array ? 2 : 3); i++) {
        const text_span word = next_word(&cursor);
        if (!parse_whole(word, &size[i]))
            return refuse_number(lines, word, NAMES[i], error);
    }
    if (!only_comment_follows(cursor))
        return REFUSE(lines, error, "the size of %s, and this line has more",
                      kind.is_array ? "an array is two numbers" : "a matrix is three numbers");
    const double rows = (double)size[0];
    const double entries = !kind.is_array           ? (double)size[2]
                           : kind.mirror == GENERAL ? rows * (double)size[1]
                                                    : rows * (rows + (double)kind.mirror) / 2.0;
    const double least_bytes = entries * (kind.is_array ? 2.0 : 4.0);
    return entries_set_shape(
        list, lines, (claimed_shape){size[0], size[1], entries, least_bytes, kind.mirror}, error);
}

static pileus_status take_index(const line_reader *lines, const char **cursor, const char *what,
                                int32_t count, int32_t *index, pileus_error *error) {
    const text_span word = next_word(cursor);
    int64_t number = 0;
    if (!parse_whole(word, &number))
        return refuse_number(lines, word, what, error);
    if (number < 1 || number > count)
        return refuse_index(lines, what, number, count, error);
    *index = (int32_t)(number - 1);
    return PILEUS_OK;
}

/* An array's entry comes with its place already set. */
static pileus_status take_entry(const line_reader *lines, market_kind kind, entry_list *list,
                                matrix_entry entry, pileus_error *error) {
    const char *cursor = lines->text;
    if (!kind.is_array) {
        TRY(take_index(lines, &cursor, "row index", list->rows, &entry.row, error));
        TRY(take_index(lines, &cursor, "column index", list->columns, &entry.column, error));
    }
    entry.value = 1.0;
    if (!kind.is_pattern) {
        const text_span word = next_word(&cursor);
        if (!parse_real(word, (number_style){0}, &entry.value))
            return refuse_number(lines, word, "value", error);
    }
    if (*cursor && !only_comment_follows(cursor))
        return REFUSE(lines, error, "the line has more than the banner allows: %s",
                      kind.is_pattern ? "a pattern has no values; if these are values, call it real"
                      : kind.is_array ? "a real array has one value a line, column by column"
                                      : "a real entry is a row, a column and one value");
    if (lines->unended && !*cursor)
        entries_note_unended(list);
    return kind.is_array && entry.value == 0.0 ? PILEUS_OK : entries_add(list, lines, entry, error);
}

static int32_t first_stored_row(mirror_sign mirror, int32_t column) {
    return mirror == GENERAL ? 0 : column + (mirror == SKEW);
}

pileus_status market_read(line_reader *lines, entry_list *list, pileus_error *error) {
    market_kind kind;
    TRY(read_banner(lines, &kind, error));
    TRY(read_size(lines, kind, list, error));
    matrix_entry place = {first_stored_row(kind.mirror, 0), 0, 0.0};
    for (int64_t k = 0; k < list->promised; k++) {
        TRY(lines_next_data(lines, error));
        if (!lines->text)
            return REFUSE(lines, error,
                          "the file ends after %lld of its %lld entries; it seems to be cut short",
                          (long long)k, (long long)list->promised);
        TRY(take_entry(lines, kind, list, place, error));
        if (kind.is_array && ++place.row == list->rows)
            place.row = first_stored_row(kind.mirror, ++place.column);
    }
    TRY(lines_next_data(lines, error));
    if (lines->text)
        return REFUSE(lines, error, "there is more after the %lld entries that the header claims",
                      (long long)list->promised);
    return PILEUS_OK;
}
