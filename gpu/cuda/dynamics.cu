/* The dynamics over flat ground. */
#include "gpu/cuda/dynamics.cuh"

void cuda_dynamics(gpu_device *device, const dynamics_pass *pass, int stream) {
    (pass->grid->terrain ? cuda_terrain_dynamics : launch_pass)(device, pass, stream);
}
