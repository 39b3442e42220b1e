/* The build defines the lane type, and KERNEL_NAME as the name of this copy. */
#include "physics/dynamics/cpu/host.h"
#include "physics/dynamics/parcels/kernels.h"

/* No store can reach a local copy of the call, so the compiler need not load its members again. */
#define SWEEP(work)                                                                                \
    static __attribute__((noinline)) void sweep_##work(const parcel_call *given, int first,        \
                                                       int end) {                                  \
        const parcel_call call = *given;                                                           \
        for (int slot = first; slot < end; slot += LANE_WIDTH)                                     \
            work(&call, slot);                                                                     \
    }
SWEEP(predict_parcels)
SWEEP(move_parcels)
SWEEP(sample_parcels)

void KERNEL_NAME(const parcel_call *call, int first, int end) {
    if (call->kernel == PREDICT_PARCELS)
        sweep_predict_parcels(call, first, end);
    else if (call->kernel == MOVE_PARCELS)
        sweep_move_parcels(call, first, end);
    else
        sweep_sample_parcels(call, first, end);
}
