/* The values of one key. */
#ifndef CASE_VALUES_H
#define CASE_VALUES_H

#include "src/case/settings.h"

/* False if the value has none of the types in `flags`. A logical gives 0 or 1. */
bool value_parse(const namelist_value *value, int flags, double *number);

/* A --set with no subscript replaces all that the key held. A value of the wrong type is added to
 * the problems. It fails only for a lack of memory. */
pileus_status setting_assign(setting *key, const namelist_assignment *assignment,
                             problem_list *problems, pileus_error *error);

/* Notes a key that is missing or past its limits. */
void setting_check(setting *key, problem_list *problems);

/* Two neighbouring values that may have been meant as one number, with the mark between them. */
typedef struct parted_number {
    text_span text;   /* empty if there are no such two */
    bool may_be_list; /* they are two after all if another key lists as many bubbles or tracers */
} parted_number;

/* `is_single` if the key takes just one value here. */
parted_number find_parted_number(const key_rule *rule, const namelist_assignment *assignment,
                                 bool is_single);

void refuse_parted_number(const key_rule *rule, text_span number, int line, problem_list *problems);

/* Once all keys are read, accepts or refuses the parted numbers that may be lists. */
void settle_parted_numbers(case_settings *settings);

#endif
