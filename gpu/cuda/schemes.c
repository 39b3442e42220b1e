/* The build defines PILEUS_SCHEMES as SCHEME(name) for each scheme. */
#include <nvtx3/nvToolsExt.h>
#include <string.h>

#include "base/common.h"
#include "gpu/cuda/device.h"

#define SCHEME(name) extern const cuda_scheme name##_cuda;
PILEUS_SCHEMES
#undef SCHEME

#define SCHEME(name) {#name, &name##_cuda},
static const struct {
    const char *name;
    const cuda_scheme *kernels;
} SCHEMES[] = {PILEUS_SCHEMES};

/* A module that lacks the scheme is a failed device. */
static const cuda_scheme *kernels_of(gpu_device *device, const microphysics_scheme *scheme) {
    for (int s = 0; s < COUNT_OF(SCHEMES); s++)
        if (strcmp(SCHEMES[s].name, scheme->name) == 0)
            return SCHEMES[s].kernels;
    cuda_note(device, cudaErrorNoKernelImageForDevice, scheme->title);
    return NULL;
}

void cuda_load_schemes(gpu_device *device) {
    for (int s = 0; s < COUNT_OF(SCHEMES); s++)
        SCHEMES[s].kernels->load(device);
}

size_t cuda_microphysics_workspace(gpu_device *device, const microphysics_call *call,
                                   int block_threads) {
    const cuda_scheme *kernels = kernels_of(device, call->scheme);
    return kernels ? kernels->workspace(device, call, block_threads) : 0;
}

void cuda_microphysics(gpu_device *device, const microphysics_call *call,
                       const gpu_launch *launch) {
    const cuda_scheme *kernels = kernels_of(device, call->scheme);
    nvtxRangePushA("pileus microphysics");
    if (kernels)
        kernels->queue(device, call, launch);
    nvtxRangePop();
}
