/* Where Slurm will write a job's output. */
#ifndef SUBMIT_JOB_LOG_H
#define SUBMIT_JOB_LOG_H

#include "src/submit/words.h"

/* Gives the options an --output if they have none, and refuses one that Slurm could not write,
 * because that job would fail without a word. `folder` is the current one. */
pileus_status job_log_choose(word_list *options, const char *folder, pileus_error *error);

/* The absolute path in the option `name`, with Slurm's patterns filled in as far as is known. */
void job_log_path(const word_list *options, const char *name, const char *folder, const char *id,
                  char *path, size_t size);

#endif
