/* An open CUDA device, as the module's host code and its launches share it. */
#ifndef GPU_CUDA_DEVICE_H
#define GPU_CUDA_DEVICE_H

#include <cuda_runtime_api.h>

#include "gpu/backend.h"

typedef struct cuda_stream {
    cudaStream_t handle;
    double allowance; /* seconds beyond the timeout, for long kernels that may still be running */
    int unpaced;      /* operations queued since `pace` was recorded */
    cudaEvent_t pace;
    bool is_busy; /* it has been given work since the host last waited for it */
} cuda_stream;

/* See graphs.c. */
enum { RECORDED_STREAM = 0 };

typedef struct cuda_tape {
    bool is_recording;
    char *entries;
    size_t bytes, room;
    cudaStream_t capturing;
    struct cuda_graph *graphs;
} cuda_tape;

struct gpu_device {
    int index, multiprocessors;
    double timeout; /* seconds */
    cuda_stream streams[GPU_STREAM_COUNT];
    cudaEvent_t clock_start, clock_stop, all_done;
    cuda_tape tape;
    gpu_counts counts;
    cudaError_t error; /* the first */
    const char *failure, *failed_call;
    bool is_hung; /* from then on, no call may wait for it, as freeing memory would */
    char hang[96];
};

#ifdef __cplusplus
extern "C" {
#endif

static inline void cuda_note(gpu_device *device, cudaError_t result, const char *call) {
    if (result == cudaSuccess || device->error != cudaSuccess)
        return;
    device->error = result;
    device->failure = cudaGetErrorString(result);
    device->failed_call = call;
}

/* deadline.c. These wait even after a failure, unless the device has hung. */
void cuda_await_stream(gpu_device *device, int stream);
void cuda_await_event(gpu_device *device, cudaEvent_t event);

/* Waits for the work of every context on the device. False if the device has hung. */
bool cuda_await_all(gpu_device *device);

/* The stream's handle, once it has room for one more operation. */
cudaStream_t cuda_queue(gpu_device *device, int stream);

/* graphs.c. An operation queues its work in the stream that it is given. */
typedef cudaError_t cuda_operation(const void *arguments, cudaStream_t stream);

/* Puts the operation on the tape. False if the stream is not being recorded. */
bool cuda_record(gpu_device *device, int stream, cuda_operation *run, const void *arguments,
                 size_t bytes);
void cuda_launch_tape(gpu_device *device);

/* When none is running. */
void cuda_forget_graphs(gpu_device *device);

void cuda_begin_call(const char *name);
int cuda_end_call(int result);

/* The members of gpu_backend. */
gpu_activity cuda_activity(void);
pileus_status cuda_count(int *devices, pileus_error *error);
pileus_status cuda_describe(int index, gpu_info *info, pileus_error *error);
pileus_status cuda_open(int index, double timeout, gpu_device **opened, pileus_error *error);
void cuda_close(gpu_device *device);
void cuda_bind(gpu_device *device);
void cuda_clear(gpu_device *device, void *memory, size_t bytes, int stream);
void cuda_set_recording(gpu_device *device, bool is_on);

/* One scheme's kernels, from microphysics.cuh. */
typedef struct cuda_scheme {
    void (*load)(gpu_device *device);
    size_t (*workspace)(gpu_device *device, const microphysics_call *call, int block_threads);
    void (*queue)(gpu_device *device, const microphysics_call *call, const gpu_launch *launch);
} cuda_scheme;

/* Loads their kernels now, while there is memory for them. Fails if none suits this GPU. */
void cuda_load_schemes(gpu_device *device);
size_t cuda_microphysics_workspace(gpu_device *device, const microphysics_call *call,
                                   int block_threads);
void cuda_microphysics(gpu_device *device, const microphysics_call *call, const gpu_launch *launch);

void cuda_batch(gpu_device *device, const gpu_batch_call *call, int stream);

void cuda_dynamics(gpu_device *device, const dynamics_pass *pass, int stream);
void cuda_terrain_dynamics(gpu_device *device, const dynamics_pass *pass, int stream);
void cuda_copy_boxes(gpu_device *device, const copy_call *call, int stream);

void cuda_find_peak(gpu_device *device, const peak_call *call, int stream);
void cuda_lay(gpu_device *device, const laying_call *call, int stream);
void cuda_parcels(gpu_device *device, const parcel_call *call, int stream);
void cuda_multigrid(gpu_device *device, const multigrid_call *call, int stream);
void cuda_reduce(gpu_device *device, const reduction_call *call, int stream);
extern const gpu_lu_kernels cuda_lu_kernels;

#ifdef __cplusplus
}
#endif

/* Makes a call that cuda_activity() shows. */
#define CUDA_WATCHED(function, ...)                                                                \
    (cuda_begin_call(#function), (cudaError_t)cuda_end_call((int)function(__VA_ARGS__)))

/* The same, but skipped if the device has failed. The device records the call's error. */
#define CUDA_CALL(device, function, ...)                                                           \
    cuda_note(device,                                                                              \
              (device)->error == cudaSuccess ? CUDA_WATCHED(function, __VA_ARGS__) : cudaSuccess,  \
              #function)

/* The same for a call that queues work, and whose last argument would be the stream's handle. */
#define CUDA_QUEUE(device, stream, function, ...)                                                  \
    do {                                                                                           \
        cudaStream_t handle_ = cuda_queue(device, stream);                                         \
        CUDA_CALL(device, function, __VA_ARGS__, handle_);                                         \
    } while (0)

#endif
