/* A namelist and the command line's changes to it, as typed values within their limits. */
#ifndef CASE_SETTINGS_H
#define CASE_SETTINGS_H

#include "src/case/keys.h"
#include "src/case/namelist.h"

typedef struct key_rule {
    const char *group, *name;
    case_part part;
    int flags;
    double fallback, least, most;
} key_rule;

typedef struct setting_item {
    double value;          /* a logical is 0 or 1 */
    namelist_value source; /* its line is FROM_DEFAULT if it was not given */
} setting_item;

typedef struct setting {
    const key_rule *rule;
    double value; /* the first item's, or the default */
    int line;     /* the first item's */
    int count;    /* up to the last item that is given */
    setting_item *items;
    bool is_faulty;    /* a problem with it has been noted, and its value is not to be used */
    text_span doubted; /* two items that may have been meant as one number, as in 2,5 */
} setting;

#define SETTING_MEMBER(group, name, ...) setting name;
#define SETTING_NUMBER(group, name, ...) KEY_##name,
enum { CASE_KEYS(SETTING_NUMBER) KEY_COUNT };

enum { MOST_KEYS = KEY_COUNT + MOST_SCHEMES * (MOST_SCHEME_PARAMETERS + 1) };

/* Those of keys.h, and after them those of the microphysics schemes. */
typedef struct key_list {
    int count;
    key_rule rule[MOST_KEYS];
} key_list;

void list_keys(key_list *keys);
void add_scheme_keys(key_list *keys);
bool scheme_has_key(const microphysics_scheme *scheme, const char *name); /* accepts no scheme */

/* The key's place in the list, or -1. */
int key_number(const key_list *keys, text_span name);

typedef struct case_settings {
    union {
        struct {
            CASE_KEYS(SETTING_MEMBER)
        };
        setting all[MOST_KEYS];
    };
    key_list keys;
    namelist_value *limited; /* the first value of each of LIMITED_KEYS */
    problem_list problems;   /* the steps in parts.h add to these too */
} case_settings;

/* The settings must be zero, but for an open list of problems, to which bad values are added. It
 * fails at once only for a file that is no case of ours. The settings point into `text` and the
 * request. Free them even after a failure. */
pileus_status settings_read(const char *text, const case_request *request, const char *folder_name,
                            case_settings *settings, pileus_error *error);
void settings_free(case_settings *settings);

/* Whether none of the part's keys has a bad value. */
bool settings_are_valid(const case_settings *settings, case_part part);

/* In the file, most of WRF's keys may have a value for each nest. */
static inline bool takes_one_value(const key_rule *rule, int line) {
    return !(rule->flags & LIST) &&
           ((rule->flags & SINGLE) || strcmp(rule->group, "pileus") == 0 || line == FROM_ARGUMENT);
}

static inline bool is_given(const setting *key) {
    return key->line != FROM_DEFAULT;
}

static inline bool is_on(const setting *key) {
    return key->value != 0.0;
}

static inline double value_or(const setting *key, double otherwise) {
    return is_given(key) ? key->value : otherwise;
}

static inline bool has_item(const setting *key, int index) {
    return index < key->count && key->items[index].source.line != FROM_DEFAULT;
}

static inline double item_or(const setting *key, int index, double otherwise) {
    return has_item(key, index) ? key->items[index].value : otherwise;
}

/* False if the value has none of the types in `flags`. A logical gives 0 or 1. */
bool value_parse(const namelist_value *value, int flags, double *number);

/* Notes a problem, and returns false, if the key is given more values than it takes, or a number
 * that a comma or a blank has parted. */
bool has_right_count(setting *key, const namelist_assignment *assignment, problem_list *problems);

/* Once all keys are read, accepts or refuses the parted numbers that may be lists. */
void settle_parted_numbers(case_settings *settings);

enum { MOST_UNUSED = 2048 }; /* WRF has fewer keys */

typedef struct unused_key {
    text_span group, key;
    int line;
    bool is_idle; /* a key of WRF's that means nothing here; otherwise it is unknown */
} unused_key;

typedef struct unused_keys {
    int count;
    unused_key entry[MOST_UNUSED];
} unused_keys;

/* Keys that are in neither table are gathered, and at the end refused or named in a notice. */
void keep_unused(unused_keys *unused, const namelist_assignment *assignment,
                 problem_list *problems);
void account_for_unused(const unused_keys *unused, const key_list *keys, problem_list *problems);
void refuse_unknown_group(const namelist_reader *reader);

/* These refuse, with one message in place of a list of problems, another model's namelist and those
 * of WRF's idealised cases that Pileus cannot run. `folder` is the name of the case's folder. */
pileus_status refuse_other_model(const char *path, const char *text, pileus_error *error);
pileus_status refuse_other_case(const case_settings *settings, const char *folder,
                                pileus_error *error);

#endif
