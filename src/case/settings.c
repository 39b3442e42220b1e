#include "src/case/settings.h"

#include <stdlib.h>

#include "base/memory.h"
#include "src/case/wrf_keys.h"
#include "src/io/numbers.h"

#define KEY_RULE(group, name, part, ...) {#group, #name, PART_##part, __VA_ARGS__},
static const key_rule KEY_RULES[KEY_COUNT] = {CASE_KEYS(KEY_RULE)};

typedef struct reading {
    case_settings *settings;
    namelist_assignment assignment;
    unused_keys unused;
} reading;

void list_keys(key_list *keys) {
    memcpy(keys->rule, KEY_RULES, sizeof KEY_RULES);
    keys->count = KEY_COUNT;
    add_scheme_keys(keys);
}

int key_number(const key_list *keys, text_span name) {
    int k = keys->count - 1;
    while (k >= 0 && !span_is(name, keys->rule[k].name))
        k--;
    return k;
}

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

/* A --set with no subscript replaces all that the key held. It fails only for a lack of memory. */
static pileus_status setting_assign(setting *key, const namelist_assignment *assignment,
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

/* Notes a key that is missing or past its limits. */
static void setting_check(setting *key, problem_list *problems) {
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

static pileus_status apply(reading *read, pileus_error *error) {
    const namelist_assignment *assignment = &read->assignment;
    problem_list *problems = &read->settings->problems;
    const key_list *keys = &read->settings->keys;
    const int k = key_number(keys, assignment->key), limit = limited_key_number(assignment->key);
    if (limit >= 0 && assignment->count > 0 && assignment->values[0].index == 0)
        read->settings->limited[limit] = assignment->values[0];
    else if (limit >= 0 && assignment->line == FROM_ARGUMENT && !assignment->has_subscript)
        read->settings->limited[limit].line = FROM_DEFAULT;
    if (limit < 0 && k < 0)
        keep_unused(&read->unused, assignment, problems);
    if (k < 0)
        return PILEUS_OK;
    if (assignment->line == FROM_ARGUMENT && !span_is_empty(assignment->group) &&
        !span_is(assignment->group, keys->rule[k].group))
        problem_add(problems, FROM_ARGUMENT, "%s is in &%s, not &%.*s", keys->rule[k].name,
                    keys->rule[k].group, SHOWN(assignment->group));
    return setting_assign(&read->settings->all[k], assignment, problems, error);
}

static bool is_allowed(const namelist_value *value, const char *list) {
    double given = 0.0, allowed = 0.0;
    const bool is_number = value_parse(value, REAL | LOGICAL, &given);
    for (namelist_value entry = {.text = next_word(&list)}; !span_is_empty(entry.text);
         entry.text = next_word(&list))
        if (value_parse(&entry, REAL | LOGICAL, &allowed) ? is_number && given == allowed
                                                          : spans_match(value->text, entry.text))
            return true;
    return false;
}

/* After a refusal the key takes the advised value, so that the same pass also finds the problems
 * that the user would meet next. */
static void refuse_what_is_lacking(case_settings *settings) {
    for (int k = 0; k < LIMITED_KEY_COUNT; k++) {
        const namelist_value *value = &settings->limited[k];
        if (value->line == FROM_DEFAULT)
            continue;
        double asked = 0.0;
        value_parse(value, REAL, &asked);
        limit_words words;
        const limited_key limit = limited_key_at(k, asked, &words);
        const int number = key_number(&settings->keys, span_of(limit.name));
        setting *key = number < 0 ? NULL : &settings->all[number];
        const bool is_idle = key == &settings->km_opt && !is_on(&settings->diff_opt);
        if (is_idle || is_allowed(value, limit.allowed) || (key && key->is_faulty))
            continue;
        problem_add(&settings->problems, value->line, "%s = %.*s: %s; use --set %s=%.*s",
                    limit.name, SHOWN(value->text), limit.reason, limit.name,
                    (int)strcspn(limit.allowed, " "), limit.allowed);
        const char *advised = limit.allowed;
        if (key)
            value_parse(&(namelist_value){.text = next_word(&advised)}, REAL | LOGICAL,
                        &key->value);
    }
}

pileus_status settings_read(const char *text, const case_request *request, const char *folder_name,
                            case_settings *settings, pileus_error *error) {
    const key_list *keys = &settings->keys;
    list_keys(&settings->keys);
    for (int k = 0; k < keys->count; k++)
        settings->all[k] = (setting){.rule = &keys->rule[k], .value = keys->rule[k].fallback};
    TRY(refuse_other_model(settings->problems.path, text, error));
    TRY(ALLOCATE(settings->limited, LIMITED_KEY_COUNT, error));
    AUTO_FREE reading *read = NULL;
    TRY(ALLOCATE(read, 1, error));
    read->settings = settings;
    problem_list *problems = &settings->problems;
    namelist_reader reader = {text, 1, .problems = problems, .keys = keys};
    const char *last_group = NULL;
    while (namelist_next(&reader, &read->assignment)) {
        if (reader.group.first != last_group)
            refuse_unknown_group(&reader);
        last_group = reader.group.first;
        TRY(apply(read, error));
    }
    for (int s = 0; s < request->set_count; s++)
        if (namelist_read_argument(request->sets[s], problems, &read->assignment))
            TRY(apply(read, error));
    TRY(refuse_other_case(settings, folder_name, error));
    settle_parted_numbers(settings);
    refuse_what_is_lacking(settings);
    for (int k = 0; k < KEY_COUNT; k++)
        setting_check(&settings->all[k], problems);
    account_for_unused(&read->unused, keys, problems);
    return PILEUS_OK;
}

bool settings_are_valid(const case_settings *settings, case_part part) {
    for (int k = 0; k < settings->keys.count; k++)
        if (settings->keys.rule[k].part == part && settings->all[k].is_faulty)
            return false;
    return true;
}

void settings_free(case_settings *settings) {
    for (int k = 0; k < settings->keys.count; k++)
        free(settings->all[k].items);
    free(settings->limited);
    problems_close(&settings->problems);
}
