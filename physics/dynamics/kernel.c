/* The build defines the lane type, and DYNAMICS_SWEEPS as the name of this copy. */
#include "physics/dynamics/host.h"
#include "physics/dynamics/kernels.h"

/* No store can change the call, which lets the compiler keep its members in registers. */
#define DEFINE_SWEEP(name, work)                                                                   \
    static void sweep_##name(const dynamics_call *restrict call, cell_box part) {                  \
        for (int j = part.low[AXIS_Y]; j < part.high[AXIS_Y]; j++)                                 \
            for (int k = part.low[AXIS_Z]; k < part.high[AXIS_Z]; k++)                             \
                for (int i = part.low[AXIS_X]; i < part.high[AXIS_X]; i += LANE_WIDTH) {           \
                    const spot s = spot_at(call, i, j, k);                                         \
                    (work);                                                                        \
                }                                                                                  \
    }
DYNAMICS_KERNELS(DEFINE_SWEEP)

#define LIST_SWEEP(name, work) sweep_##name,
extern const dynamics_sweeps DYNAMICS_SWEEPS;
const dynamics_sweeps DYNAMICS_SWEEPS = {{DYNAMICS_KERNELS(LIST_SWEEP)}};
