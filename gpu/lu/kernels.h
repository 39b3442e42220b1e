/* What a back end offers the sparse solver. */
#ifndef GPU_LU_KERNELS_H
#define GPU_LU_KERNELS_H

#include "gpu/backend.h"

struct gpu_lu_kernels {
    int count;
};

#endif
