/* The dynamics over terrain. */
#define OVER_TERRAIN true
#include "gpu/cuda/dynamics.cuh"

void cuda_terrain_dynamics(gpu_device *device, const dynamics_pass *pass, int stream) {
    launch_pass(device, pass, stream);
}
