#include "src/case/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

enum { LONGEST_SPELT = 48 };

static pileus_status read_bytes(const char *path, char *text, pileus_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    const size_t bytes = fread(text, 1, MOST_TEXT_BYTES + 1, file);
    const int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot read %s: %s", path, strerror(failure));
    if (bytes > MOST_TEXT_BYTES)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s is larger than %d MiB, the limit for a namelist or a sounding", path,
                    MOST_TEXT_BYTES >> 20);
    text[bytes] = '\0';
    if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s is in UTF-16; save it as UTF-8", path);
    if (strlen(text) < bytes)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s holds a zero byte: it is compressed, damaged or not plain text", path);
    return PILEUS_OK;
}

/* Text that is saved from a terminal may hold its codes for colours (ECMA-48, and ECMA-35's choice
 * of a character set, with which `tput sgr0` begins). Returns the length of one, or 0. */
static size_t colour_code_at(const char *at) {
    if (at[0] != '\033' || (at[1] != '[' && at[1] != '('))
        return 0;
    const size_t length = 2 + strspn(at + 2, "0123456789;:?");
    return is_letter(at[length]) ? length + 1 : 0;
}

static void make_plain(char *text) {
    char *to = text;
    for (const char *from = text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3); *from; from++) {
        if (colour_code_at(from) > 0) {
            from += colour_code_at(from) - 1;
            continue;
        }
        const bool is_no_break = from[0] == '\xc2' && from[1] == '\xa0';
        const bool is_return = from[0] == '\r';
        const char plain = is_no_break ? ' ' : is_return ? '\n' : *from;
        from += is_no_break || (is_return && from[1] == '\n');
        *to++ = plain;
    }
    *to = '\0';
}

pileus_status text_make_plain(const case_source *source, char **text, pileus_error *error) {
    *text = strdup(source->bytes);
    if (!*text)
        return FAIL(error, PILEUS_ERROR_MEMORY, "out of memory");
    make_plain(*text);
    return PILEUS_OK;
}

pileus_status text_read(const rank_team *team, const char *path, case_source *source,
                        pileus_error *error) {
    source->path = strdup(path);
    source->bytes = malloc(MOST_TEXT_BYTES + 1); /* not on huge pages, as little of it is touched */
    pileus_status status = source->path && source->bytes
                               ? PILEUS_OK
                               : FAIL(error, PILEUS_ERROR_MEMORY, "out of memory");
    if (team->rank == 0)
        THEN(status, read_bytes(path, source->bytes, error));
    TRY(team_agree(team, status, error));
    int size = team->rank == 0 ? (int)strlen(source->bytes) : 0;
    MPI_Bcast(&size, 1, MPI_INT, 0, team->all);
    MPI_Bcast(source->bytes, size + 1, MPI_CHAR, 0, team->all);
    source->size = (size_t)size;
    return PILEUS_OK;
}

text_span span_of(const char *text) {
    return (text_span){text, text + strlen(text)};
}

text_span span_trimmed(text_span span) {
    while (span.first < span.end && is_blank(*span.first))
        span.first++;
    while (span.first < span.end && is_blank(span.end[-1]))
        span.end--;
    return span;
}

bool span_begins(text_span span, const char *part) {
    const size_t length = strlen(part);
    return (size_t)(span.end - span.first) >= length && strncasecmp(span.first, part, length) == 0;
}

const char *span_find(text_span span, const char *part) {
    for (; span.first < span.end; span.first++)
        if (span_begins(span, part))
            return span.first;
    return NULL;
}

text_span span_take(text_span *rest, const char *separators) {
    text_span taken = {rest->first, rest->first};
    while (taken.end < rest->end && !strchr(separators, *taken.end))
        taken.end++;
    *rest = taken.end < rest->end ? (text_span){taken.end + 1, rest->end} : (text_span){0};
    return taken;
}

text_span span_take_word(text_span *rest) {
    while (rest->first < rest->end && is_blank(*rest->first))
        rest->first++;
    const char *first = rest->first;
    while (rest->first < rest->end && !is_blank(*rest->first))
        rest->first++;
    return (text_span){first, rest->first};
}

bool word_is_listed(text_span word, const char *list) {
    for (text_span entry = next_word(&list); !span_is_empty(entry); entry = next_word(&list)) {
        const bool is_open = entry.end[-1] == '*';
        const ptrdiff_t length = entry.end - entry.first - is_open, given = word.end - word.first;
        if ((is_open ? given >= length : given == length) &&
            strncasecmp(word.first, entry.first, (size_t)length) == 0)
            return true;
    }
    return false;
}

static bool is_same_letter(char typed, char lower) {
    return (is_letter(typed) ? typed | ('a' - 'A') : typed) == lower;
}

/* Insertions, deletions, changes and swaps of neighbours (Damerau, 1964). */
static int count_edits(const char *typed, int rows, const char *word, int columns) {
    int edits[LONGEST_SPELT + 1][LONGEST_SPELT + 1] = {0};
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            int least = i + j;
            if (i > 0 && j > 0)
                least = LESSER(LESSER(edits[i - 1][j], edits[i][j - 1]) + 1,
                               edits[i - 1][j - 1] + !is_same_letter(typed[i - 1], word[j - 1]));
            if (i > 1 && j > 1 && is_same_letter(typed[i - 1], word[j - 2]) &&
                is_same_letter(typed[i - 2], word[j - 1]))
                least = LESSER(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    return edits[rows][columns];
}

void spelling_offer(spelling *guess, const char *word) {
    const int typed = (int)(guess->typed.end - guess->typed.first), length = (int)strlen(word);
    if (typed > LONGEST_SPELT || length > LONGEST_SPELT)
        return;
    const int edits = count_edits(guess->typed.first, typed, word, length);
    if (edits <= (GREATER(typed, length) + 2) / 3 && (!guess->best || edits < guess->edits)) {
        guess->best = word;
        guess->edits = edits;
    }
}
