/* A case's small text files, whole in memory on every rank. */
#ifndef CASE_TEXT_H
#define CASE_TEXT_H

#include "src/case/case.h"
#include "src/io/lines.h"

enum { MOST_TEXT_BYTES = 4 << 20 };

/* Collective: rank 0 reads. Free the source's path and bytes whatever happens. */
pileus_status text_read(const rank_team *team, const char *path, case_source *source,
                        pileus_error *error);

/* A copy whose lines end in LF whatever they ended in, with no byte-order mark or colour codes, and
 * with blanks for no-break spaces. Free *text whatever happens. */
pileus_status text_make_plain(const case_source *source, char **text, pileus_error *error);

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

text_span span_of(const char *text);
text_span span_trimmed(text_span span);

/* Whatever the case of their letters. The second gives NULL if the part is not there. */
bool span_begins(text_span span, const char *part);
const char *span_find(text_span span, const char *part);

/* Takes what comes before the next of `separators`, or before the end, and moves past both. The
 * rest begins at NULL once it is used up. */
text_span span_take(text_span *rest, const char *separators);

/* The same for a word between any number of blanks. It is empty after the last. */
text_span span_take_word(text_span *rest);

/* The list's words are between blanks, and a * stands for any ending. */
bool word_is_listed(text_span word, const char *list);

/* The nearest of the words offered to one that is misspelt. */
typedef struct spelling {
    text_span typed;
    const char *best; /* NULL while none is near */
    int edits;
} spelling;

void spelling_offer(spelling *guess, const char *word);

#endif
