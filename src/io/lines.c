#include "src/io/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/memory.h"

enum { READ_BYTES = 1 << 16, TAR_MARK_PLACE = 257, TAR_HEADER = 512 };

void lines_describe(const line_reader *lines, pileus_error *error, const char *format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    format_printable(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(error, "%s, line %lld: %s", lines->path, (long long)GREATER(lines->number, 1), cause);
}

#define ZERO_BYTE "holds a zero byte: the file is damaged, or not plain text"

/* Moves the unread bytes to the front, reads more after them, and ends the buffer with a zero. */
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
        return BAD_INPUT(error, "cannot read %s: %s", lines->path, strerror(errno));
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
            return BAD_INPUT(error, "%s is %s; make it plain text first with `%s`", lines->path,
                             PACKED[p].kind, PACKED[p].filter);
    if (has_mark(lines, TAR_MARK_PLACE, "ustar") && strlen(lines->buffer) < TAR_MARK_PLACE)
        return BAD_INPUT(error,
                         "%s is a tar archive; unpack it with `tar -xf`, and name the file in it",
                         lines->path);
    return PILEUS_OK;
}

static pileus_status open_with_room(line_reader *lines, const char *path, size_t longest,
                                    pileus_error *error) {
    const bool standard = strcmp(path, "-") == 0;
    *lines = (line_reader){.path = standard ? "standard input" : path,
                           .descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY)};
    struct stat facts;
    if (lines->descriptor < 0 || fstat(lines->descriptor, &facts) != 0)
        return BAD_INPUT(error, "cannot read %s: %s", lines->path, strerror(errno));
    lines->file_bytes = S_ISREG(facts.st_mode) ? (double)facts.st_size : HUGE_VAL;
    /* Not on huge pages, as little of it is touched. */
    lines->longest = (size_t)fmin((double)longest, lines->file_bytes + MOST_WHOLE_BYTES);
    lines->buffer = malloc(lines->longest + READ_BYTES + 1);
    if (!lines->buffer)
        return OUT_OF_MEMORY(error);
    while (lines->filled < TAR_HEADER && !lines->drained)
        TRY(read_more(lines, error));
    return refuse_other_kinds(lines, error);
}

pileus_status lines_open(line_reader *lines, const char *path, pileus_error *error) {
    return open_with_room(lines, path, LONGEST_LINE, error);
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
        if (lines->next + *length < lines->filled || lines->drained || *length > lines->longest)
            return PILEUS_OK;
        TRY(read_more(lines, error));
    }
}

/* The length of the colour code here, or 0. Text saved from a terminal has ECMA-48's ESC [ codes,
 * and the ESC ( code with which `tput sgr0` begins. */
static size_t colour_code_at(const char *at) {
    if (at[0] != '\033' || (at[1] != '[' && at[1] != '('))
        return 0;
    const size_t length = 2 + strspn(at + 2, "0123456789;:?");
    return is_letter(at[length]) ? length + 1 : 0;
}

static void make_plain(line_reader *lines, char *text) {
    char *to = text + strcspn(text, "\033\xc2");
    lines->had_no_break_space = false;
    for (const char *from = to; *from;)
        if (colour_code_at(from) > 0) {
            from += colour_code_at(from);
        } else if (from[0] == '\xc2' && from[1] == '\xa0') {
            lines->had_no_break_space = true;
            *to++ = ' ';
            from += 2;
        } else {
            *to++ = *from++;
        }
    *to = '\0';
    lines->length = (size_t)(to - text);
}

static pileus_status take_line(line_reader *lines, pileus_error *error) {
    if (lines->number == 0 && has_mark(lines, 0, "\xef\xbb\xbf"))
        lines->next = 3;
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
    if (length > lines->longest)
        return REFUSE(lines, error, "the line is longer than %d bytes", LONGEST_LINE);
    if (!unended && text[length] == '\0')
        return REFUSE(lines, error, "it " ZERO_BYTE);
    lines->unended = unended;
    lines->after_return = text[length] == '\r';
    lines->next += length + !unended;
    text[length] = '\0';
    make_plain(lines, text);
    return PILEUS_OK;
}

pileus_status lines_next(line_reader *lines, pileus_error *error) {
    do
        TRY(take_line(lines, error));
    while (lines->text && *past_blanks(lines->text) == '\0');
    return PILEUS_OK;
}

pileus_status lines_next_data(line_reader *lines, pileus_error *error) {
    do
        TRY(lines_next(lines, error));
    while (lines->text && strchr("%#", *past_blanks(lines->text)));
    return PILEUS_OK;
}

pileus_status lines_read_whole(const char *path, size_t most, char **bytes, pileus_error *error) {
    AUTO(lines_close) line_reader lines = NO_LINES;
    TRY(open_with_room(&lines, path, most, error));
    const bool is_too_large = isfinite(lines.file_bytes) && lines.file_bytes > (double)most;
    while (!is_too_large && !lines.drained && lines.filled <= lines.longest)
        TRY(read_more(&lines, error));
    *bytes = lines.buffer;
    lines.buffer = NULL;
    if (is_too_large || !lines.drained)
        return BAD_INPUT(error, "%s is larger than %zu MiB, the limit for such a file", path,
                         most >> 20);
    return strlen(*bytes) < lines.filled ? BAD_INPUT(error, "%s " ZERO_BYTE, path) : PILEUS_OK;
}

/* No line grows, so they can be joined in the buffer that they are read from. */
pileus_status lines_join(const char *bytes, char **text, pileus_error *error) {
    char *end = *text = strdup(bytes);
    if (!*text)
        return OUT_OF_MEMORY(error);
    line_reader lines = {
        .buffer = *text, .filled = strlen(bytes), .longest = SIZE_MAX, .drained = true};
    for (;;) {
        TRY(take_line(&lines, error));
        if (!lines.text)
            break;
        end = (char *)memmove(end, lines.text, lines.length) + lines.length;
        if (!lines.unended)
            *end++ = '\n';
    }
    *end = '\0';
    return PILEUS_OK;
}
