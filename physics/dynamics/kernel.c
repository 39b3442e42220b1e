/* The build defines the lane type, and KERNEL_NAME as the name of this copy. */
#include "physics/dynamics/host.h"
#include "physics/dynamics/kernels.h"

#define SWEEP_ROW(work, usual)                                                                     \
    for (spot s = spot_at(&call, part.low[AXIS_X], j, k); s.count > 0;                             \
         s = moved(s, AXIS_X, LANE_WIDTH), s.count -= LANE_WIDTH) {                                \
        s.is_usual = usual;                                                                        \
        (work);                                                                                    \
    }

/* No store can change a copy of the call, so its members stay in registers. The portable kernels
 * are not worth the time that it takes to compile them twice. */
#define DEFINE_SWEEP(name, work)                                                                   \
    static void sweep_##name(const dynamics_call *original, cell_box part) {                       \
        const dynamics_call call = *original;                                                      \
        for (int j = part.low[AXIS_Y]; j < part.high[AXIS_Y]; j++)                                 \
            for (int k = part.low[AXIS_Z]; k < part.high[AXIS_Z]; k++)                             \
                if (LANE_WIDTH >= 8 && (name) < RADIATE && row_is_usual(&call, k))                 \
                    SWEEP_ROW(work, true)                                                          \
                else                                                                               \
                    SWEEP_ROW(work, false)                                                         \
    }
DYNAMICS_KERNELS(DEFINE_SWEEP)

#define LIST_SWEEP(name, work) sweep_##name,
extern const dynamics_sweeps KERNEL_NAME;
const dynamics_sweeps KERNEL_NAME = {{DYNAMICS_KERNELS(LIST_SWEEP)}};
