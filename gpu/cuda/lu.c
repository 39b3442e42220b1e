/* The sparse solver's table of kernels, and its use of cuBLAS. That library is large, so it is
 * loaded only when a front needs it. */
#include "gpu/cuda/lu.h"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "base/memory.h"

struct gpu_blas {
    gpu_device *device;
    cublasHandle_t handle;
    __typeof__(cublasCreate_v2) *create;
    __typeof__(cublasDestroy_v2) *destroy;
    __typeof__(cublasSetStream_v2) *set_stream;
    __typeof__(cublasSetWorkspace_v2) *set_workspace;
    __typeof__(cublasDgemm_v2) *gemm;
    __typeof__(cublasGetStatusString) *explain;
};

static bool create_handle(gpu_blas *blas) {
    cuda_begin_call("cublasCreate");
    return cuda_end_call((int)blas->create(&blas->handle)) == CUBLAS_STATUS_SUCCESS;
}

/* The library stays loaded. */
static gpu_blas *open_blas(gpu_device *device) {
    void *library = dlopen(CUBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    gpu_blas *blas = NULL;
    if (!library || ALLOCATE(blas, 1, NULL) != PILEUS_OK)
        return NULL;
    *blas = (gpu_blas){.device = device,
                       .create = dlsym(library, "cublasCreate_v2"),
                       .destroy = dlsym(library, "cublasDestroy_v2"),
                       .set_stream = dlsym(library, "cublasSetStream_v2"),
                       .set_workspace = dlsym(library, "cublasSetWorkspace_v2"),
                       .gemm = dlsym(library, "cublasDgemm_v2"),
                       .explain = dlsym(library, "cublasGetStatusString")};
    if (blas->create && blas->destroy && blas->set_stream && blas->set_workspace && blas->gemm &&
        blas->explain && cuda_await_all(device) && create_handle(blas))
        return blas;
    free(blas);
    return NULL;
}

static void close_blas(gpu_blas *blas) {
    if (blas && cuda_await_all(blas->device)) /* cuBLAS would wait for it */
        (void)CUDA_WATCHED(blas->destroy, blas->handle);
    free(blas);
}

/* cuBLAS repeats its bits on several streams only if each has a workspace of its own, and setting
 * the stream unsets the workspace. */
static void update_by_blas(gpu_blas *blas, const lu_elimination *work, blas_workspace workspace,
                           int stream) {
    static const double minus_one = -1.0, one = 1.0;
    gpu_device *device = blas->device;
    const int rows = work->rows - work->pivots;
    cudaStream_t handle = cuda_queue(device, stream);
    if (device->error != cudaSuccess || rows == 0 || work->columns == 0)
        return;
    cuda_begin_call("cublasDgemm");
    cublasStatus_t status = blas->set_stream(blas->handle, handle);
    if (status == CUBLAS_STATUS_SUCCESS)
        status = blas->set_workspace(blas->handle, workspace.memory, workspace.bytes);
    if (status == CUBLAS_STATUS_SUCCESS)
        status = blas->gemm(blas->handle, CUBLAS_OP_N, CUBLAS_OP_N, rows, work->columns,
                            work->pivots, &minus_one, work->panel + work->pivots,
                            (int)work->panel_stride, work->target, (int)work->stride, &one,
                            work->target + work->pivots, (int)work->stride);
    if (cuda_end_call((int)status) != CUBLAS_STATUS_SUCCESS) {
        cuda_note(device, cudaErrorLaunchFailure, "cublasDgemm");
        device->failure = blas->explain(status);
    }
}

const gpu_lu_kernels cuda_lu_kernels = {
    .factor_small = cuda_lu_factor_small,
    .assemble = cuda_lu_assemble,
    .factor_step = cuda_lu_factor_step,
    .pack = cuda_lu_pack,
    .solve_rows = cuda_lu_solve_rows,
    .update = cuda_lu_update,
    .transpose = cuda_lu_transpose,
    .open_blas = open_blas,
    .close_blas = close_blas,
    .update_by_blas = update_by_blas,
    .forward = cuda_lu_forward,
    .collect = cuda_lu_collect,
    .backward = cuda_lu_backward,
};
