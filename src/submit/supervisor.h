/* Stands in for the batch shell while a resumable run goes on, and requeues the job if it should.
 */
#ifndef SUBMIT_SUPERVISOR_H
#define SUBMIT_SUPERVISOR_H

#include <signal.h>
#include <stdint.h>

#include "src/submit/words.h"

typedef struct supervised_run {
    char *const *words; /* the launcher, and the program with its arguments */
    const char *folder;
    bool starts_afresh;                             /* whatever the folder holds now */
    int64_t (*checkpoint_step)(const char *folder); /* negative if there is none */
    sigset_t stops;                                 /* the signals that ask it to stop */
} supervised_run;

/* Whether this job has been requeued before. */
bool supervisor_is_restart(void);

/* Gives the launcher's exit status. */
pileus_status supervise(const supervised_run *run, int *status, pileus_error *error);

#endif
