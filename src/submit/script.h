/* The batch script, which sbatch can also be given by hand. */
#ifndef SUBMIT_SCRIPT_H
#define SUBMIT_SCRIPT_H

#include "src/submit/site.h"

typedef struct batch_job {
    const word_list *options; /* for sbatch */
    const site_settings *site;
    const char *folder, *program; /* absolute */
    char *const *command;         /* the program's arguments */
    bool resumable;
    bool requires_gpus; /* a rank must use its GPU, even under --device auto */
} batch_job;

void script_print(const batch_job *job, FILE *out);

#endif
