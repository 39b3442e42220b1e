/* Whether a stored run is of the case in hand, and how far it is. */
#ifndef OUTPUT_IDENTITY_H
#define OUTPUT_IDENTITY_H

#include "src/case/case.h"

/* Compares two cases' identities, and names each key that differs, with its values. The time step
 * may differ. A key that the stored identity lacks was added by a later release, and must have its
 * default. */
pileus_status identity_compare(const char *path, const char *stored, const char *wanted,
                               pileus_error *error);

/* A step of a stored run, on the clock of the case in hand. */
typedef struct run_moment {
    int64_t step, ticks; /* the last of each that it has reached */
    double head_start;   /* in seconds, past that step */
    double stored_dt;
    bool has_other_dt;
} run_moment;

/* False if the stored identity has no sound time step, or no run could get that far. */
bool identity_moment(const char *stored, int64_t step, const case_clock *clock, run_moment *moment);

#endif
