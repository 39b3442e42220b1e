/* Finding the CUDA back end, and the devices that it sees. */
#ifndef GPU_MODULE_H
#define GPU_MODULE_H

#include "gpu/backend.h"

/* Loads the module that PILEUS_CUDA_MODULE names, or else the one beside the library, and counts
 * the devices. PILEUS_ERROR_NO_DEVICE says why there are none. The module stays loaded. */
pileus_status gpu_module_load(const gpu_backend **backend, int *devices, pileus_error *error);

/* The same without asking the driver anything. */
pileus_status gpu_module_open(const gpu_backend **backend, pileus_error *error);

/* How long a GPU may keep the host waiting, from PILEUS_GPU_TIMEOUT. */
pileus_status gpu_timeout(double *seconds, pileus_error *error);

#endif
