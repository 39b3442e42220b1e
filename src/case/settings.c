#include "src/case/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/case/spelling.h"
#include "src/case/values.h"
#include "src/case/wrf_keys.h"

enum { MOST_UNUSED = 2048 }; /* WRF has fewer keys */
enum { LONGEST_LIST = 960 };
enum { LARGE_EDDIES = 9 }; /* WRF's ideal_case */

#define KEY_RULE(group, name, part, ...) {#group, #name, PART_##part, __VA_ARGS__},
const key_rule KEY_RULES[KEY_COUNT] = {CASE_KEYS(KEY_RULE)};

typedef struct unused_key {
    text_span group, key;
    int line;
    bool is_idle; /* a key of WRF's that means nothing here; otherwise it is unknown */
} unused_key;

typedef struct reading {
    case_settings *settings;
    namelist_assignment assignment;
    unused_key unused[MOST_UNUSED];
    int unused_count;
} reading;

static bool is_same_word(text_span a, text_span b) {
    return span_length(a) == span_length(b) && strncasecmp(a.first, b.first, span_length(a)) == 0;
}

/* The key's place in KEY_RULES, or -1. */
static int key_number(text_span name) {
    int k = KEY_COUNT - 1;
    while (k >= 0 && !span_is(name, KEY_RULES[k].name))
        k--;
    return k;
}

/* `--set KEY=` takes away a key of the file's that Pileus does not know. */
static void keep_unused(reading *read) {
    const namelist_assignment *assignment = &read->assignment;
    const bool is_idle =
        wrf_group_is_idle(assignment->group) ||
        (wrf_key_is_idle(assignment->key) && !span_is(assignment->group, "pileus"));
    const unused_key entry = {assignment->group, assignment->key, assignment->line, is_idle};
    const bool takes_away = entry.line == FROM_ARGUMENT && assignment->count == 0;
    for (int u = 0; u < read->unused_count; u++)
        if (is_same_word(read->unused[u].key, entry.key)) {
            if (takes_away)
                read->unused[u].line = FROM_DEFAULT;
            return;
        }
    if (read->unused_count < MOST_UNUSED)
        read->unused[read->unused_count++] = entry;
    else
        problem_add(&read->settings->problems, entry.line, "%.*s: over %d keys have no use here",
                    SHOWN(entry.key), MOST_UNUSED);
}

static pileus_status apply(reading *read, pileus_error *error) {
    const namelist_assignment *assignment = &read->assignment;
    problem_list *problems = &read->settings->problems;
    const int k = key_number(assignment->key), limit = limited_key_number(assignment->key);
    if (limit >= 0 && assignment->count > 0 && assignment->values[0].index == 0)
        read->settings->limited[limit] = assignment->values[0];
    else if (limit >= 0 && assignment->line == FROM_ARGUMENT && !assignment->has_subscript)
        read->settings->limited[limit].line = FROM_DEFAULT;
    if (limit < 0 && k < 0)
        keep_unused(read);
    if (k < 0)
        return PILEUS_OK;
    if (assignment->line == FROM_ARGUMENT && !span_is_empty(assignment->group) &&
        !span_is(assignment->group, KEY_RULES[k].group))
        problem_add(problems, FROM_ARGUMENT, "%s is in &%s, not &%.*s", KEY_RULES[k].name,
                    KEY_RULES[k].group, SHOWN(assignment->group));
    return setting_assign(&read->settings->all[k], assignment, problems, error);
}

static bool is_allowed(const namelist_value *value, const char *list) {
    double given = 0.0, allowed = 0.0;
    const bool is_number = value_parse(value, REAL | LOGICAL, &given);
    for (namelist_value entry = {.text = next_word(&list)}; !span_is_empty(entry.text);
         entry.text = next_word(&list))
        if (value_parse(&entry, REAL | LOGICAL, &allowed) ? is_number && given == allowed
                                                          : is_same_word(value->text, entry.text))
            return true;
    return false;
}

/* Gives the key the advised value. Returns any further --set that the advice must include. */
static const char *follow_advice(case_settings *settings, setting *key, const char *advised) {
    const double asked = key->value;
    value_parse(&(namelist_value){.text = next_word(&advised)}, REAL | LOGICAL, &key->value);
    if (key == &settings->damp_opt) {
        settings->dampcoef.value = 0.003;
        return " --set dampcoef=0.003";
    }
    return key == &settings->ideal_case && asked == LARGE_EDDIES ? " --set noise_amplitude=0.1"
                                                                 : "";
}

/* After a refusal the key takes the advised value, so that the same pass also finds the problems
 * that the user would meet next. */
static void refuse_what_is_lacking(case_settings *settings) {
    for (int k = 0; k < LIMITED_KEY_COUNT; k++) {
        limit_words words;
        const limited_key limit = limited_key_at(k, &words);
        const namelist_value *value = &settings->limited[k];
        const int number = key_number(span_of(limit.name));
        setting *key = number < 0 ? NULL : &settings->all[number];
        if (value->line == FROM_DEFAULT || is_allowed(value, limit.allowed) ||
            (key && key->is_faulty))
            continue;
        problem_add(&settings->problems, value->line, "%s = %.*s: %s; use --set %s=%.*s%s",
                    limit.name, SHOWN(value->text), limit.reason, limit.name,
                    (int)strcspn(limit.allowed, " "), limit.allowed,
                    key ? follow_advice(settings, key, limit.allowed) : "");
    }
}

static spelling nearest_key(text_span typed) {
    spelling guess = {.typed = typed};
    for (int k = 0; k < KEY_COUNT; k++)
        spelling_offer(&guess, KEY_RULES[k].name);
    for (int k = 0; k < LIMITED_KEY_COUNT; k++)
        spelling_offer(&guess, LIMITED_KEYS[k].name);
    if (guess.best || span_length(typed) < 4)
        return guess;
    for (int k = 0; k < KEY_COUNT && !guess.best; k++) /* such as drag, for surface_drag */
        if (strcmp(KEY_RULES[k].group, "pileus") == 0 &&
            memmem(KEY_RULES[k].name, strlen(KEY_RULES[k].name), typed.first, span_length(typed)))
            guess = (spelling){typed, KEY_RULES[k].name, (int)strlen(KEY_RULES[k].name)};
    return guess;
}

/* Returns whether the key was refused. In WRF's groups an unknown key may well be WRF's, so there
 * it is refused only if it is one typing error from a key of ours. */
static bool refuse_unknown(const unused_key *entry, problem_list *problems) {
    const spelling guess = nearest_key(entry->key);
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

static void account_for_unused(const reading *read) {
    problem_list *problems = &read->settings->problems;
    pileus_error idle = {""}, unknown = {""};
    for (int u = 0; u < read->unused_count; u++) {
        const unused_key *entry = &read->unused[u];
        if (entry->line == FROM_DEFAULT || (!entry->is_idle && refuse_unknown(entry, problems)))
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
static void refuse_unknown_group(const namelist_reader *reader) {
    if (span_is_empty(reader->group) || is_group(reader->group))
        return;
    spelling guess = {.typed = reader->group};
    for (int k = 0; k < KEY_COUNT; k++)
        spelling_offer(&guess, KEY_RULES[k].group);
    if (guess.best)
        problem_add(reader->problems, reader->group_line, "&%.*s is not a group; did you mean &%s?",
                    SHOWN(reader->group), guess.best);
    else
        problem_add(reader->problems, reader->group_line,
                    "&%.*s is not a group of WRF's; put a ! before each of its lines",
                    SHOWN(reader->group));
}

static const char *group_of(text_span key) {
    const int k = key_number(key);
    return k >= 0 ? KEY_RULES[k].group : limited_key_number(key) >= 0 ? "" : NULL;
}

static pileus_status read_all(reading *read, const char *text, const case_request *request,
                              pileus_error *error) {
    problem_list *problems = &read->settings->problems;
    namelist_reader reader = namelist_open(text, group_of, problems);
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
    return PILEUS_OK;
}

static void check_all(const reading *read) {
    case_settings *settings = read->settings;
    settle_parted_numbers(settings);
    refuse_what_is_lacking(settings);
    for (int k = 0; k < KEY_COUNT; k++)
        setting_check(&settings->all[k], &settings->problems);
    account_for_unused(read);
}

pileus_status settings_read(const char *text, const case_request *request, const char *folder_name,
                            case_settings *settings, pileus_error *error) {
    for (int k = 0; k < KEY_COUNT; k++)
        settings->all[k] = (setting){.rule = &KEY_RULES[k], .value = KEY_RULES[k].fallback};
    TRY(refuse_other_model(settings->problems.path, text, error));
    TRY(ALLOCATE(settings->limited, LIMITED_KEY_COUNT, error));
    reading *read = NULL;
    TRY(ALLOCATE(read, 1, error));
    read->settings = settings;
    pileus_status status = read_all(read, text, request, error);
    THEN(status, refuse_other_case(settings, folder_name, error));
    if (status == PILEUS_OK)
        check_all(read);
    free(read);
    return status;
}

bool settings_are_valid(const case_settings *settings, case_part part) {
    for (int k = 0; k < KEY_COUNT; k++)
        if (KEY_RULES[k].part == part && settings->all[k].is_faulty)
            return false;
    return true;
}

void settings_free(case_settings *settings) {
    for (int k = 0; k < KEY_COUNT; k++)
        free(settings->all[k].items);
    free(settings->limited);
    problems_close(&settings->problems);
}
