/* The sparse solver's kernels, as the back end offers them. */
#include "gpu/cuda/device.h"
#include "gpu/lu/kernels.h"

const gpu_lu_kernels cuda_lu_kernels = {0};
