/* Counting CUDA's devices and telling them apart, without opening one. */
#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/status.h"
#include "gpu/cuda/device.h"

pileus_status cuda_count(int *devices, pileus_error *error) {
    *devices = 0; /* a failure leaves it untouched */
    const cudaError_t result = CUDA_WATCHED(cudaGetDeviceCount, devices);
    if (result == cudaSuccess && *devices > 0)
        return PILEUS_OK;
    *devices = 0;
    int driver = 0;
    (void)CUDA_WATCHED(cudaDriverGetVersion, &driver);
    if (driver == 0 || result == cudaErrorStubLibrary)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE, "no NVIDIA driver is installed");
    if (result == cudaErrorInsufficientDriver)
        return FAIL(error, PILEUS_ERROR_NO_DEVICE,
                    "the NVIDIA driver serves CUDA %d.%d, and this build needs CUDA %d; update the "
                    "driver, or build with an older toolkit",
                    driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    return FAIL(error, PILEUS_ERROR_NO_DEVICE, "%s",
                cudaGetErrorString(result == cudaSuccess ? cudaErrorNoDevice : result));
}

/* CUDA promises a MIG slice's own UUID only from the driver's cuDeviceGetUuid_v2; the runtime may
 * give that of the whole card. The runtime has loaded the driver by now. */
static bool ask_driver_for_uuid(int index, cudaUUID_t *uuid) {
    void *driver = dlopen(DRIVER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!driver)
        return false;
    int (*get_device)(int *, int) = dlsym(driver, "cuDeviceGet");
    int (*get_uuid)(cudaUUID_t *, int) = dlsym(driver, "cuDeviceGetUuid_v2");
    int device = 0;
    cuda_begin_call("cuDeviceGetUuid");
    const bool answered =
        get_device && get_uuid && get_device(&device, index) == 0 && get_uuid(uuid, device) == 0;
    cuda_end_call(0);
    dlclose(driver);
    return answered;
}

static void format_uuid(const char *kind, const cudaUUID_t *uuid, char *text) {
    text += sprintf(text, "%s", kind);
    for (int i = 0; i < 16; i++) {
        const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        text += sprintf(text, starts_group ? "-%02x" : "%02x", (unsigned char)uuid->bytes[i]);
    }
}

static void find_bus_address(int index, gpu_info *info) {
    if (CUDA_WATCHED(cudaDeviceGetPCIBusId, info->pci, (int)sizeof info->pci, index) != cudaSuccess)
        info->pci[0] = '\0';
    for (char *digit = info->pci; *digit; digit++)
        *digit = (char)tolower((unsigned char)*digit);
}

pileus_status cuda_describe(int index, gpu_info *info, pileus_error *error) {
    struct cudaDeviceProp properties;
    cudaUUID_t uuid;
    const cudaError_t result = CUDA_WATCHED(cudaGetDeviceProperties, &properties, index);
    if (result != cudaSuccess || !ask_driver_for_uuid(index, &uuid))
        return FAIL(error, PILEUS_ERROR_NO_DEVICE, "GPU %d does not answer: %s", index,
                    result == cudaSuccess ? "the driver gives no UUID"
                                          : cudaGetErrorString(result));
    *info = (gpu_info){.major = properties.major,
                       .minor = properties.minor,
                       .multiprocessors = properties.multiProcessorCount,
                       .memory = properties.totalGlobalMem,
                       .simulated = strstr(properties.name, "simulated") != NULL};
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    const bool is_slice =
        strstr(properties.name, " MIG ") || memcmp(&uuid, &properties.uuid, sizeof uuid) != 0;
    format_uuid(is_slice ? "MIG" : "GPU", &uuid, info->uuid);
    find_bus_address(index, info);
    (void)CUDA_WATCHED(cudaDriverGetVersion, &info->driver_version);
    return PILEUS_OK;
}
