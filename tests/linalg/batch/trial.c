#include "tests/linalg/batch/trial.h"

#include <stdlib.h>
#include <string.h>

trial trial_of(family f, int wide_every) {
    const size_t n = (size_t)f.base.n, count = n * (size_t)f.members;
    const trial t = {f, n, count, zeros((size_t)f.members, sizeof(pileus_precision)),
                     zeros(count, sizeof(float))};
    uint64_t seed = n;
    for (size_t i = 0; i < count; i++)
        t.b[i] = (float)next_random(&seed);
    for (int m = 0; wide_every > 0 && m < f.members; m += wide_every)
        t.precision_of[m] = PILEUS_PRECISION_64;
    return t;
}

void trial_free(trial *t) {
    family_free(&t->f);
    free(t->precision_of);
    free(t->b);
}

pileus_batch_members trial_members(const trial *t) {
    return (pileus_batch_members){.count = t->f.members,
                                  .fill = family_fill,
                                  .fill_data = (void *)&t->f,
                                  .precision_of = t->precision_of};
}

pileus_batch_system trial_system(const trial *t, float *x) {
    const pileus_batch_strides planes = {(ptrdiff_t)t->n, 1};
    return (pileus_batch_system){.b = t->b, .x = x, .b_strides = planes, .x_strides = planes};
}

static pileus_status prepare(const trial *t, pileus_context *context, pileus_batch **batch) {
    const pileus_batch_options options = {.symmetric = t->f.symmetric};
    const pileus_batch_members members = trial_members(t);
    TRY(pileus_batch_create(context, &t->f.base, &options, batch, &test_error));
    return pileus_batch_factor(*batch, &members, &test_error);
}

pileus_batch *trial_batch(const trial *t, pileus_context *context) {
    pileus_batch *batch = NULL;
    MUST(prepare(t, context, &batch));
    return batch;
}

pileus_status trial_attempt(const trial *t, pileus_context *context, float *x) {
    const pileus_batch_system system = trial_system(t, x);
    pileus_batch *batch = NULL;
    pileus_status status = prepare(t, context, &batch);
    THEN(status, pileus_batch_solve(batch, &system, &test_error));
    pileus_batch_destroy(batch);
    return status;
}

float *trial_solve(const trial *t, pileus_options options) {
    pileus_context *context = context_for(options);
    float *x = zeros(t->count, sizeof *x);
    MUST(trial_attempt(t, context, x));
    pileus_context_destroy(context);
    return x;
}

bool same_bits(const void *a, const void *b, size_t bytes) {
    return memcmp(a, b, bytes) == 0;
}
