/* The options for sbatch, a word each: --name, --name=value, or -Xvalue for a letter whose long
 * name is of no concern here. Each name appears once. */
#ifndef SUBMIT_SBATCH_OPTIONS_H
#define SUBMIT_SBATCH_OPTIONS_H

#include <stdbool.h>

#include "src/submit/process.h"

enum { MOST_COUNT = 1000000, MEBIBYTE = 1 << 20 };

/* Takes the option that starts at **cursor, in any of sbatch's forms, and moves past it. It
 * replaces an earlier one of that name. */
pileus_status sbatch_take(word_list *options, char *const **cursor, pileus_error *error);

/* NULL if it is absent, and "" if it has no value. */
const char *sbatch_value(const word_list *options, const char *name);

/* Whether any of the names, which are separated by spaces, is there. */
bool sbatch_has_any(const word_list *options, const char *names);

/* Returns whether the option was there. */
bool sbatch_remove(word_list *options, const char *name);

/* Adds the option unless it is there. Its value may be "". */
pileus_status sbatch_default(word_list *options, const char *name, const char *value,
                             pileus_error *error);
pileus_status sbatch_default_count(word_list *options, const char *name, int count,
                                   pileus_error *error);

/* Adds the `others` that neither are there nor conflict with one that is. */
pileus_status sbatch_default_all(word_list *options, const word_list *others, pileus_error *error);

/* The same for the GPUs and the memory that sbatch would take from SBATCH_ variables. */
pileus_status sbatch_default_from_environment(word_list *options, pileus_error *error);

/* Adds up the counts of one kind in a list such as "nvme:1,gpu:a100:4(S:0-1)" or
 * "cpu=8,gres/gpu=1". The list may be NULL. An item with no count counts as one. */
int sbatch_count_in_list(const char *list, const char *kind);

/* Checks --time, and gives how long before that limit a run should start its last checkpoint. */
pileus_status time_limit_warning(const word_list *options, int *seconds, pileus_error *error);

#endif
