/* A text file or a pipe, read once, a line at a time. Lines may end in LF, CRLF or CR. */
#ifndef IO_LINES_H
#define IO_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

enum { LONGEST_LINE = 1 << 20 };

typedef struct line_reader {
    const char *path;
    double file_bytes; /* infinite for a pipe */
    const char *text;  /* of the current line, without its ending; NULL after the last one */
    size_t length;
    int64_t number; /* from 1 */
    bool unended;   /* the file stops in this line */

    int descriptor;
    char *buffer;
    size_t next, filled;
    bool drained, after_return;
} line_reader;

/* "-" is standard input. Refuses a file that is compressed or not text. Close it in any case. */
pileus_status lines_open(line_reader *lines, const char *path, pileus_error *error);
void lines_close(line_reader *lines);

/* Moves to the next line that is not blank. */
pileus_status lines_next(line_reader *lines, pileus_error *error);

/* The same, past lines that begin with % or # too. */
pileus_status lines_next_data(line_reader *lines, pileus_error *error);

void lines_describe(const line_reader *lines, pileus_error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Sets a message that begins with the file and the line, and has the value PILEUS_ERROR_INPUT. */
#define REFUSE(lines, error, ...) (lines_describe(lines, error, __VA_ARGS__), PILEUS_ERROR_INPUT)

/* A part of a line. */
typedef struct text_span {
    const char *first, *end;
} text_span;

/* For "%.*s". */
#define SHOWN(span)                                                                                \
    (int)((span).end - (span).first < 40 ? (span).end - (span).first : 40), (span).first

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\x1a'; /* the last ends a DOS file */
}

/* Takes the next word, which is empty at the end of the line, and moves past it. */
static inline text_span next_word(const char **cursor) {
    const char *first = *cursor;
    while (is_blank(*first))
        first++;
    const char *end = first;
    while (*end && !is_blank(*end))
        end++;
    *cursor = end;
    return (text_span){first, end};
}

static inline bool span_is_empty(text_span span) {
    return span.first == span.end;
}

/* Whether it is all blanks and printable ASCII. */
bool span_is_plain(text_span span);

/* Whatever the case of its letters. */
bool span_is(text_span span, const char *word);

#endif
