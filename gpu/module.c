#include "gpu/module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"

pileus_status gpu_module_load(const gpu_backend **backend, int *devices, pileus_error *error) {
    *devices = 0;
    const char *named = getenv("PILEUS_CUDA_MODULE");
    const bool is_named = named && named[0];
    if (!is_named && !PILEUS_WITH_CUDA)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE, "Pileus was built without the CUDA Toolkit");
    void *module = dlopen(is_named ? named : "libpileus_cuda.so", RTLD_NOW | RTLD_LOCAL);
    *backend = module ? dlsym(module, GPU_BACKEND_SYMBOL) : NULL;
    if (!*backend)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE, "the CUDA module did not load: %s", dlerror());
    if (strcmp((*backend)->version, pileus_version()) != 0)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE, "the CUDA module is of Pileus %s, not %s",
                    (*backend)->version, pileus_version());
    return (*backend)->count(devices, error);
}
