/* The values of one key. */
#ifndef CASE_VALUES_H
#define CASE_VALUES_H

#include "src/case/settings.h"

/* A logical is 0 or 1. `flags` has the types that are accepted. */
bool value_parse(const namelist_value *value, int flags, double *number);

/* An argument with no subscript replaces all that the key held. A value of the wrong type is a
 * problem, and only a lack of memory a failure. */
pileus_status setting_assign(setting *key, const namelist_assignment *assignment,
                             problem_list *problems, pileus_error *error);

/* Notes a key that is missing or past its limits. */
void setting_check(setting *key, problem_list *problems);

#endif
