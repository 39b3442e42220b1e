/* Lists of numbers in the fixed columns of a Fortran format. */
#include <ctype.h>

#include "base/common.h"
#include "src/matrix/formats.h"

enum { DEEPEST_GROUP = 4, LARGEST_COUNT = 9999, MOST_ITEMS = 16 * MOST_FIELDS };

typedef struct format_parser {
    const char *cursor;
    fortran_format *format;
    int column, scale, items; /* items are counted to limit the work of nested repeats */
} format_parser;

/* Blanks and case mean nothing in a format. */
static char peek(format_parser *parser) {
    parser->cursor = past_blanks(parser->cursor);
    return (char)toupper((unsigned char)*parser->cursor);
}

static bool accept(format_parser *parser, char mark) {
    const bool found = peek(parser) == mark;
    parser->cursor += found;
    return found;
}

/* A count that is too large is not read to its end, so the format fails on the digits left over. */
static int take_count(format_parser *parser, int otherwise) {
    int count = is_digit(peek(parser)) ? 0 : otherwise;
    while (count <= LARGEST_COUNT / 10 && is_digit(peek(parser)))
        count = 10 * count + (*parser->cursor++ - '0');
    return count;
}

static bool take_fields(format_parser *parser, int repeats) {
    fortran_format *format = parser->format;
    const char letter = peek(parser);
    if (!letter || !strchr("IFEDG", letter))
        return false;
    parser->cursor++;
    if (letter == 'E' && !accept(parser, 'S'))
        accept(parser, 'N');
    const int width = take_count(parser, 0);
    const int decimals = accept(parser, '.') ? take_count(parser, 0) : 0;
    if (letter != 'I' && letter != 'F' && accept(parser, 'E'))
        take_count(parser, 0); /* the exponent's digits matter only on output */
    if (width == 0 || repeats > MOST_FIELDS - format->fields)
        return false;
    const number_style style = {letter == 'I' ? 0 : decimals, letter == 'I' ? 0 : parser->scale,
                                true};
    for (int r = 0; r < repeats; r++, parser->column += width)
        format->field[format->fields++] = (fortran_field){parser->column, width, style};
    return true;
}

static bool take_group(format_parser *parser, int depth);

static bool take_item(format_parser *parser, int depth) {
    const bool negative = accept(parser, '-');
    const int count = take_count(parser, 1);
    if (is_digit(peek(parser)) || ++parser->items > MOST_ITEMS)
        return false;
    if (accept(parser, 'P')) {
        parser->scale = negative ? -count : count;
        return true;
    }
    if (negative || count == 0)
        return false;
    if (accept(parser, 'X')) {
        parser->column += count;
        return true;
    }
    if (peek(parser) != '(')
        return take_fields(parser, count);
    if (depth == 0) {
        parser->format->restart_field = parser->format->fields;
        parser->format->restart_column = parser->column;
    }
    const char *group = parser->cursor;
    bool valid = depth < DEEPEST_GROUP;
    for (int r = 0; r < count && valid; r++) {
        parser->cursor = group;
        valid = take_group(parser, depth + 1);
    }
    return valid;
}

static bool take_group(format_parser *parser, int depth) {
    if (!accept(parser, '('))
        return false;
    do {
        if (!take_item(parser, depth))
            return false;
        accept(parser, ',');
    } while (!accept(parser, ')'));
    return true;
}

pileus_status fortran_parse(const line_reader *lines, const char **cursor, const char *what,
                            fortran_format *format, pileus_error *error) {
    format_parser parser = {.cursor = *cursor, .format = format};
    format->fields = format->restart_field = format->restart_column = 0;
    if (take_group(&parser, 0) && format->fields > format->restart_field) {
        *cursor = parser.cursor;
        return PILEUS_OK;
    }
    const text_span word = next_word(cursor);
    return REFUSE(lines, error,
                  "the %s need a Fortran format like (10I8) or (1P,4E20.12), of up to %d fields, "
                  "and have '%.*s'",
                  what, MOST_FIELDS, SHOWN(word));
}

static bool ends_like_a_number(text_span word) {
    return !span_is_empty(word) && (is_digit(word.end[-1]) || word.end[-1] == '.');
}

/* Some writers miss their own format's columns. A line of just the right count of numbers is
 * therefore split at its blanks, which for a well-formed line comes to the same. */
static bool split_at_blanks(fortran_list *list) {
    const char *cursor = list->lines->text;
    for (int w = 0; w < list->held; w++) {
        list->word[w] = next_word(&cursor);
        if (!ends_like_a_number(list->word[w]))
            return false;
    }
    return span_is_empty(next_word(&cursor));
}

static void split_at_columns(fortran_list *list, int shift) {
    const line_reader *lines = list->lines;
    for (int w = 0; w < list->held; w++) {
        const fortran_field *field = &list->format->field[list->first_field + w];
        const size_t first = (size_t)(field->column - shift), end = first + (size_t)field->width;
        list->word[w] = span_trimmed((text_span){lines->text + LESSER(first, lines->length),
                                                 lines->text + LESSER(end, lines->length)});
    }
}

static pileus_status take_line(fortran_list *list, pileus_error *error) {
    const fortran_format *format = list->format;
    line_reader *lines = list->lines;
    TRY(lines_next(lines, error));
    const int shift = list->done > 0 ? format->restart_column : 0;
    list->first_field = list->done > 0 ? format->restart_field : 0;
    list->held = (int)LESSER(format->fields - list->first_field, list->count - list->done);
    list->next = 0;
    const fortran_field *last = &format->field[list->first_field + list->held - 1];
    const size_t full = (size_t)(last->column + last->width - shift);
    if (!lines->text || (lines->unended && lines->length < full))
        return REFUSE(lines, error, "the file ends at %s %lld of %lld; it seems to be cut short",
                      list->what, (long long)list->done + 1, (long long)list->count);
    if (!split_at_blanks(list))
        split_at_columns(list, shift);
    return PILEUS_OK;
}

static pileus_status take_word(fortran_list *list, text_span *word, pileus_error *error) {
    if (list->next == list->held)
        TRY(take_line(list, error));
    list->done++;
    *word = list->word[list->next++];
    return PILEUS_OK;
}

pileus_status fortran_next_whole(fortran_list *list, int64_t *number, pileus_error *error) {
    text_span word;
    TRY(take_word(list, &word, error));
    return parse_whole(word, number) ? PILEUS_OK
                                     : refuse_number(list->lines, word, list->what, error);
}

pileus_status fortran_next_real(fortran_list *list, double *number, pileus_error *error) {
    text_span word;
    TRY(take_word(list, &word, error));
    const number_style style = list->format->field[list->first_field + list->next - 1].style;
    if (!parse_real(word, style, number))
        return refuse_number(list->lines, word, list->what, error);
    list->implied_point |= style.decimals > 0 && *number != 0.0 && !span_holds(word, '.');
    return PILEUS_OK;
}
