#include "src/io/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/memory.h"

enum { READ_BYTES = 1 << 16, TAR_MARK_PLACE = 257, TAR_HEADER = 512 };

static bool is_printable(char c) {
    return c >= ' ' && c <= '~';
}

void lines_describe(const line_reader *lines, pileus_error *error, const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (char *c = cause; *c; c++) /* it may quote any bytes */
        *c = is_printable(*c) ? *c : '?';
    error_set(error, "%s, line %lld: %s", lines->path, (long long)GREATER(lines->number, 1), cause);
}

bool span_is_plain(text_span span) {
    while (span.first < span.end && (is_blank(*span.first) || is_printable(*span.first)))
        span.first++;
    return span_is_empty(span);
}

bool span_is(text_span span, const char *word) {
    const size_t length = strlen(word);
    return (size_t)(span.end - span.first) == length && strncasecmp(span.first, word, length) == 0;
}

/* Keeps what is unread, and ends the buffer with a zero. */
static pileus_status read_more(line_reader *lines, pileus_error *error) {
    lines->filled -= lines->next;
    if (lines->next > 0)
        memmove(lines->buffer, lines->buffer + lines->next, lines->filled);
    lines->next = 0;
    ssize_t bytes = 0;
    do
        bytes = read(lines->descriptor, lines->buffer + lines->filled, READ_BYTES);
    while (bytes < 0 && errno == EINTR);
    if (bytes < 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot read %s: %s", lines->path, strerror(errno));
    lines->drained = bytes == 0;
    lines->filled += (size_t)bytes;
    lines->buffer[lines->filled] = '\0';
    return PILEUS_OK;
}

static bool has_mark(const line_reader *lines, size_t place, const char *mark) {
    return lines->filled >= place + strlen(mark) &&
           memcmp(lines->buffer + place, mark, strlen(mark)) == 0;
}

static pileus_status refuse_other_kinds(const line_reader *lines, pileus_error *error) {
    static const struct {
        const char *mark, *kind, *filter;
    } PACKED[] = {{"\x1f\x8b", "compressed with gzip", "gzip -dc"},
                  {"\x1f\x9d", "compressed", "gzip -dc"},
                  {"\3757zXZ", "compressed with xz", "xz -dc"},
                  {"BZh", "compressed with bzip2", "bzip2 -dc"},
                  {"\x28\xb5\x2f\xfd", "compressed with zstd", "zstd -dc"},
                  {"PK\3\4", "a compressed zip archive", "unzip -p"},
                  {"\xff\xfe", "in UTF-16", "iconv -f UTF-16 -t UTF-8"},
                  {"\xfe\xff", "in UTF-16", "iconv -f UTF-16 -t UTF-8"}};
    for (int p = 0; p < COUNT_OF(PACKED); p++)
        if (has_mark(lines, 0, PACKED[p].mark))
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "%s is %s; make it plain text first with `%s`, or pipe that command's "
                        "output to pileus and name the file -",
                        lines->path, PACKED[p].kind, PACKED[p].filter);
    if (has_mark(lines, TAR_MARK_PLACE, "ustar") && strlen(lines->buffer) < TAR_MARK_PLACE)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s is a tar archive; unpack it with `tar -xf`, and name the matrix in it",
                    lines->path);
    return PILEUS_OK;
}

pileus_status lines_open(line_reader *lines, const char *path, pileus_error *error) {
    const bool standard = strcmp(path, "-") == 0;
    *lines = (line_reader){.path = standard ? "standard input" : path,
                           .descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY)};
    struct stat facts;
    if (lines->descriptor < 0 || fstat(lines->descriptor, &facts) != 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot read %s: %s", lines->path, strerror(errno));
    lines->file_bytes = S_ISREG(facts.st_mode) ? (double)facts.st_size : HUGE_VAL;
    TRY(ALLOCATE_UNSET(lines->buffer, LONGEST_LINE + READ_BYTES + 1, error));
    while (lines->filled < TAR_HEADER && !lines->drained)
        TRY(read_more(lines, error));
    lines->next = has_mark(lines, 0, "\xef\xbb\xbf") ? 3 : 0;
    return refuse_other_kinds(lines, error);
}

void lines_close(line_reader *lines) {
    if (lines->descriptor >= 0)
        close(lines->descriptor);
    free(lines->buffer);
}

/* Reads until the buffer holds the whole of the next line, or too much of it. */
static pileus_status find_ending(line_reader *lines, size_t *length, pileus_error *error) {
    for (*length = 0;;) {
        *length += strcspn(lines->buffer + lines->next + *length, "\r\n");
        if (lines->next + *length < lines->filled || lines->drained || *length > LONGEST_LINE)
            return PILEUS_OK;
        TRY(read_more(lines, error));
    }
}

static pileus_status take_line(line_reader *lines, pileus_error *error) {
    size_t length = 0;
    TRY(find_ending(lines, &length, error));
    if (lines->after_return && lines->buffer[lines->next] == '\n') {
        lines->next++;
        TRY(find_ending(lines, &length, error));
    }
    char *text = lines->buffer + lines->next;
    const bool unended = lines->next + length == lines->filled;
    lines->text = unended && length == 0 ? NULL : text;
    if (!lines->text)
        return PILEUS_OK;
    lines->number++;
    if (length > LONGEST_LINE)
        return REFUSE(lines, error, "the line is longer than %d bytes", LONGEST_LINE);
    if (!unended && text[length] == '\0')
        return REFUSE(lines, error, "it holds a zero byte: the file is damaged, or not plain text");
    lines->length = length;
    lines->unended = unended;
    lines->after_return = text[length] == '\r';
    lines->next += length + !unended;
    text[length] = '\0';
    return PILEUS_OK;
}

static char first_mark(const char *text) {
    while (is_blank(*text))
        text++;
    return *text;
}

pileus_status lines_next(line_reader *lines, pileus_error *error) {
    do
        TRY(take_line(lines, error));
    while (lines->text && first_mark(lines->text) == '\0');
    return PILEUS_OK;
}

pileus_status lines_next_data(line_reader *lines, pileus_error *error) {
    do
        TRY(lines_next(lines, error));
    while (lines->text && (first_mark(lines->text) == '%' || first_mark(lines->text) == '#'));
    return PILEUS_OK;
}
