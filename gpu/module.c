#include "gpu/module.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"

/* Seconds. The longest wait in a storm that fills a GPU is estimated, not measured, at one. */
static const double USUAL_TIMEOUT = 30.0;

pileus_status gpu_timeout(double *seconds, pileus_error *error) {
    const char *text = getenv("PILEUS_GPU_TIMEOUT");
    *seconds = USUAL_TIMEOUT;
    if (!text || !text[0])
        return PILEUS_OK;
    char *end = NULL;
    *seconds = strtod(text, &end);
    if (end[strspn(end, " \t\r\n")] || !(*seconds > 0.0) || !isfinite(*seconds))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "PILEUS_GPU_TIMEOUT is '%s'; it must be a number of seconds above 0", text);
    return PILEUS_OK;
}

pileus_status gpu_module_open(const gpu_backend **backend, pileus_error *error) {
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
    return PILEUS_OK;
}

pileus_status gpu_module_load(const gpu_backend **backend, int *devices, pileus_error *error) {
    *devices = 0;
    TRY(gpu_module_open(backend, error));
    return (*backend)->count(devices, error);
}
