/* The device interface: what a back-end module offers. The library loads the module at run time,
 * so that one binary starts on machines with and without CUDA.
 *
 * Operations that queue work return nothing. A device remembers its first error, does nothing
 * after it, and reports it from every wait(). A wait that outlasts the device's timeout is such an
 * error. One thread at a time uses a device, after bind(). */
#ifndef GPU_BACKEND_H
#define GPU_BACKEND_H

#include "base/strided.h"
#include "physics/microphysics/call.h"

enum { GPU_MAX_STREAMS = 8, GPU_ALL_STREAMS = -1, GPU_WARP = 32, GPU_MAX_BLOCK_THREADS = 256 };

/* One more stream, whose kernels have priority over those of the others. */
enum { GPU_URGENT_STREAM = GPU_MAX_STREAMS, GPU_STREAM_COUNT };

typedef struct gpu_info {
    char name[256];
    char uuid[48]; /* as nvidia-smi prints it; a MIG slice has its own */
    char pci[16];  /* the card's address, as Linux names it; may be empty */
    int major, minor, multiprocessors;
    int driver_version;
    size_t memory; /* bytes */
    bool simulated;
} gpu_info;

typedef enum gpu_memory { GPU_MEMORY_DEVICE, GPU_MEMORY_PINNED } gpu_memory;

typedef enum gpu_place { GPU_ON_HOST, GPU_ON_DEVICE, GPU_MANAGED, GPU_ON_ANOTHER } gpu_place;

/* GPU_PINNED_BY_ANOTHER: the program, or another context, has already locked part of the array. */
typedef enum gpu_pinning { GPU_PINNED, GPU_PINNED_BY_ANOTHER, GPU_NOT_PINNED } gpu_pinning;

typedef struct gpu_launch {
    int stream;
    int block_threads; /* a multiple of GPU_WARP */
    float *workspace;
} gpu_launch;

/* The call into the driver that is under way, or NULL, and the number of calls so far. */
typedef struct gpu_activity {
    const char *call;
    unsigned long calls;
} gpu_activity;

/* Since the device was opened. A graph is one launch, and a wait counts if work may be unfinished.
 */
typedef struct gpu_counts {
    long kernels, launches, waits;
} gpu_counts;

typedef enum gpu_progress { GPU_BUSY, GPU_DONE, GPU_FAILED } gpu_progress;

typedef struct gpu_device gpu_device;
typedef struct gpu_mark gpu_mark; /* a point in a stream's work */
typedef struct gpu_lu_kernels gpu_lu_kernels;
typedef struct gpu_batch_call gpu_batch_call;
typedef struct dynamics_pass dynamics_pass;
typedef struct copy_call copy_call;
typedef struct peak_call peak_call;
typedef struct laying_call laying_call;
typedef struct parcel_call parcel_call;
typedef struct multigrid_call multigrid_call;
typedef struct reduction_call reduction_call;

typedef struct gpu_backend {
    const char *version; /* of Pileus: the module and the library must match */

    gpu_activity (*activity)(void); /* for any thread */
    /* Shows another library's call, which may be stuck in the driver, as the activity. NULL ends
     * it. */
    void (*set_activity)(const char *call);

    /* Fails, with the cause, unless there is at least one device. Neither opens one. */
    pileus_status (*count)(int *count, pileus_error *error);
    pileus_status (*describe)(int index, gpu_info *info, pileus_error *error);

    pileus_status (*open)(int index, double timeout, gpu_device **device, pileus_error *error);
    void (*close)(gpu_device *device);
    void (*bind)(gpu_device *device);

    /* A lack of memory leaves the device usable. Releasing and unpinning wait for all its work. */
    void *(*allocate)(gpu_device *device, size_t bytes, gpu_memory kind);
    void (*release)(gpu_device *device, void *memory, gpu_memory kind);
    size_t (*free_bytes)(gpu_device *device);
    gpu_pinning (*pin)(gpu_device *device, const float *array, size_t floats, pileus_error *error);
    void (*unpin)(gpu_device *device, const float *array);
    gpu_place (*locate)(gpu_device *device, const float *array);

    /* Between device and pinned memory. Strides are positive, each a multiple of the one before,
     * and the first is 1 unless the third axis is unused. */
    void (*copy)(gpu_device *device, const strided_copy *copy, int stream);

    /* Between device and pinned memory, or within the device. */
    void (*copy_bytes)(gpu_device *device, void *to, const void *from, size_t bytes, int stream);
    void (*clear)(gpu_device *device, void *memory, size_t bytes, int stream);

    /* While it is on, the kernels, clears and timed marks of stream 0 are held back. Each run of
     * them is launched as one graph: by this call, by a wait, or by any other work on that stream.
     * A run that comes again reuses its graph, until any memory is released. */
    void (*set_recording)(gpu_device *device, bool is_on);
    gpu_counts (*counts)(const gpu_device *device);

    /* A mark is a CUDA event. A stream that follows it, or a host that waits for it, is held until
     * the work queued before it was last set is done. Waiting gives false after a fault. */
    gpu_mark *(*create_mark)(gpu_device *device);
    void (*destroy_mark)(gpu_mark *mark); /* accepts NULL */
    void (*set_mark)(gpu_device *device, gpu_mark *mark, int stream);
    void (*follow_mark)(gpu_device *device, gpu_mark *mark, int stream);
    bool (*wait_for_mark)(gpu_device *device, gpu_mark *mark);
    gpu_progress (*poll_mark)(gpu_device *device, gpu_mark *mark); /* it has no deadline */

    /* After a failure, nothing is still running, unless the device has hung. */
    pileus_status (*wait)(gpu_device *device, int stream, pileus_error *error);

    /* Times the work queued between the two calls, on all streams. Stopping waits for it. */
    void (*start_clock)(gpu_device *device);
    double (*stop_clock)(gpu_device *device);

    /* Marks that record the time. Read them after a wait for their stream. */
    gpu_mark *(*create_timed_mark)(gpu_device *device);
    void (*set_timed_mark)(gpu_device *device, gpu_mark *mark, int stream);
    double (*seconds_between)(gpu_device *device, gpu_mark *earlier, gpu_mark *later);

    /* Floats of workspace for this call, which also serve any call on fewer columns. */
    size_t (*microphysics_workspace)(gpu_device *device, const microphysics_call *call,
                                     int block_threads);
    void (*microphysics)(gpu_device *device, const microphysics_call *call,
                         const gpu_launch *launch);

    const gpu_lu_kernels *lu; /* see gpu/lu/kernels.h */

    /* Queues a batch's solve: see gpu/batch/kernels.h. */
    void (*batch)(gpu_device *device, const gpu_batch_call *call, int stream);

    /* The storm's kernels. Their arrays are on the device, or in pinned memory from allocate(). No
     * call of a pass touches what another writes. */
    void (*dynamics)(gpu_device *device, const dynamics_pass *pass, int stream);
    void (*copy_boxes)(gpu_device *device, const copy_call *call, int stream);
    void (*find_peak)(gpu_device *device, const peak_call *call, int stream);
    void (*lay)(gpu_device *device, const laying_call *call, int stream);
    void (*parcels)(gpu_device *device, const parcel_call *call, int stream);
    void (*multigrid)(gpu_device *device, const multigrid_call *call, int stream);
    void (*reduce)(gpu_device *device, const reduction_call *call, int stream);
} gpu_backend;

/* Loads the module that PILEUS_CUDA_MODULE names, or else the one beside the library, and asks the
 * driver nothing. The module stays loaded. A failure is PILEUS_ERROR_NO_DEVICE. */
pileus_status gpu_module_open(const gpu_backend **backend, pileus_error *error);

/* How long a GPU may keep the host waiting, from PILEUS_GPU_TIMEOUT. */
pileus_status gpu_timeout(double *seconds, pileus_error *error);

#endif
