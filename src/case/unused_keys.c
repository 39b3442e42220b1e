/* The keys of a namelist that set nothing: idle, unknown or misspelt ones, and those that lie
 * outside any group. */
#include "base/common.h"
#include "src/case/settings.h"
#include "src/case/wrf_keys.h"

enum { LONGEST_SPELT = 48, LONGEST_LIST = 960, LONGEST_STRAY_LIST = 240 };

/* The search for the word that a misspelt one was meant to be. */
typedef struct spelling {
    text_span typed;
    const char *best; /* the nearest word so far, or NULL if none was near */
    int edits;
} spelling;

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

static void spelling_offer(spelling *guess, const char *word) {
    const int typed = (int)span_length(guess->typed), length = (int)strlen(word);
    if (typed > LONGEST_SPELT || length > LONGEST_SPELT)
        return;
    const int edits = count_edits(guess->typed.first, typed, word, length);
    if (edits <= (GREATER(typed, length) + 2) / 3 && (!guess->best || edits < guess->edits)) {
        guess->best = word;
        guess->edits = edits;
    }
}

/* Adds a key to a list for a message. Once the list is `longest` bytes long, it ends in dots. */
static void list_key(pileus_error *list, text_span key, size_t longest) {
    const size_t length = strlen(list->message);
    if (length < longest)
        error_append(list, "%s%.*s", length ? ", " : "", SHOWN(key));
    else if (list->message[length - 1] != '.')
        error_append(list, ", ...");
}

/* `--set KEY=` takes away a key of the file's that Pileus does not know. */
void keep_unused(unused_keys *unused, const namelist_assignment *assignment,
                 problem_list *problems) {
    const bool is_idle =
        wrf_group_is_idle(assignment->group) ||
        (wrf_key_is_idle(assignment->key) && !span_is(assignment->group, "pileus"));
    const unused_key entry = {assignment->group, assignment->key, assignment->line, is_idle};
    const bool takes_away = entry.line == FROM_ARGUMENT && assignment->count == 0;
    for (int u = 0; u < unused->count; u++)
        if (spans_match(unused->entry[u].key, entry.key)) {
            if (takes_away)
                unused->entry[u].line = FROM_DEFAULT;
            return;
        }
    if (unused->count < MOST_UNUSED)
        unused->entry[unused->count++] = entry;
    else
        problem_add(problems, entry.line, "%.*s: over %d keys have no use here", SHOWN(entry.key),
                    MOST_UNUSED);
}

static spelling nearest_key(const key_list *keys, text_span typed) {
    const key_rule *end = keys->rule + keys->count;
    spelling guess = {.typed = typed};
    for (const key_rule *rule = keys->rule; rule < end; rule++)
        spelling_offer(&guess, rule->name);
    for (int k = 0; k < LIMITED_KEY_COUNT; k++)
        spelling_offer(&guess, LIMITED_KEYS[k].name);
    if (guess.best || span_length(typed) < 4)
        return guess;
    /* Such as drag, for surface_drag. */
    for (const key_rule *rule = keys->rule; rule < end && !guess.best; rule++)
        if (strcmp(rule->group, "pileus") == 0 &&
            memmem(rule->name, strlen(rule->name), typed.first, span_length(typed)))
            guess = (spelling){typed, rule->name, (int)strlen(rule->name)};
    return guess;
}

/* Returns whether the key was refused. In WRF's groups an unknown key may well be WRF's, so there
 * it is refused only if it is one typing error from a key of ours. */
static bool refuse_unknown(const unused_key *entry, const key_list *keys, problem_list *problems) {
    const spelling guess = nearest_key(keys, entry->key);
    const bool may_be_wrfs = entry->line != FROM_ARGUMENT && !span_is(entry->group, "pileus");
    if (may_be_wrfs && (!guess.best || guess.edits > 1))
        return false;
    if (guess.best)
        problem_add(problems, entry->line, "%.*s is not a key; did you mean %s?", SHOWN(entry->key),
                    guess.best);
    else
        problem_add(problems, entry->line, "%.*s is not a key; docs/cases.md lists them",
                    SHOWN(entry->key));
    return true;
}

void account_for_unused(const unused_keys *unused, const key_list *keys, problem_list *problems) {
    pileus_error idle = {""}, unknown = {""};
    for (int u = 0; u < unused->count; u++) {
        const unused_key *entry = &unused->entry[u];
        if (entry->line == FROM_DEFAULT ||
            (!entry->is_idle && refuse_unknown(entry, keys, problems)))
            continue;
        list_key(entry->is_idle ? &idle : &unknown, entry->key, LONGEST_LIST);
    }
    if (*idle.message && problems->count == 0)
        tell_notice(problems->messages, "these settings have no meaning in Pileus: %s",
                    idle.message);
    if (*unknown.message)
        tell_warning(problems->messages,
                     "Pileus does not know these keys of %s, and ignores them: %s", problems->path,
                     unknown.message);
}

/* WRF would skip an unknown group, but its name is as likely to be a typing error as a way to turn
 * the group off. */
void refuse_unknown_group(const namelist_reader *reader) {
    if (span_is_empty(reader->group) || is_group(reader->group))
        return;
    spelling guess = {.typed = reader->group};
    for (int k = 0; k < reader->keys->count; k++)
        spelling_offer(&guess, reader->keys->rule[k].group);
    if (guess.best)
        problem_add(reader->problems, reader->group_line, "&%.*s is not a group; did you mean &%s?",
                    SHOWN(reader->group), guess.best);
    else
        problem_add(reader->problems, reader->group_line,
                    "&%.*s is not a group of WRF's; put a ! before each of its lines",
                    SHOWN(reader->group));
}

/* The group of a key that Pileus uses, "" for one that it only checks, or NULL. */
static const char *group_of(const key_list *keys, text_span key) {
    const int k = key_number(keys, key);
    return k >= 0 ? keys->rule[k].group : limited_key_number(key) >= 0 ? "" : NULL;
}

typedef struct stray_line {
    pileus_error used, unused; /* lists of keys */
    const char *group;         /* of the first key that Pileus uses */
    bool is_prose;
} stray_line;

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
static void scan_line(stray_line *stray, const key_list *keys, text_span rest) {
    const char *start = rest.first;
    bool follows_word = false;
    while (!span_is_empty(rest) && *rest.first != '!' && *rest.first != '#') {
        const text_span token = take_token(&rest);
        const bool is_name = is_letter(*token.first);
        const bool is_key =
            token.first == start || (is_name && (span_begins(rest, "=") || span_begins(rest, "(")));
        const bool is_word = is_name && !is_key && !word_is_listed(token, LOGICAL_WORDS);
        const char *group = is_key ? group_of(keys, token) : NULL;
        if (is_key)
            list_key(group ? &stray->used : &stray->unused, token, LONGEST_STRAY_LIST);
        stray->group = stray->group ? stray->group : group;
        stray->is_prose |= is_word && follows_word;
        follows_word = is_word;
    }
}

void note_stray_keys(const namelist_reader *reader, text_span line) {
    stray_line stray = {0};
    scan_line(&stray, reader->keys, line);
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
