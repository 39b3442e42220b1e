#include "physics/dynamics/inputs.h"

/* For each member of a call. `air` is all of its air but the wind. */
typedef struct kernel_reach {
    input_reach wind, air, in, start, source, factors, pressure, eddies;
} kernel_reach;

#define LIST_REACH(name, work, ...) {__VA_ARGS__},
static const kernel_reach REACH[] = {DYNAMICS_KERNELS(LIST_REACH)};

static kernel_input *add(kernel_input *next, const float *array, input_reach reach) {
    if (array && reach != UNREAD)
        *next++ = (kernel_input){array, reach};
    return next;
}

int dynamics_inputs(const dynamics_call *call, kernel_input inputs[MOST_INPUTS]) {
    const kernel_reach *reach = &REACH[call->kernel];
    const air_fields *air = &call->air;
    kernel_input *next = inputs;
    for (int axis = 0; axis < AXES; axis++)
        next = add(next, air->wind[axis], reach->wind);
    next = add(next, air->theta, reach->air);
    next = add(next, air->vapour, reach->air);
    next = add(next, air->energy, reach->air);
    next = add(next, air->droplets, reach->air);
    for (int load = 0; load < air->loads; load++)
        next = add(next, air->load[load], reach->air);
    next = add(next, call->in, reach->in);
    next = add(next, call->start, reach->start);
    next = add(next, call->source, reach->source);
    next = add(next, call->factors, reach->factors);
    next = add(next, call->pressure, reach->pressure);
    next = add(next, call->eddies[0], reach->eddies);
    next = add(next, call->eddies[1], reach->eddies);
    return (int)(next - inputs);
}
