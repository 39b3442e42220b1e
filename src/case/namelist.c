#include "src/case/namelist.h"

#include "src/case/wrf_keys.h"
#include "src/io/numbers.h"

/* The elements of an array that the values go to, counted from 0. */
typedef struct array_section {
    int64_t next, last, stride;
} array_section;

static bool is_argument(const namelist_reader *reader) {
    return reader->line == FROM_ARGUMENT;
}

static bool is_one_of(char c, const char *marks) {
    return c && strchr(marks, c);
}

static text_span name_at(const char *at) {
    text_span name = {at, at};
    if (is_letter(*at))
        while (is_letter(*name.end) || is_digit(*name.end) || is_one_of(*name.end, "_%"))
            name.end++;
    return name;
}

static text_span rest_of_line(const char *at) {
    return (text_span){at, at + strcspn(at, "\n")};
}

/* Blanks, comments and the ends of lines. */
static void skip_space(namelist_reader *reader) {
    for (reader->at = past_blanks(reader->at);
         !is_argument(reader) && is_one_of(*reader->at, "\n!#");
         reader->at = past_blanks(reader->at)) {
        reader->line += *reader->at == '\n';
        reader->at = *reader->at == '\n' ? reader->at + 1 : rest_of_line(reader->at).end;
    }
}

/* Whether a name follows, then perhaps a subscript, then an equals sign. */
static bool key_follows(namelist_reader ahead) {
    const text_span name = name_at(ahead.at);
    ahead.at = past_blanks(name.end);
    if (*ahead.at == '(') {
        ahead.at += strcspn(ahead.at, ")=\n");
        ahead.at += *ahead.at == ')';
    }
    if (span_is_empty(name))
        return false;
    skip_space(&ahead);
    return *ahead.at == '=';
}

/* Notes a problem and skips the rest of the line. It returns false, for the caller to pass on. */
static bool abandon_line(namelist_reader *reader, namelist_assignment *assignment,
                         const char *cause) {
    const text_span rest = span_trimmed(rest_of_line(reader->at));
    problem_add(reader->problems, reader->line, "%.*s: %s, at \"%.*s\"", SHOWN(assignment->key),
                cause, SHOWN(rest));
    reader->at = is_argument(reader) ? strchr(reader->at, '\0') : rest_of_line(reader->at).end;
    assignment->is_damaged = true;
    return false;
}

/* (first), or (first:last:stride) with any of the three left out. */
static bool take_subscript(namelist_reader *reader, array_section *section) {
    const char *close = reader->at + strcspn(reader->at, ")=\n");
    text_span rest = {reader->at + 1, close};
    int64_t parts[3] = {1, MOST_VALUES, 1};
    for (int p = 0; p < 3 && rest.first; p++) {
        const text_span part = span_trimmed(span_take(&rest, ":"));
        const bool may_be_empty = p > 0 || rest.first;
        if (span_is_empty(part) ? !may_be_empty : !parse_whole(part, &parts[p]))
            return false;
        if (parts[p] < 1 || parts[p] > MOST_VALUES)
            return false;
    }
    if (rest.first || *close != ')')
        return false;
    *section = (array_section){parts[0] - 1, parts[1] - 1, parts[2]};
    reader->at = close + 1;
    return true;
}

static bool ends_value(const namelist_reader *reader, char c) {
    return !c || c == ',' || (!is_argument(reader) && (is_blank(c) || strchr("\n/!", c)));
}

static bool take_quoted(namelist_reader *reader, namelist_assignment *assignment,
                        namelist_value *value) {
    const char quote = *reader->at, *end = reader->at + 1;
    while (*end && *end != '\n' && (*end != quote || end[1] == quote))
        end += 1 + (*end == quote);
    if (*end != quote)
        return abandon_line(reader, assignment, "a quote is not closed on its line");
    if (!ends_value(reader, end[1]) && !is_blank(end[1]))
        return abandon_line(reader, assignment, "text follows a closing quote");
    value->text = (text_span){reader->at + 1, end};
    value->quote = quote;
    reader->at = end + 1;
    return true;
}

static bool take_bare(namelist_reader *reader, namelist_assignment *assignment,
                      namelist_value *value) {
    text_span word = {reader->at, reader->at};
    while (!ends_value(reader, *word.end))
        word.end++;
    if (!is_argument(reader)) {
        if (span_find(word, "'") || span_find(word, "\""))
            return abandon_line(reader, assignment, "a quote is astray");
        if (span_find(word, "="))
            return abandon_line(reader, assignment, "an = has no key before it");
        if (reader->line > assignment->line && is_letter(*word.first) &&
            !word_is_listed(word, LOGICAL_WORDS))
            return abandon_line(reader, assignment, "the next key lacks its =, or text its quotes");
        if (*word.end == '/' && (is_letter(word.end[1]) || is_digit(word.end[1])))
            return abandon_line(reader, assignment,
                                "a / ends the group, so write decimals, and put paths in quotes");
    }
    value->text = span_trimmed(word);
    reader->at = word.end;
    return true;
}

/* VALUE, COUNT*VALUE, or COUNT* for so many null values. */
static bool take_value(namelist_reader *reader, namelist_assignment *assignment,
                       array_section *section) {
    const text_span digits = {reader->at, reader->at + strspn(reader->at, "0123456789")};
    int64_t repeats = 1;
    const bool is_repeated = *digits.end == '*' && parse_whole(digits, &repeats);
    if (repeats < 1)
        return abandon_line(reader, assignment, "a repeat count must be at least 1");
    if (repeats > MOST_VALUES || section->next + (repeats - 1) * section->stride > section->last)
        return abandon_line(reader, assignment,
                            "there are more values than its subscript holds, or than 10000");
    reader->at = is_repeated ? digits.end + 1 : reader->at;
    namelist_value value = {.line = reader->line};
    if (!(is_one_of(*reader->at, "'\"") ? take_quoted : take_bare)(reader, assignment, &value))
        return false;
    for (; repeats > 0; repeats--, section->next += section->stride) {
        value.index = (int)section->next;
        if (value.quote || !span_is_empty(value.text))
            assignment->values[assignment->count++] = value;
    }
    return true;
}

static bool values_end(const namelist_reader *reader) {
    return !*reader->at ||
           (!is_argument(reader) && (is_one_of(*reader->at, "/&$") || key_follows(*reader)));
}

static void take_assignment(namelist_reader *reader, namelist_assignment *assignment) {
    assignment->group = reader->group;
    assignment->key = name_at(reader->at);
    assignment->line = reader->line;
    assignment->count = 0;
    assignment->is_damaged = false;
    reader->at = past_blanks(assignment->key.end);
    assignment->has_subscript = *reader->at == '(';
    array_section section = {0, MOST_VALUES - 1, 1};
    if (assignment->has_subscript && !take_subscript(reader, &section)) {
        abandon_line(reader, assignment, "a subscript is (N) or (FIRST:LAST), from 1 to 10000");
        return;
    }
    skip_space(reader);
    reader->at++;
    bool has_value = false;
    for (skip_space(reader); !values_end(reader); skip_space(reader)) {
        if (*reader->at == ',') {
            section.next += has_value ? 0 : section.stride;
            has_value = false;
            reader->at++;
        } else {
            has_value = take_value(reader, assignment, &section);
        }
    }
}

static void note_unended_group(namelist_reader *reader) {
    if (reader->in_group)
        problem_add(reader->problems, reader->group_line, "&%.*s has no / to end it",
                    SHOWN(reader->group));
    reader->in_group = false;
}

/* &NAME or $NAME begins a group, and /, &END, $END or $ ends one. */
static void take_group_mark(namelist_reader *reader) {
    const text_span name = name_at(reader->at + 1);
    const bool ends =
        *reader->at == '/' || span_is(name, "end") || (*reader->at == '$' && span_is_empty(name));
    if (!ends && span_is_empty(name))
        problem_add(reader->problems, reader->line, "a group's name must follow its & directly");
    else if (!ends)
        note_unended_group(reader);
    reader->at = name.end;
    reader->in_group = !ends;
    reader->group = name;
    reader->group_line = reader->line;
}

static bool is_old_group_mark(const char *at) {
    return *at == '$' && is_letter(at[1]) && is_one_of(*name_at(at + 1).end, " \t\n");
}

/* Recognises a group whose & is missing or mistyped: a name with a key on a later line, or a known
 * group's name with a key on the same line. The group is then read, to find its other faults. */
static bool take_unmarked_group(namelist_reader *reader) {
    namelist_reader ahead = *reader;
    while (is_one_of(*ahead.at, "%@*^") || (unsigned char)*ahead.at > '~')
        ahead.at++;
    const text_span name = name_at(ahead.at);
    ahead.at = name.end;
    skip_space(&ahead);
    if (span_is_empty(name) || !key_follows(ahead) ||
        (ahead.line == reader->line && !is_group(name)))
        return false;
    problem_add(reader->problems, reader->line,
                "%.*s lacks the & that begins a group; write &%.*s, or put a ! before each of its "
                "lines",
                SHOWN(name), SHOWN(name));
    reader->at = name.end;
    reader->in_group = true;
    reader->group = name;
    reader->group_line = reader->line;
    return true;
}

/* Fortran skips whatever lies between groups, but a setting there was most likely meant. */
static void skip_stray_line(namelist_reader *reader) {
    const text_span line = span_trimmed(rest_of_line(reader->at));
    if (reader->in_group)
        problem_add(reader->problems, reader->line, "\"%.*s\" is not KEY = VALUE", SHOWN(line));
    else if (key_follows(*reader))
        note_stray_keys(reader, line);
    reader->at = rest_of_line(reader->at).end;
}

bool namelist_next(namelist_reader *reader, namelist_assignment *assignment) {
    for (skip_space(reader); *reader->at; skip_space(reader)) {
        if (reader->in_group && key_follows(*reader)) {
            take_assignment(reader, assignment);
            return true;
        }
        if (*reader->at == '&' || (reader->in_group && is_one_of(*reader->at, "/$")) ||
            is_old_group_mark(reader->at))
            take_group_mark(reader);
        else if (*reader->at == ',')
            reader->at++;
        else if (reader->in_group || !take_unmarked_group(reader))
            skip_stray_line(reader);
    }
    note_unended_group(reader);
    return false;
}

bool namelist_read_argument(const char *argument, problem_list *problems,
                            namelist_assignment *assignment) {
    namelist_reader reader = {past_blanks(argument), FROM_ARGUMENT, .problems = problems};
    const text_span name = name_at(reader.at);
    if (*name.end == '.') {
        reader.group = name;
        reader.at = name.end + 1;
    }
    if (!key_follows(reader)) {
        problem_add(problems, FROM_ARGUMENT, "\"%.*s\" is not KEY=VALUE", SHOWN(span_of(argument)));
        return false;
    }
    take_assignment(&reader, assignment);
    return true;
}
