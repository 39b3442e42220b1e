/* A cluster's settings, from a file of `key = value` lines. docs/slurm.md describes it. */
#ifndef SUBMIT_SITE_H
#define SUBMIT_SITE_H

#include "src/submit/words.h"

enum { SITE_FORMAT_VERSION = 1 };

typedef struct site_settings {
    word_list sources, modules;
    word_list launcher;             /* never empty */
    word_list options, gpu_options; /* for sbatch; in a job with GPUs, gpu_options win */
} site_settings;

/* From $PILEUS_SITE, or else the user's file, or else the system's, if there is one. Free the
 * settings whatever happens. */
pileus_status site_load(site_settings *site, pileus_error *error);
void site_free(site_settings *site);

#endif
