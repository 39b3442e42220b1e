#include "src/io/spans.h"

#include <stdio.h>

static bool is_printable(char c) {
    return c >= ' ' && c <= '~';
}

void format_printable(char *text, size_t size, const char *format, va_list arguments) {
    vsnprintf(text, size, format, arguments);
    for (; *text; text++)
        *text = is_printable(*text) ? *text : '?';
}

bool span_is_plain(text_span span) {
    while (span.first < span.end && (is_blank(*span.first) || is_printable(*span.first)))
        span.first++;
    return span_is_empty(span);
}

bool spans_match(text_span a, text_span b) {
    return span_length(a) == span_length(b) &&
           (span_is_empty(a) || strncasecmp(a.first, b.first, span_length(a)) == 0);
}

bool span_is(text_span span, const char *word) {
    return spans_match(span, span_of(word));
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
    return span_length(span) >= length && strncasecmp(span.first, part, length) == 0;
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
