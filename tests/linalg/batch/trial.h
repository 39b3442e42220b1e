/* A family with seeded right-hand sides, and the steps of solving it. */
#ifndef TESTS_BATCH_TRIAL_H
#define TESTS_BATCH_TRIAL_H

#include "tests/linalg/batch/operators.h"
#include "tests/support/atmosphere.h"

typedef struct trial {
    family f;
    size_t n, count; /* of one member's unknowns, and of all */
    pileus_precision *precision_of;
    float *b; /* the members lie one after another */
} trial;

/* Every `wide_every`-th member has 64 bits, from member 0; none if that is 0. Owns the family. */
trial trial_of(family f, int wide_every);
void trial_free(trial *t);

pileus_batch_members trial_members(const trial *t);
pileus_batch_system trial_system(const trial *t, float *x);

/* Analysed and factored. */
pileus_batch *trial_batch(const trial *t, pileus_context *context);

/* The solutions, which the caller frees. */
float *trial_solve(const trial *t, pileus_options options);

/* Every step, up to the first failure. */
pileus_status trial_attempt(const trial *t, pileus_context *context, float *x);

bool same_bits(const void *a, const void *b, size_t bytes);

#define STORM ((plane){.nx = 45, .ny = 38, .stretch = 2.0})
#define ON_THE_HOST ((pileus_options){.device = PILEUS_DEVICE_CPU, .threads = 1})

#endif
