/* Simulated device memory, and page-locked host memory. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/common.h"
#include "tests/sim/watch.h"

static sim_allocation *allocations;
static size_t locked_bytes;

void *sim_map(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        sim_misuse("the host is out of memory");
    return memory;
}

static sim_allocation **find_overlap(const void *first, size_t bytes) {
    sim_allocation **link = &allocations;
    while (*link && ((uintptr_t)first >= (uintptr_t)(*link)->first + (*link)->bytes ||
                     (uintptr_t)first + bytes <= (uintptr_t)(*link)->first))
        link = &(*link)->next;
    return link;
}

sim_allocation *sim_allocation_of(const sim_device *device, const void *first, size_t bytes) {
    sim_allocation *found = *find_overlap(first, bytes);
    if (!found)
        return NULL;
    if ((const char *)first < found->first ||
        (const char *)first + bytes > found->first + found->bytes)
        sim_misuse("an access runs out of its allocation");
    if (found->kind == SIM_DEVICE && found->device != device)
        sim_misuse("an access touches the memory of another device");
    return found;
}

sim_memory sim_memory_kind(const sim_device *device, const void *first, size_t bytes) {
    const sim_allocation *found = sim_allocation_of(device, first, bytes);
    return found ? found->kind : SIM_PAGEABLE;
}

const sim_allocation *sim_allocations(void) {
    return allocations;
}

/* A protection key hides or shows all of a device's memory in one instruction, where mprotect()
 * takes most of a small storm's time. It is -1 on a processor that has no such keys. */
static int key_of(const sim_device *device) {
    static int keys[SIM_DEVICES]; /* the system never hands out 0 */
    int *key = &keys[device->number];
    if (*key == 0)
        *key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    return *key;
}

static void hide(const sim_device *device, char *mapping, size_t mapped) {
    const int key = key_of(device);
    if (pkey_mprotect(mapping, mapped, key < 0 ? PROT_NONE : PROT_READ | PROT_WRITE, key) != 0)
        sim_misuse("the host cannot protect a device's memory");
}

void sim_expose_memory(const sim_device *device, bool exposed) {
    if (key_of(device) > 0) {
        pkey_set(key_of(device), exposed ? 0 : PKEY_DISABLE_ACCESS);
        return;
    }
    for (const sim_allocation *a = allocations; a; a = a->next)
        if (a->kind == SIM_DEVICE && a->device == device)
            mprotect(a->mapping, a->mapped, exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

sim_buffer sim_buffer_kind(const void *first, size_t bytes) {
    const sim_allocation *found = *find_overlap(first, bytes);
    if (!found || sim_memory_kind(found->device, first, bytes) != SIM_DEVICE)
        return SIM_ON_HOST;
    return found->device->error == cudaSuccess && !found->device->is_hung ? SIM_ON_DEVICE
                                                                          : SIM_ON_FAILED_DEVICE;
}

void sim_copy_now(void *to, const void *from, size_t bytes) {
    const sim_device *device =
        (*find_overlap(sim_buffer_kind(to, bytes) == SIM_ON_HOST ? from : to, bytes))->device;
    sim_expose_memory(device, true);
    memcpy(to, from, bytes);
    sim_expose_memory(device, false);
}

static size_t *bytes_taken(sim_device *device, sim_memory kind) {
    return kind == SIM_DEVICE ? &device->counts.held_bytes : &locked_bytes;
}

static bool has_room(sim_device *device, size_t bytes, sim_memory kind) {
    const size_t most = kind == SIM_DEVICE ? device->memory : device->pinnable;
    return device->error == cudaSuccess && bytes <= most &&
           *bytes_taken(device, kind) <= most - bytes;
}

static void remember(sim_allocation made) {
    sim_allocation *entry = malloc(sizeof *entry);
    if (!entry)
        sim_misuse("the host is out of memory");
    *entry = made;
    entry->next = allocations;
    allocations = entry;
    *bytes_taken(made.device, made.kind) += made.bytes;
    sim_counts *counts = &made.device->counts;
    counts->most_held_bytes = GREATER(counts->most_held_bytes, counts->held_bytes);
}

static cudaError_t allocate(void **memory, size_t bytes, sim_memory kind) {
    sim_device *device = sim_enter();
    sim_may_block(device);
    sim_forbid_capture("an allocation");
    if (!has_room(device, bytes, kind))
        return sim_leave(device, cudaErrorMemoryAllocation);
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), aligned = ROUND_UP(bytes, 256);
    const size_t mapped = ROUND_UP(aligned, page);
    char *mapping = memset(sim_map(mapped + page), 0xff, mapped); /* NaN */
    mprotect(mapping + mapped, page, PROT_NONE);
    /* With a flag of its own, Linux does not merge the guard with its neighbours whenever they are
     * hidden, only to split them again. */
    madvise(mapping + mapped, page, MADV_DONTDUMP);
    *memory = mapping + mapped - aligned;
    remember((sim_allocation){*memory, mapping, bytes, mapped, kind, device, NULL, NULL});
    if (kind == SIM_DEVICE)
        hide(device, mapping, mapped);
    return sim_leave(device, cudaSuccess);
}

static void unlink_allocation(sim_allocation **link) {
    sim_allocation *found = *link;
    watch_forget(found);
    if (found->mapping)
        munmap(found->mapping, found->mapped + (size_t)sysconf(_SC_PAGESIZE));
    *bytes_taken(found->device, found->kind) -= found->bytes;
    *link = found->next;
    free(found);
}

void sim_drop_memory(const sim_device *device) {
    for (sim_allocation **link = &allocations; *link;)
        if ((*link)->device == device)
            unlink_allocation(link);
        else
            link = &(*link)->next;
}

/* CUDA "may" wait for the device here, and promises no more. */
static cudaError_t forget(const void *memory, sim_memory kind) {
    sim_device *device = sim_enter();
    sim_may_block(device);
    sim_forbid_capture("a release of memory");
    sim_graphs_lose(memory);
    sim_allocation **link = find_overlap(memory, 1), *found = *link;
    if (!found || found->first != memory || found->kind != kind)
        sim_misuse("memory is released that was not taken in that way");
    if (sim_has_open_work(found->device))
        sim_misuse("memory is released while work may be using it");
    unlink_allocation(link);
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
    if (!has_room(device, bytes, SIM_REGISTERED))
        return sim_leave(device, cudaErrorMemoryAllocation);
    remember((sim_allocation){
        .first = memory, .bytes = bytes, .kind = SIM_REGISTERED, .device = device});
    return sim_leave(device, cudaSuccess);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *memory) {
    const sim_device *device = sim_enter();
    const sim_allocation *found = *find_overlap(memory, 1);
    attributes->type = !found                      ? cudaMemoryTypeUnregistered
                       : found->kind == SIM_DEVICE ? cudaMemoryTypeDevice
                                                   : cudaMemoryTypeHost;
    attributes->device = found ? sim_visible_number(found->device) : -1;
    return sim_leave(device, cudaSuccess);
}
