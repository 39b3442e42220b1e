/* The parcels on a GPU, with a thread to each slot. Only those that arrive or leave cross the bus,
 * and the kernels read and write those themselves, so that they can be part of a step's graph. */
#include "gpu/cuda/launch.cuh"

#define LANE_CUDA
#include "base/common.h"
#include "physics/dynamics/parcels/kernels.h"

enum { BLOCK_THREADS = 128, MOST_ADMITTING_BLOCKS = 32 };

DEVICE_FN int thread_number() {
    return (int)(blockIdx.x * BLOCK_THREADS + threadIdx.x);
}

/* Each warp reads the count across the bus, so there are few of them. */
static __global__ void __launch_bounds__(BLOCK_THREADS)
    parcels_admit(const __grid_constant__ parcel_call call) {
    const parcel_traffic traffic = *call.traffic;
    for (int p = thread_number(); p < traffic.arriving; p += (int)gridDim.x * BLOCK_THREADS)
        call.slots[traffic.first_slot + p] = call.crossing[p];
}

#define RUN_STAGE(stage) stage(&call, &work);

/* An empty slot has no work, but a sample must show it as empty. */
#define PARCEL_KERNEL(name, STAGES, is_wanted)                                                     \
    static __global__ void __launch_bounds__(BLOCK_THREADS)                                        \
        name(const __grid_constant__ parcel_call call) {                                           \
        parcel_work work;                                                                          \
        work.slot = thread_number();                                                               \
        if (work.slot < call.count && (is_wanted)) {                                               \
            STAGES(RUN_STAGE)                                                                      \
        }                                                                                          \
    }

PARCEL_KERNEL(parcels_predict, PREDICT_STAGES, call.slots[work.slot].number > 0)
PARCEL_KERNEL(parcels_move, MOVE_STAGES, call.slots[work.slot].number > 0)
PARCEL_KERNEL(parcels_sample, SAMPLE_STAGES, true)

/* The count is kept on the device, since not every bus has atomic operations. */
static __global__ void parcels_show_leaving(const __grid_constant__ parcel_call call) {
    call.traffic->leaving = *call.left;
    *call.left = 0;
}

void cuda_parcels(gpu_device *device, const parcel_call *call, int stream) {
    static void (*const KERNELS[])(parcel_call) = {parcels_admit, parcels_predict, parcels_move,
                                                   parcels_sample};
    const int blocks = CEIL_DIV(call->count, BLOCK_THREADS);
    cuda_launch(device, KERNELS[call->kernel],
                call->kernel == ADMIT_PARCELS ? LESSER(blocks, (int)MOST_ADMITTING_BLOCKS) : blocks,
                BLOCK_THREADS, stream, *call);
    if (call->kernel == MOVE_PARCELS && call->left)
        cuda_launch(device, parcels_show_leaving, 1, 1, stream, *call);
}
