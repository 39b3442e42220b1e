/* Takes the batch shell's place during a run, and requeues the job if the run stops early. */
#ifndef SUBMIT_SUPERVISOR_H
#define SUBMIT_SUPERVISOR_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"

typedef struct supervised_run {
    char *const *words; /* the launcher, and the program with its arguments */
    const char *folder;
    bool starts_afresh;                             /* it overwrites what the folder holds */
    int64_t (*checkpoint_step)(const char *folder); /* negative if there is none */
    sigset_t stops;                                 /* the signals that ask it to stop */
    bool is_study;                                  /* whose step is the sum of its members' */
} supervised_run;

/* Whether this job has been requeued before. */
bool supervisor_is_restart(void);

/* Runs the launcher, and sets *status to its exit status. */
pileus_status supervise(const supervised_run *run, int *status, pileus_error *error);

#endif
