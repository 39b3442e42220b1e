/* The reader of text files: namelists, soundings, matrices, models and settings. It reads pipes
 * too. Lines may end in LF, CRLF or CR. A byte-order mark and a terminal's colour codes are
 * dropped, and no-break spaces become blanks. Compressed files, UTF-16 and zero bytes are refused.
 */
#ifndef IO_LINES_H
#define IO_LINES_H

#include <stdint.h>

#include "base/status.h"
#include "src/io/spans.h"

enum { LONGEST_LINE = 1 << 20, MOST_WHOLE_BYTES = 4 << 20 };

typedef struct line_reader {
    const char *path;
    double file_bytes; /* infinite for a pipe */
    const char *text;  /* of the current line, without its ending; NULL after the last one */
    size_t length;
    int64_t number;          /* from 1 */
    bool unended;            /* the file stops in this line */
    bool had_no_break_space; /* in this line */

    int descriptor;
    char *buffer;
    size_t next, filled, longest;
    bool drained, after_return;
} line_reader;

/* "-" is standard input. Close the reader even if this fails. */
pileus_status lines_open(line_reader *lines, const char *path, pileus_error *error);
void lines_close(line_reader *lines);
#define NO_LINES                                                                                   \
    { .descriptor = -1 } /* a reader that is not open yet */

/* For a file that is kept whole, and may have `most` bytes. The first gives its bytes as they are,
 * with a zero after them. The second gives the lines of such bytes, with LF between them. The
 * caller always frees both. */
pileus_status lines_read_whole(const char *path, size_t most, char **bytes, pileus_error *error);
pileus_status lines_join(const char *bytes, char **text, pileus_error *error);

/* Moves to the next line that is not blank. */
pileus_status lines_next(line_reader *lines, pileus_error *error);

/* The same, but it also skips lines that begin with % or #. */
pileus_status lines_next_data(line_reader *lines, pileus_error *error);

void lines_describe(const line_reader *lines, pileus_error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Sets a message that begins with the file and the line, and has the value PILEUS_ERROR_INPUT. */
#define REFUSE(lines, error, ...) (lines_describe(lines, error, __VA_ARGS__), PILEUS_ERROR_INPUT)

#endif
