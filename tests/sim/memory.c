/* Simulated device memory, and page-locked host memory. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/sim/state.h"

typedef struct allocation {
    char *first, *mapping;
    size_t bytes, mapped; /* the guard page is not counted */
    sim_memory kind;
    sim_device *device;
    struct allocation *next;
} allocation;

static allocation *allocations;

static allocation **find_overlap(const void *first, size_t bytes) {
    allocation **link = &allocations;
    while (*link && ((uintptr_t)first >= (uintptr_t)(*link)->first + (*link)->bytes ||
                     (uintptr_t)first + bytes <= (uintptr_t)(*link)->first))
        link = &(*link)->next;
    return link;
}

sim_memory sim_memory_kind(const sim_device *device, const void *first, size_t bytes) {
    const allocation *found = *find_overlap(first, bytes);
    if (!found)
        return SIM_PAGEABLE;
    if ((const char *)first < found->first ||
        (const char *)first + bytes > found->first + found->bytes)
        sim_misuse("a copy runs out of its allocation");
    if (found->kind == SIM_DEVICE && found->device != device)
        sim_misuse("a copy touches the memory of another device");
    return found->kind;
}

void sim_expose_memory(const sim_device *device, bool exposed) {
    for (const allocation *a = allocations; a; a = a->next)
        if (a->kind == SIM_DEVICE && a->device == device)
            mprotect(a->mapping, a->mapped, exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

static void remember(allocation made) {
    allocation *entry = malloc(sizeof *entry);
    if (!entry)
        sim_misuse("the host is out of memory");
    *entry = made;
    entry->next = allocations;
    allocations = entry;
}

static cudaError_t allocate(void **memory, size_t bytes, sim_memory kind) {
    sim_device *device = sim_enter();
    const size_t on_device = kind == SIM_DEVICE ? bytes : 0;
    if (device->error != cudaSuccess || device->counts.held_bytes + on_device > device->memory)
        return sim_leave(device, cudaErrorMemoryAllocation);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), aligned = (bytes + 255) / 256 * 256;
    const size_t mapped = (aligned + page - 1) / page * page;
    char *mapping =
        mmap(NULL, mapped + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return sim_leave(device, cudaErrorMemoryAllocation);
    memset(mapping, 0xff, mapped); /* NaN */
    mprotect(mapping + mapped, page, PROT_NONE);
    *memory = mapping + mapped - aligned;
    remember((allocation){*memory, mapping, bytes, mapped, kind, device, NULL});
    sim_expose_memory(device, false);
    device->counts.held_bytes += on_device;
    if (device->counts.held_bytes > device->counts.most_held_bytes)
        device->counts.most_held_bytes = device->counts.held_bytes;
    return sim_leave(device, cudaSuccess);
}

/* As in CUDA, this waits for the device. */
static cudaError_t forget(const void *memory, sim_memory kind) {
    sim_device *device = sim_enter();
    sim_drain(device);
    allocation **link = find_overlap(memory, 1), *found = *link;
    if (!found || found->first != memory || found->kind != kind)
        sim_misuse("memory is released that was not taken in that way");
    if (found->mapping)
        munmap(found->mapping, found->mapped + (size_t)sysconf(_SC_PAGESIZE));
    if (kind == SIM_DEVICE)
        found->device->counts.held_bytes -= found->bytes;
    *link = found->next;
    free(found);
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    const sim_device *device = sim_enter();
    *total = device->memory;
    *available = device->memory - device->counts.held_bytes;
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    return allocate(memory, bytes, SIM_DEVICE);
}
cudaError_t cudaMallocHost(void **memory, size_t bytes) {
    return allocate(memory, bytes, SIM_PINNED);
}
cudaError_t cudaFree(void *memory) {
    return forget(memory, SIM_DEVICE);
}
cudaError_t cudaFreeHost(void *memory) {
    return forget(memory, SIM_PINNED);
}
cudaError_t cudaHostUnregister(void *memory) {
    return forget(memory, SIM_REGISTERED);
}

cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned flags) {
    sim_device *device = sim_enter();
    if (device->error != cudaSuccess || bytes == 0 || flags != cudaHostRegisterDefault)
        return sim_leave(device, cudaErrorInvalidValue);
    if (*find_overlap(memory, bytes))
        return sim_leave(device, cudaErrorHostMemoryAlreadyRegistered);
    remember(
        (allocation){.first = memory, .bytes = bytes, .kind = SIM_REGISTERED, .device = device});
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *memory) {
    const sim_device *device = sim_enter();
    const allocation *found = *find_overlap(memory, 1);
    attributes->type = !found                      ? cudaMemoryTypeUnregistered
                       : found->kind == SIM_DEVICE ? cudaMemoryTypeDevice
                                                   : cudaMemoryTypeHost;
    attributes->device = found ? sim_visible_number(found->device) : -1;
    return sim_leave(device, cudaSuccess);
}
