/* The options for sbatch, a word each: --name, --name=value, or -Xvalue for a letter whose long
 * name is of no concern here. Each name appears once. */
#ifndef SUBMIT_SBATCH_OPTIONS_H
#define SUBMIT_SBATCH_OPTIONS_H

#include "src/submit/words.h"

/* Takes the option that starts at **cursor, in any of sbatch's forms, and moves past it. It
 * replaces an earlier one of that name. */
pileus_status sbatch_take(word_list *options, char *const **cursor, pileus_error *error);

/* NULL if it is absent, and "" if it has no value. */
const char *sbatch_value(const word_list *options, const char *name);

/* Whether any of the names, which are separated by spaces, is there. */
bool sbatch_has_any(const word_list *options, const char *names);

/* Whether it was there. */
bool sbatch_remove(word_list *options, const char *name);

/* Adds the option unless it is there. Its value may be "". */
pileus_status sbatch_default(word_list *options, const char *name, const char *value,
                             pileus_error *error);
pileus_status sbatch_default_count(word_list *options, const char *name, int count,
                                   pileus_error *error);

/* Adds the `others` that neither are there nor conflict with one that is. */
pileus_status sbatch_default_all(word_list *options, const word_list *others, pileus_error *error);

/* As a line of a script. One that a directive cannot hold becomes a comment. */
void sbatch_print_directive(const char *option, FILE *out);

#endif
