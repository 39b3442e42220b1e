/* The arrays that a call reads, as its kernel's row in DYNAMICS_KERNELS declares them. */
#ifndef DYNAMICS_INPUTS_H
#define DYNAMICS_INPUTS_H

#include "physics/dynamics/call.h"

enum { MOST_INPUTS = 16 + MOST_LOADS };

typedef struct kernel_input {
    const float *array;
    input_reach reach;
} kernel_input;

/* Returns how many there are. */
int dynamics_inputs(const dynamics_call *call, kernel_input inputs[MOST_INPUTS]);

#endif
