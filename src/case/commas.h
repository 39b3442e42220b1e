/* Fortran reads 2,5 and 4,000 as two values each. Their writer may have meant one number, or a list
 * with a value for each of WRF's domains, each bubble or each tracer. */
#ifndef CASE_COMMAS_H
#define CASE_COMMAS_H

#include "src/case/settings.h"

/* Two neighbouring values, with what parts them. */
typedef struct parted_number {
    text_span text;   /* empty if no two read as one number */
    bool may_be_list; /* it is one, if another key has as many bubbles, tracers or faces */
} parted_number;

/* `is_single` if the key takes just one value here. */
parted_number find_parted_number(const key_rule *rule, const namelist_assignment *assignment,
                                 bool is_single);

void refuse_parted_number(const key_rule *rule, text_span number, int line, problem_list *problems);

/* Once all keys are read, decides on those that may be lists. */
void settle_parted_numbers(case_settings *settings);

#endif
