/* An lu_device by itself, with an analysis that neither matches nor scales. */
#ifndef TESTS_GPU_DEVICE_RUN_H
#define TESTS_GPU_DEVICE_RUN_H

#include "linalg/device.h"
#include "tests/gpu/lu/problems.h"

#define THRESHOLD 0.01

typedef struct device_run {
    pileus_context *context;
    lu_device device;
    lu_analysis analysis;
    lu_factors factors;
    lu_progress progress;
    pileus_lu_size_class by_size[PILEUS_LU_SIZE_CLASSES];
} device_run;

/* These begin and end a factorisation, under PILEUS_DEVICE_GPU. */
void open_device(device_run *run, bool uses_cublas);
void close_device(device_run *run);

/* Offers it every node. The given order is the matrix's own. */
void factor_on_device(device_run *run, const pileus_sparse *matrix, pileus_ordering method);

#endif
