/* The simulated devices, their settings and their faults. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "tests/sim/state.h"

enum { MULTIPROCESSORS = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sim_device devices[SIM_DEVICES];
static int visible[SIM_DEVICES], visible_count;
static bool configured;
static int driver_version; /* 0 if there is none */
static _Thread_local int current;

void sim_misuse(const char *what) {
    fprintf(stderr, "simulated GPU: misuse of CUDA: %s\n", what);
    abort();
}

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value ? value : otherwise;
}

/* Reads a number and steps over the separator after it. */
static double next_number(const char **text, double otherwise) {
    char *end = NULL;
    const double number = strtod(*text, &end);
    const bool found = end != *text;
    *text = *end ? end + 1 : end;
    return found ? number : otherwise;
}

static void configure_faults(void) {
    const char *text = setting("PILEUS_SIM_FAULT", "");
    if (*text) {
        sim_device *device = &devices[(int)next_number(&text, 0) % SIM_DEVICES];
        sim_configure_fault(device, text);
    }
    text = setting("PILEUS_SIM_SLOW", "0:0:1");
    sim_device *slowed = &devices[(int)next_number(&text, 0) % SIM_DEVICES];
    slowed->slow_from = (long)next_number(&text, 0);
    slowed->slow_factor = next_number(&text, 1);
}

static void configure(void) {
    const long count = strtol(setting("PILEUS_SIM_DEVICES", "1"), NULL, 10);
    const char *speeds = setting("PILEUS_SIM_SPEEDS", "");
    const size_t memory = strtoull(setting("PILEUS_SIM_MEMORY", "1073741824"), NULL, 10);
    const size_t pinnable = strtoull(setting("PILEUS_SIM_PINNED", "-1"), NULL, 10);
    const bool is_hasty = strcmp(setting("PILEUS_SIM_HASTY", "0"), "1") == 0;
    for (int d = 0; d < SIM_DEVICES; d++)
        devices[d] = (sim_device){.number = d,
                                  .speed = next_number(&speeds, 1),
                                  .memory = memory,
                                  .pinnable = pinnable,
                                  .is_hasty = is_hasty,
                                  .slow_factor = 1,
                                  .counts.held_bytes = devices[d].counts.held_bytes};
    configure_faults();
    const char *list = setting("CUDA_VISIBLE_DEVICES", "0,1,2,3,4,5,6,7");
    for (visible_count = 0; visible_count < SIM_DEVICES; visible_count++) {
        visible[visible_count] = (int)next_number(&list, -1);
        if (visible[visible_count] < 0 || visible[visible_count] >= count)
            break;
    }
    driver_version = count < 0 ? 0 : (int)strtol(setting("PILEUS_SIM_DRIVER", "13000"), NULL, 10);
    configured = true;
}

static void take_lock(void) {
    pthread_mutex_lock(&lock);
    if (!configured)
        configure();
}

void sim_reset(void) {
    pthread_mutex_lock(&lock);
    for (int d = 0; d < SIM_DEVICES; d++)
        if (devices[d].is_hung) {
            sim_drop_work(&devices[d]);
            sim_drop_memory(&devices[d]);
        }
    configure();
    current = 0;
    pthread_mutex_unlock(&lock);
}

sim_counts sim_counts_of(int device) {
    take_lock();
    const sim_counts counts = devices[device].counts;
    pthread_mutex_unlock(&lock);
    return counts;
}

int sim_visible_number(const sim_device *device) {
    int number = visible_count - 1;
    while (number >= 0 && visible[number] != device->number)
        number--;
    return number;
}

sim_device *sim_enter(void) {
    take_lock();
    if (current >= visible_count)
        sim_misuse("a call that needs a device, with none there");
    sim_device *device = &devices[visible[current]];
    sim_count_and_fail(device, &device->counts.calls);
    return device;
}

cudaError_t sim_leave(const sim_device *device, cudaError_t result) {
    const cudaError_t sticky = device->error;
    pthread_mutex_unlock(&lock);
    return sticky != cudaSuccess ? sticky : result;
}

const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorNoDevice:
        return "no CUDA-capable device is detected";
    case cudaErrorDevicesUnavailable:
        return "CUDA-capable device(s) is/are busy or unavailable";
    case cudaErrorNoKernelImageForDevice:
        return "no kernel image is available for execution on the device";
    case cudaErrorLaunchFailure:
        return "unspecified launch failure";
    case cudaErrorHostMemoryAlreadyRegistered:
        return "part or all of the requested memory range is already mapped";
    default:
        return "invalid argument";
    }
}

cudaError_t cudaDriverGetVersion(int *version) {
    take_lock();
    *version = driver_version;
    pthread_mutex_unlock(&lock);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    take_lock();
    const cudaError_t result = driver_version / 1000 < CUDART_VERSION / 1000
                                   ? cudaErrorInsufficientDriver
                               : visible_count ? cudaSuccess
                                               : cudaErrorNoDevice;
    if (result == cudaSuccess)
        *count = visible_count;
    pthread_mutex_unlock(&lock);
    return result;
}

static cudaError_t check_index(int index) {
    int count = 0;
    const cudaError_t result = cudaGetDeviceCount(&count);
    return result == cudaSuccess && (index < 0 || index >= count) ? cudaErrorInvalidDevice : result;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int index) {
    if (check_index(index) != cudaSuccess)
        return check_index(index);
    const sim_device *device = &devices[visible[index]];
    *properties = (struct cudaDeviceProp){.totalGlobalMem = device->memory,
                                          .multiProcessorCount = MULTIPROCESSORS};
    snprintf(properties->name, sizeof properties->name, "simulated GPU of speed %g", device->speed);
    if (strcmp(setting("PILEUS_SIM_MIG", "0"), "1") == 0)
        properties->uuid.bytes[0] = 1; /* the card's, for every slice */
    else
        cuDeviceGetUuid_v2(&properties->uuid, index);
    return cudaSuccess;
}

int cuDeviceGet(int *device, int index) {
    *device = index;
    return (int)check_index(index);
}

int cuDeviceGetUuid_v2(cudaUUID_t *uuid, int device) {
    *uuid = (cudaUUID_t){.bytes[15] = (char)visible[device]};
    return 0;
}

cudaError_t cudaDeviceGetPCIBusId(char *address, int length, int index) {
    if (check_index(index) != cudaSuccess)
        return check_index(index);
    snprintf(address, (size_t)length, "FFFF:%02X:00.0", (unsigned)visible[index]);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int index) {
    *value = attribute == cudaDevAttrMultiProcessorCount ? MULTIPROCESSORS : 0;
    return check_index(index);
}

cudaError_t cudaSetDevice(int index) {
    if (check_index(index) != cudaSuccess)
        return check_index(index);
    current = index;
    sim_device *device = sim_enter();
    if (device->counts.opens == 0)
        sim_count_and_fail(device, &device->counts.opens);
    return sim_leave(device, cudaSuccess);
}
