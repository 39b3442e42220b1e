/* A small storm through each of the library's paths, on a simulated GPU with a fault. */
#ifndef TESTS_TRUST_PATHS_H
#define TESTS_TRUST_PATHS_H

#include "tests/support/atmosphere.h"

extern const pileus_wsm5_settings STEP;
extern int notices; /* since simulate() */
extern pileus_error last_notice;
extern long calls_before_closing;

/* Resets the simulated GPUs, with that one setting unless it is NULL. */
void simulate(const char *variable, const char *value);

pileus_options options_for(pileus_device device);
atmosphere small_storm(void);

/* Four steps: a call, two resident ones with a fetch after each, and a call. */
pileus_status work_through_every_path(atmosphere *air, pileus_options options, bool registered);

/* The first is under PILEUS_DEVICE_AUTO, and returns the number of notices. */
int check_result_survives(const atmosphere *expected, bool registered, const char *what);
void check_is_error(const char *variable, const char *value, const char *cause);

#endif
