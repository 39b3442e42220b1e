/* The reader of --vary KEY=A,B,... It only parts the values, which --set's reader then judges. */
#include <stdlib.h>

#include "src/case/settings.h"
#include "src/io/numbers.h"
#include "src/study/parts.h"

static text_span key_of(const char *set) {
    text_span key = {set, set + strcspn(set, "=(")};
    const char *point = span_find(key, ".");
    key.first = point ? point + 1 : key.first;
    return span_trimmed(key);
}

/* Its name is NULL if there is none. */
static key_rule rule_of_set(const char *set) {
    key_list keys;
    list_keys(&keys);
    const int number = key_number(&keys, key_of(set));
    return number < 0 ? (key_rule){0} : keys.rule[number];
}

const char *set_key(const char *set) {
    const char *name = rule_of_set(set).name;
    return name ? name : "";
}

bool set_gives_end(const char *set) {
    return word_is_listed(span_of(set_key(set)), "run_* end_*");
}

/* The keys that name files are free only so that a file may move. */
bool set_may_come_later(const char *set) {
    const int flags = rule_of_set(set).flags;
    return (flags & (FREE | PACES)) && !(flags & TEXT) && strcmp(set_key(set), "restart") != 0;
}

/* One --vary as it is read. */
typedef struct value_list {
    const char *text; /* all of it */
    text_span key;
    key_rule rule;
    const char *at; /* the next value, or NULL after the last */
} value_list;

/* A value, or the whole numbers from `first` to `last`. */
typedef struct list_item {
    text_span text;
    bool is_range;
    int64_t first, last;
} list_item;

#define REFUSE_LIST(list, error, format, ...)                                                      \
    BAD_INPUT(error, "--vary %.*s: " format, SHOWN((list)->key), __VA_ARGS__)

/* A case's reader knows best what a key that it does not use was meant to be. */
static pileus_status refuse_key(const value_list *list, pileus_error *error) {
    const text_value set = formatted("%.*s", (int)strcspn(list->text, ","), list->text);
    AUTO(case_free) storm_case storm = {0};
    pileus_error cause = {""};
    case_load(&(case_request){.sets = (const char *[]){set.text}, .set_count = 1, .minutes = -1.0},
              &TEAM_ALONE, &storm, &cause);
    const char *reason = strstr(cause.message, "--set: ");
    return REFUSE_LIST(list, error, "%s",
                       reason ? reason + strlen("--set: ")
                              : "Pileus does not use this key, so all members would be the same");
}

static pileus_status open_list(const char *text, value_list *list, pileus_error *error) {
    const char *equals = strchr(text, '=');
    *list = (value_list){text, span_trimmed((text_span){text, equals ? equals : text}),
                         rule_of_set(text), equals ? equals + 1 : NULL};
    if (!equals || span_is_empty(list->key))
        return BAD_INPUT(error,
                         "--vary needs KEY=A,B,... with no spaces, as in --vary dx=500,1000, not "
                         "'%.200s'",
                         text);
    if (!*past_blanks(list->at))
        return REFUSE_LIST(list, error, "%s", "the list of values is empty");
    if (!list->rule.name)
        return refuse_key(list, error);
    if (strcmp(list->rule.name, "restart") == 0)
        return REFUSE_LIST(list, error, "%s", "this key is no part of a case; see --resume");
    return PILEUS_OK;
}

/* Past the quote or the parenthesis that closes the one at `first`, or NULL. */
static const char *past_closing(const char *first) {
    const char mark = (char)(*first == '(' ? ')' : *first);
    const char *close = strchr(first + 1, mark);
    while (close && mark != ')' && close[1] == mark)
        close = strchr(close + 2, mark);
    return close ? close + 1 : NULL;
}

/* Fortran and MATLAB put a range's step in different places, so none is taken. */
static pileus_status read_range(const value_list *list, list_item *item, pileus_error *error) {
    text_span rest = item->text;
    const text_span first = span_trimmed(span_take(&rest, ":"));
    item->is_range = true;
    if (!(list->rule.flags & WHOLE) || !parse_whole(first, &item->first) ||
        !parse_whole(span_trimmed(rest), &item->last) || item->first > item->last)
        return REFUSE_LIST(list, error,
                           "%.*s is no range; a range is FIRST:LAST, rising in steps of 1, for a "
                           "key that takes whole numbers. List other values with commas",
                           SHOWN(item->text));
    return PILEUS_OK;
}

static pileus_status next_item(value_list *list, list_item *item, pileus_error *error) {
    const char *first = past_blanks(list->at);
    const bool is_group = *first == '(' && (list->rule.flags & LIST),
               is_closed = is_group || *first == '\'' || *first == '"';
    const char *end = is_closed ? past_closing(first) : first + strcspn(first, ",");
    if (!end || (*past_blanks(end) != ',' && *past_blanks(end)))
        return REFUSE_LIST(list, error, "the %c of \"%.*s\" must be closed at the value's end",
                           *first, SHOWN(span_of(first)));
    list->at = *past_blanks(end) ? past_blanks(end) + 1 : NULL;
    *item = (list_item){.text = span_trimmed((text_span){first + is_group, end - is_group})};
    if (span_is_empty(item->text))
        return REFUSE_LIST(list, error, "%s",
                           "a value is empty; put one comma between values, and no blank");
    if (span_length(item->text) >= PATH_MAX)
        return REFUSE_LIST(list, error, "\"%.*s\" is too long", SHOWN(item->text));
    const bool is_range = !is_closed && !(list->rule.flags & TEXT) && span_holds(item->text, ':');
    return is_range ? read_range(list, item, error) : PILEUS_OK;
}

/* As in 1,000 or 0,05, where one number was meant. */
static bool is_parted_number(const value_list *list, text_span before, text_span after) {
    int64_t whole = 0;
    return (list->rule.flags & (REAL | AMOUNT)) && before.end + 1 == after.first &&
           parse_whole(before, &whole) && after.first[0] == '0' && is_digit(after.first[1]) &&
           (before.first[0] != '0' || span_length(before) == 1);
}

static pileus_status count_values(value_list list, double *count, pileus_error *error) {
    *count = 0.0;
    for (list_item item, before = {.text = list.key}; list.at; before = item) {
        TRY(next_item(&list, &item, error));
        if (is_parted_number(&list, before.text, item.text))
            return REFUSE_LIST(&list, error,
                               "the comma in %.*s,%.*s makes two values; write decimals with a "
                               "point and nothing between thousands",
                               SHOWN(before.text), SHOWN(item.text));
        *count += item.is_range ? (double)item.last - (double)item.first + 1.0 : 1.0;
    }
    return PILEUS_OK;
}

static pileus_status add_value(storm_study *study, varied_key *key, text_span value,
                               pileus_error *error) {
    return study_keep_text(
        study, formatted("%s=%.*s", key->name, (int)span_length(value), value.first).text,
        &key->sets[key->count++], error);
}

static pileus_status add_values(storm_study *study, value_list list, int count, varied_key *key,
                                pileus_error *error) {
    TRY(study_keep_text(study, formatted("%.*s", (int)span_length(list.key), list.key.first).text,
                        &key->name, error));
    TRY(ALLOCATE_IN(&study->pool, key->sets, count, error));
    for (list_item item; list.at;) {
        TRY(next_item(&list, &item, error));
        if (!item.is_range)
            TRY(add_value(study, key, item.text, error));
        for (int64_t n = 0; item.is_range && n <= item.last - item.first && key->count < count; n++)
            TRY(add_value(study, key, span_of(formatted("%lld", (long long)(item.first + n)).text),
                          error));
    }
    return PILEUS_OK;
}

/* So that 500 and 5e2 are one value, as are T and .true. */
typedef struct plain_value {
    const char *typed;
    double number;
    text_span text; /* empty for a number */
} plain_value;

static int compare_values(const void *first, const void *second) {
    const plain_value *a = first, *b = second;
    const size_t length = span_length(a->text), other = span_length(b->text);
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    if (length != other)
        return length < other ? -1 : 1;
    return memcmp(a->text.first, b->text.first, length);
}

static pileus_status refuse_repeats(const value_list *list, const varied_key *key,
                                    pileus_error *error) {
    AUTO_FREE plain_value *values = NULL;
    TRY(ALLOCATE(values, key->count, error));
    for (int v = 0; v < key->count; v++) {
        plain_value *value = &values[v];
        value->typed = key->sets[v] + strlen(key->name) + 1;
        value->text = span_of(value->typed);
        if (*value->typed == '\'' || *value->typed == '"')
            value->text = (text_span){value->text.first + 1, value->text.end - 1};
        else if (value_parse(&(namelist_value){.text = value->text}, list->rule.flags & ~TEXT,
                             &value->number))
            value->text.end = value->text.first;
    }
    qsort(values, (size_t)key->count, sizeof *values, compare_values);
    for (int v = 1; v < key->count; v++)
        if (compare_values(&values[v - 1], &values[v]) == 0)
            return REFUSE_LIST(list, error, "the value %.200s is given twice", values[v].typed);
    return PILEUS_OK;
}

pileus_status vary_read(storm_study *study, const char *const *varies, int count,
                        pileus_error *error) {
    if (count > MOST_VARIED)
        return BAD_INPUT(error, "a study may vary %d keys at most, not %d", MOST_VARIED, count);
    value_list lists[MOST_VARIED];
    double values[MOST_VARIED], members = 1.0;
    for (int k = 0; k < count; k++) {
        TRY(open_list(varies[k], &lists[k], error));
        TRY(count_values(lists[k], &values[k], error));
        members = fmin(members * values[k], 1e100);
    }
    if (members > MOST_MEMBERS)
        return BAD_INPUT(error,
                         "--vary makes %.15g members, and a study may have %d at most; give fewer "
                         "values, or make several studies",
                         members, MOST_MEMBERS);
    for (int k = 0; k < count; k++) {
        TRY(add_values(study, lists[k], (int)values[k], &study->varied[k], error));
        TRY(refuse_repeats(&lists[k], &study->varied[k], error));
    }
    study->varied_count = count;
    study->members = (int)members;
    return PILEUS_OK;
}

/* The elements of its key that a setting replaces, from 0. */
typedef struct key_part {
    int first, last;
    bool is_list; /* it gives several values and no subscript */
} key_part;

static pileus_status find_part(const char *set, key_part *part, pileus_error *error) {
    AUTO_FREE namelist_assignment *assignment = NULL;
    AUTO(problems_close) problem_list problems = {0};
    TRY(ALLOCATE(assignment, 1, error));
    TRY(problems_open(&problems, "", NULL, error));
    *part = (key_part){0, MOST_VALUES, false};
    if (!namelist_read_argument(set, &problems, assignment) || assignment->count == 0 ||
        !(rule_of_set(set).flags & LIST))
        return PILEUS_OK;
    part->is_list = !assignment->has_subscript && assignment->count > 1;
    if (assignment->has_subscript)
        *part = (key_part){assignment->values[0].index,
                           assignment->values[assignment->count - 1].index, false};
    return PILEUS_OK;
}

/* A --set may give a whole list, of which one element is varied. */
static pileus_status check_apart(const varied_key *key, const char *other, bool is_set,
                                 pileus_error *error) {
    if (!spans_match(key_of(key->name), key_of(other)))
        return PILEUS_OK;
    key_part a, b;
    TRY(find_part(key->sets[0], &a, error));
    TRY(find_part(other, &b, error));
    if (a.last < b.first || b.last < a.first || (is_set && b.is_list && a.last < MOST_VALUES))
        return PILEUS_OK;
    if (is_set)
        return BAD_INPUT(error, "--vary %s and --set %.200s give the same key; leave one out",
                         key->name, other);
    return BAD_INPUT(error, "--vary gives %s twice; put all its values in one list", key->name);
}

pileus_status vary_check_clashes(const storm_study *study, pileus_error *error) {
    for (const varied_key *key = study->varied; key < study->varied + study->varied_count; key++) {
        for (const varied_key *earlier = study->varied; earlier < key; earlier++)
            TRY(check_apart(key, earlier->sets[0], false, error));
        for (int s = 0; s < study->set_count; s++)
            TRY(check_apart(key, study->sets[s], true, error));
        if (study->heights.height && word_is_listed(key_of(key->name), "terrain_file hill_*"))
            return BAD_INPUT(
                error, "--vary %s and the array of terrain both give the ground; leave one out",
                key->name);
        if (study->minutes >= 0.0 && set_gives_end(key->name))
            return BAD_INPUT(error, "--vary %s and --minutes both give the end; leave one out",
                             key->name);
    }
    return PILEUS_OK;
}
