#include "linalg/batch/arguments.h"

pileus_status batch_check_members(const pileus_batch_members *members, pileus_error *error) {
    if (members->count < 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "members.count is %d; it must not be negative",
                    members->count);
    if (members->count > 0 && !members->value == !members->fill)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "exactly one of members.value and members.fill must be given");
    for (int m = 0; m < members->count; m++) {
        const pileus_precision precision =
            members->precision_of ? members->precision_of[m] : members->precision;
        if ((unsigned)precision > PILEUS_PRECISION_64)
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "the precision of member %d is %d, which is no pileus_precision", m,
                        (int)precision);
    }
    return PILEUS_OK;
}

static bool keeps_apart(pileus_batch_strides strides, int members, int n) {
    const double member = fabs((double)strides.member), unknown = fabs((double)strides.unknown);
    return (n <= 1 || unknown > 0) && (members <= 1 || member > 0) &&
           (n <= 1 || members <= 1 || member > unknown * (n - 1) ||
            unknown > member * (members - 1));
}

static pileus_status check_arrays(const batch_host *host, const pileus_batch_system *system,
                                  pileus_error *error) {
    const pileus_batch_strides b = system->b_strides, x = system->x_strides;
    if (!system->b || !system->x)
        return FAIL(error, PILEUS_ERROR_INPUT, "system.b or system.x is NULL");
    if (!keeps_apart(x, host->members, host->plan.index.n))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "system.x_strides, %td by member and %td by unknown, do not keep %d members "
                    "of %d unknowns apart",
                    x.member, x.unknown, host->members, host->plan.index.n);
    if (system->b == system->x && (b.member != x.member || b.unknown != x.unknown))
        return FAIL(error, PILEUS_ERROR_INPUT, "system.x is system.b, but their strides differ");
    return PILEUS_OK;
}

pileus_status batch_check_system(const batch_host *host, const pileus_batch_system *system,
                                 pileus_error *error) {
    if (!host->factored)
        return FAIL(error, PILEUS_ERROR_INPUT, "the batch has no factors: factor it first");
    if ((unsigned)system->memory > PILEUS_MEMORY_DEVICE)
        return FAIL(error, PILEUS_ERROR_INPUT, "system.memory is %d, which is no pileus_memory",
                    (int)system->memory);
    if ((unsigned)system->precision > PILEUS_PRECISION_64)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "system.precision is %d, which is no pileus_precision", (int)system->precision);
    if (host->members == 0)
        return PILEUS_OK;
    if (system->precision == PILEUS_PRECISION_64 && host->groups->kernel->real_bytes == 4)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "the vectors have 64 bits, but member %d was factored in 32",
                    host->groups->member[0]);
    return check_arrays(host, system, error);
}

pileus_status batch_check_solutions(const batch_host *host, pileus_error *error) {
    int first = host->members;
    for (int g = 0; g < host->group_count; g++)
        if (host->spoilt[g])
            first = LESSER(first, host->groups[g].member[__builtin_ctz(host->spoilt[g])]);
    if (first == host->members)
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_RESULT,
                "the solution of member %d is not finite: its right-hand side is not finite, or "
                "is too large",
                first);
}
