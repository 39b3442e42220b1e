/* What surrounds each collective function of pileus/storm.h. The caller's locale and floating-point
 * modes are set aside meanwhile, since they would change the files and the bits. */
#ifndef RUN_CALL_H
#define RUN_CALL_H

#include <fenv.h>
#include <locale.h>

#include "src/run/run.h"

typedef struct public_call {
    storm_run *run; /* NULL unless the call has entered it */
    pileus_error error;
    locale_t callers_locale;
    fenv_t callers_modes;
} public_call;

/* Refuses a storm that cannot be used, and ranks that have come with another `function` or other
 * `arguments`, which is a hash. End the call whatever happens. */
pileus_status call_begin(public_call *call, storm_run *run, const char *function,
                         uint64_t arguments);

/* Gives `status`, and passes the message of a failure on to `error`, which may be NULL. */
pileus_status call_end(public_call *call, pileus_status status, pileus_error *error);

/* On each of the run's threads. */
void call_set_modes(const storm_run *run, const fenv_t *modes);

pileus_status call_check_mpi(pileus_error *error);

/* Refuses the one moment that no stored file can describe: the start of a run that has resumed
 * with another time step, if it lies between two of those. */
pileus_status call_check_whole_step(const storm_run *run, pileus_error *error);

/* Accept NULL. */
uint64_t hash_argument(uint64_t hash, const char *text);

#endif
