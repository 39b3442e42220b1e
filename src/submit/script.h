/* A cluster's settings, and the batch script, which sbatch can also be given by hand. */
#ifndef SUBMIT_SCRIPT_H
#define SUBMIT_SCRIPT_H

#include <stdio.h>

#include "src/submit/sbatch_options.h"

enum { SITE_FORMAT_VERSION = 1 };

/* From a file of `key = value` lines. docs/slurm.md describes it. */
typedef struct site_settings {
    word_list sources, modules;
    word_list launcher;             /* never empty */
    word_list options, gpu_options; /* for sbatch; in a job with GPUs, gpu_options win */
} site_settings;

/* From $PILEUS_SITE, or else the user's file, or else the system's, if there is one. Free the
 * settings whatever happens. */
pileus_status site_load(site_settings *site, pileus_error *error);
void site_free(site_settings *site);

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
