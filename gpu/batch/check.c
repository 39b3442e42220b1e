/* Tries a batch's factors on the GPU before they are used. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/statistics.h"
#include "gpu/batch/resident.h"
#include "linalg/batch/arguments.h"

static pileus_status compare_solutions(pileus_context *context, batch_host *host,
                                       batch_resident *resident, float *vectors,
                                       pileus_error *error) {
    const pileus_batch_strides planes = {host->plan.index.n, 1};
    const size_t count = (size_t)planes.member * (size_t)host->members;
    float *b = vectors, *x = vectors + count;
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++)
        b[i] = (float)(random_uniform(&seed) - 0.5);
    pileus_batch_system system = {PILEUS_MEMORY_HOST, PILEUS_PRECISION_32, b, x, planes, planes};
    host_solve(host, &system);
    if (batch_check_solutions(host, NULL) != PILEUS_OK) /* members beyond the range of floats */
        return PILEUS_OK;
    system.x = b;
    const pileus_status status = resident_solve(context, host, resident, &system, error);
    if (status != PILEUS_OK && status != PILEUS_ERROR_RESULT)
        return status;
    if (status == PILEUS_OK && memcmp(b, x, count * sizeof *x) == 0)
        return PILEUS_OK;
    return FAIL(
        error, PILEUS_ERROR_DEVICE,
        "it gives wrong numbers: its solution with the batch's factors differs from the CPU's");
}

pileus_status resident_check(pileus_context *context, batch_host *host, batch_resident *resident,
                             pileus_error *error) {
    const size_t count = (size_t)host->plan.index.n * (size_t)host->members;
    if (count == 0)
        return PILEUS_OK;
    float *vectors = NULL;
    TRY(ALLOCATE_UNSET(vectors, 2 * count, error));
    const pileus_status status = compare_solutions(context, host, resident, vectors, error);
    free(vectors);
    context_release(context, &resident->vectors);
    context_release(context, &resident->pinned_vectors);
    return status;
}
