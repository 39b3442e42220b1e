/* Parts of a text, and its words. Letters are those of ASCII, whatever the locale. */
#ifndef IO_SPANS_H
#define IO_SPANS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct text_span {
    const char *first, *end;
} text_span;

/* The arguments for "%.*s", cut to a length that suits a message. */
#define SHOWN(span) (int)(span_length(span) < 40 ? span_length(span) : 40), (span).first

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\x1a'; /* the last ends a DOS file */
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline const char *past_blanks(const char *at) {
    while (is_blank(*at))
        at++;
    return at;
}

/* Takes the next word, which is empty at the end of the text, and moves past it. */
static inline text_span next_word(const char **cursor) {
    const char *first = past_blanks(*cursor), *end = first;
    while (*end && !is_blank(*end))
        end++;
    *cursor = end;
    return (text_span){first, end};
}

static inline text_span span_of(const char *text) {
    return (text_span){text, text + strlen(text)};
}

static inline size_t span_length(text_span span) {
    return (size_t)(span.end - span.first);
}

static inline bool span_is_empty(text_span span) {
    return span.first == span.end;
}

static inline bool span_holds(text_span span, char c) {
    return !span_is_empty(span) && memchr(span.first, c, span_length(span));
}

/* Whether it is all blanks and printable ASCII. */
bool span_is_plain(text_span span);

/* These ignore the case of letters. span_find() gives NULL if the part is not there. */
bool spans_match(text_span a, text_span b);
bool span_is(text_span span, const char *word);
bool span_begins(text_span span, const char *part);
const char *span_find(text_span span, const char *part);

/* The list's words are separated by blanks, and a final * matches any ending. */
bool word_is_listed(text_span word, const char *list);

text_span span_trimmed(text_span span);

/* Takes the text before the next of `separators`, and moves past that separator. If there is none,
 * it takes all the text and sets rest->first to NULL. */
text_span span_take(text_span *rest, const char *separators);

/* As next_word(), within a span. */
text_span span_take_word(text_span *rest);

/* As vsnprintf(), with ? for each byte that is not printable, since a message may quote any. */
void format_printable(char *text, size_t size, const char *format, va_list arguments);

#endif
