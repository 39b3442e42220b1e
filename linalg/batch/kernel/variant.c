/* Built once for each instruction set, REAL_BYTES and LANES. */
#include "linalg/batch/kernel/factor.h"
#include "linalg/batch/kernel/sweeps.h"
#include "linalg/batch/kernel/vectors.h"

extern const batch_kernel KERNEL_NAME;
const batch_kernel KERNEL_NAME = {.lanes = LANES,
                                  .real_bytes = REAL_BYTES,
                                  .factor = factor,
                                  .forward = forward,
                                  .backward = backward,
                                  .gather = gather,
                                  .scatter = scatter};
