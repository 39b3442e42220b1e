/* Assignments that lie outside any group of a namelist. */
#include "src/case/namelist.h"

enum { LONGEST_LIST = 240 };

typedef struct stray_line {
    pileus_error used, unused; /* lists of keys */
    const char *group;         /* of the first key that Pileus uses */
    bool is_prose;
} stray_line;

void list_key(pileus_error *list, text_span key, size_t longest) {
    const size_t length = strlen(list->message);
    if (length < longest)
        error_append(list, "%s%.*s", length ? ", " : "", SHOWN(key));
    else if (list->message[length - 1] != '.')
        error_append(list, ", ...");
}

/* A quoted text, a word or number, or a single mark. */
static text_span take_token(text_span *rest) {
    const char *first = rest->first, *end = first + 1;
    if (*first == '\'' || *first == '"') {
        const char *close = memchr(end, *first, (size_t)(rest->end - end));
        end = close ? close + 1 : rest->end;
    } else if (is_letter(*first) || is_digit(*first)) {
        while (end < rest->end && (is_letter(*end) || is_digit(*end) || *end == '_'))
            end++;
    }
    *rest = span_trimmed((text_span){end, rest->end});
    return (text_span){first, end};
}

/* No list of values has two plain words in a row, and most sentences have. */
static void scan_line(stray_line *stray, text_span rest, group_finder *group_of) {
    const char *start = rest.first;
    bool follows_word = false;
    while (!span_is_empty(rest) && *rest.first != '!' && *rest.first != '#') {
        const text_span token = take_token(&rest);
        const bool is_name = is_letter(*token.first);
        const bool is_key =
            token.first == start || (is_name && (span_begins(rest, "=") || span_begins(rest, "(")));
        const bool is_word = is_name && !is_key && !word_is_listed(token, "t f true false");
        const char *group = is_key ? group_of(token) : NULL;
        if (is_key)
            list_key(group ? &stray->used : &stray->unused, token, LONGEST_LIST);
        stray->group = stray->group ? stray->group : group;
        stray->is_prose |= is_word && follows_word;
        follows_word = is_word;
    }
}

void note_stray_keys(const namelist_reader *reader, text_span line) {
    stray_line stray = {0};
    scan_line(&stray, line, reader->group_of);
    if (!stray.group || stray.is_prose) {
        tell_warning(reader->problems->messages,
                     "%s, line %d: outside any group, %s can have no effect",
                     reader->problems->path, reader->line,
                     (stray.group ? stray.used : stray.unused).message);
        return;
    }
    char early_end[64] = "";
    if (reader->group_line > 0)
        snprintf(early_end, sizeof early_end, ", or the / on line %d comes too early",
                 reader->group_line);
    problem_add(reader->problems, reader->line,
                "outside any group, %s would have no effect: the line %s%s is missing%s; mend "
                "that, or put a ! before what is not meant",
                stray.used.message, *stray.group ? "&" : "that begins the group", stray.group,
                early_end);
}
