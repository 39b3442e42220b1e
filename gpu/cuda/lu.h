/* The members of cuda_lu_kernels. See gpu/lu/kernels.h. */
#ifndef GPU_CUDA_LU_H
#define GPU_CUDA_LU_H

#include "gpu/cuda/device.h"
#include "gpu/lu/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

void cuda_lu_factor_small(gpu_device *device, const job_batch *batch, int stream);
void cuda_lu_assemble(gpu_device *device, const job_batch *batch, int stream);
void cuda_lu_factor_step(gpu_device *device, const job_batch *batch, int first, int stream);
void cuda_lu_pack(gpu_device *device, const job_batch *batch, int stream);
void cuda_lu_solve_rows(gpu_device *device, const elimination_set *set, int stream);
void cuda_lu_update(gpu_device *device, const elimination_set *set, int stream);
void cuda_lu_transpose(gpu_device *device, const lu_transposition *work, int stream);
void cuda_lu_forward(gpu_device *device, const sweep_pass *pass, const sweep_level *level,
                     int stream);
void cuda_lu_collect(gpu_device *device, const sweep_pass *pass, const int *ids, int count,
                     int stream);
void cuda_lu_backward(gpu_device *device, const sweep_pass *pass, const sweep_level *level,
                      int stream);

#ifdef __cplusplus
}
#endif

#endif
