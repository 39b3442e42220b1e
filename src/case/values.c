#include "src/case/values.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/io/numbers.h"

static bool parse_logical(text_span word, double *number) {
    word.first += span_begins(word, ".");
    word.end -= !span_is_empty(word) && word.end[-1] == '.';
    const bool is_true = span_is(word, "t") || span_is(word, "true");
    *number = is_true;
    return is_true || span_is(word, "f") || span_is(word, "false");
}

bool value_parse(const namelist_value *value, int flags, double *number) {
    *number = 0.0;
    if (flags & TEXT)
        return true;
    if (value->quote)
        return false;
    if (parse_real(value->text, (number_style){0}, number)) {
        *number += 0.0; /* -0 is 0 */
        return (flags & REAL) || ((flags & WHOLE) && *number == floor(*number));
    }
    return (flags & LOGICAL) && parse_logical(value->text, number);
}

static void note_wrong_type(const key_rule *rule, const namelist_value *value,
                            problem_list *problems) {
    const char *wanted = rule->flags & LOGICAL ? ".true. or .false."
                         : rule->flags & WHOLE ? "a whole number"
                                               : "a number";
    const char *hint = value->quote                  ? "; leave out the quotes"
                       : !span_is_plain(value->text) ? ": it holds a character that is not ASCII"
                       : span_find(value->text, "=") ? "; give each key its own --set"
                                                     : "";
    problem_add(problems, value->line, "%s: \"%.*s\" is not %s%s", rule->name, SHOWN(value->text),
                wanted, hint);
}

static bool has_right_count(setting *key, const namelist_assignment *assignment,
                            problem_list *problems) {
    const key_rule *rule = key->rule;
    const bool is_single = takes_one_value(rule, assignment->line);
    const parted_number number = find_parted_number(rule, assignment, is_single);
    if (!span_is_empty(number.text) && !number.may_be_list) {
        refuse_parted_number(rule, number.text, assignment->line, problems);
        return false;
    }
    if (is_single && assignment->count > 0 && assignment->values[assignment->count - 1].index > 0) {
        problem_add(problems, assignment->line, "%s takes one value%s", rule->name,
                    rule->flags & TEXT ? "; put text in quotes" : "");
        return false;
    }
    if (number.may_be_list)
        key->doubted = number.text;
    return true;
}

static pileus_status make_room(setting *key, int count, pileus_error *error) {
    if (count <= key->count)
        return PILEUS_OK;
    setting_item *items = NULL;
    TRY(ALLOCATE(items, count, error));
    if (key->count > 0)
        memcpy(items, key->items, (size_t)key->count * sizeof *items);
    free(key->items);
    key->items = items;
    key->count = count;
    return PILEUS_OK;
}

static void keep_item(setting *key, setting_item item, const problem_list *problems) {
    const int index = item.source.index;
    if (index == 0 && item.source.line > 0 && key->line > 0 && key->value != item.value)
        tell_notice(problems->messages, "%s sets %s on lines %d and %d; the later holds",
                    problems->path, key->rule->name, key->line, item.source.line);
    key->items[index] = item;
    if (index == 0) {
        key->value = item.value;
        key->line = item.source.line;
    }
}

pileus_status setting_assign(setting *key, const namelist_assignment *assignment,
                             problem_list *problems, pileus_error *error) {
    const key_rule *rule = key->rule;
    if (assignment->line == FROM_ARGUMENT && !assignment->has_subscript) {
        free(key->items);
        *key = (setting){.rule = rule, .value = rule->fallback, .is_faulty = key->is_faulty};
    }
    key->is_faulty |= assignment->is_damaged;
    for (int v = 0; v < assignment->count; v++) {
        double number = 0.0;
        if (!value_parse(&assignment->values[v], rule->flags, &number)) {
            note_wrong_type(rule, &assignment->values[v], problems);
            key->is_faulty = true;
            return PILEUS_OK;
        }
    }
    if (!has_right_count(key, assignment, problems)) {
        key->is_faulty = true;
        return PILEUS_OK;
    }
    for (int v = assignment->count - 1; v >= 0; v--) {
        setting_item item = {.source = assignment->values[v]};
        if (item.source.index > 0 && !(rule->flags & LIST))
            continue;
        value_parse(&item.source, rule->flags, &item.value);
        TRY(make_room(key, item.source.index + 1, error));
        keep_item(key, item, problems);
    }
    return PILEUS_OK;
}

void setting_check(setting *key, problem_list *problems) {
    const key_rule *rule = key->rule;
    if (!key->is_faulty && (rule->flags & REQUIRED) && !is_given(key)) {
        problem_add(problems, FROM_DEFAULT, "%s is missing from &%s", rule->name, rule->group);
        key->is_faulty = true;
    }
    for (int i = 0; i < key->count && !key->is_faulty; i++) {
        const setting_item *item = &key->items[i];
        key->is_faulty =
            has_item(key, i) && (item->value < rule->least || item->value > rule->most);
        if (key->is_faulty)
            problem_add(problems, item->source.line, "%s = %.*s is not within %.15g to %.15g",
                        rule->name, SHOWN(item->source.text), rule->least, rule->most);
    }
}

bool item_text(const setting_item *item, char *text, size_t room) {
    const text_span source = span_trimmed(item->source.text);
    size_t used = 0;
    for (const char *c = source.first; c < source.end; c += 1 + (*c == item->source.quote)) {
        if (used + 1 == room)
            return false;
        text[used++] = *c;
    }
    text[used] = '\0';
    return true;
}
