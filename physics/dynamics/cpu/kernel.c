/* The build defines the lane type, and KERNEL_NAME as the name of this copy. */
#include "physics/dynamics/cpu/clear_air.h"

const dynamics_sweeps KERNEL_NAME = {sweep, sweep_cloud, mark_clear_air, copy_cloud_sides};
