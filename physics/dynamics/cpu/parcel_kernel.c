/* The build defines the lane type, and KERNEL_NAME as the name of this copy. */
#include "base/common.h"
#include "physics/dynamics/cpu/host.h"
#include "physics/dynamics/parcels/kernels.h"

enum { BATCH_SLOTS = 128 }; /* their work stays in the first cache */

#define RUN_STAGE(stage)                                                                           \
    for (int w = 0; w < lanes; w++)                                                                \
        stage(&call, &work[w]);

/* No store can reach a local copy of the call, so the compiler need not load its members again. */
#define SWEEP(name, STAGES)                                                                        \
    static __attribute__((noinline)) void name(const parcel_call *given, int first, int end) {     \
        const parcel_call call = *given;                                                           \
        parcel_work work[BATCH_SLOTS / LANE_WIDTH];                                                \
        for (; first < end; first += BATCH_SLOTS) {                                                \
            const int lanes = LESSER(BATCH_SLOTS, end - first) / LANE_WIDTH;                       \
            for (int w = 0; w < lanes; w++)                                                        \
                work[w].slot = first + w * LANE_WIDTH;                                             \
            STAGES(RUN_STAGE)                                                                      \
        }                                                                                          \
    }

SWEEP(predict_parcels, PREDICT_STAGES)
SWEEP(move_parcels, MOVE_STAGES)
SWEEP(sample_parcels, SAMPLE_STAGES)

void KERNEL_NAME(const parcel_call *call, int first, int end) {
    if (call->kernel == PREDICT_PARCELS)
        predict_parcels(call, first, end);
    else if (call->kernel == MOVE_PARCELS)
        move_parcels(call, first, end);
    else
        sample_parcels(call, first, end);
}
