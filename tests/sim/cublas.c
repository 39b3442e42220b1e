/* Simulated cuBLAS. It refuses the arguments that the real one refuses, and aborts on those that
 * would corrupt memory there, or lose the promise of repeatable bits. */
#include <cublas_v2.h>
#include <stdlib.h>
#include <string.h>

#include "tests/sim/watch.h"

enum { LEAST_WORKSPACE_BYTES = 16 << 10, MOST_STREAMS = 16 };

struct sim_blas {
    const sim_device *device;
    cudaStream_t stream;
    const void *workspace;
    struct {
        const void *workspace;
        cudaStream_t stream;
    } used[MOST_STREAMS];
};

typedef struct product {
    int m, n, k;
    double alpha, beta;
    const double *a, *b;
    double *c;
    ptrdiff_t lda, ldb, ldc;
} product;

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    const char *setting = getenv("PILEUS_SIM_CUBLAS");
    sim_device *device = sim_enter();
    device->counts.blas_opens++;
    if (sim_leave(device, cudaSuccess) != cudaSuccess || (setting && strcmp(setting, "0") == 0))
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = calloc(1, sizeof **handle);
    if (!*handle)
        return CUBLAS_STATUS_ALLOC_FAILED;
    (*handle)->device = device;
    return CUBLAS_STATUS_SUCCESS;
}

/* As in cuBLAS, this waits for the device. */
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    sim_device *device = sim_enter();
    sim_await_all(device);
    sim_leave(device, cudaSuccess);
    free(handle);
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    handle->stream = stream;
    handle->workspace = NULL;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t bytes) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if ((uintptr_t)workspace % 256 != 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    const sim_device *device = sim_enter();
    if (bytes < LEAST_WORKSPACE_BYTES || sim_memory_kind(device, workspace, bytes) != SIM_DEVICE)
        sim_misuse("cuBLAS's workspace is too small, or not on the device");
    sim_leave(device, cudaSuccess);
    handle->workspace = workspace;
    return CUBLAS_STATUS_SUCCESS;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return status == CUBLAS_STATUS_EXECUTION_FAILED ? "the function failed to launch on the GPU"
                                                    : "an unsupported value was passed";
}

static void check_workspace(cublasHandle_t handle) {
    int s = 0;
    while (s < MOST_STREAMS - 1 && handle->used[s].workspace &&
           handle->used[s].workspace != handle->workspace)
        s++;
    if (!handle->workspace ||
        (handle->used[s].workspace && handle->used[s].stream != handle->stream))
        sim_misuse("a stream calls cuBLAS without a workspace of its own");
    handle->used[s].workspace = handle->workspace;
    handle->used[s].stream = handle->stream;
}

static void check_matrix(const sim_device *device, const double *first, int rows, int columns,
                         int stride) {
    const size_t values = (size_t)(columns - 1) * (size_t)stride + (size_t)rows;
    if (rows > 0 && columns > 0 &&
        sim_memory_kind(device, first, values * sizeof *first) != SIM_DEVICE)
        sim_misuse("cuBLAS is given a matrix that is not on the device");
}

/* It counts a quarter of its operations, so that it seems faster than a plain kernel. */
static void multiply(const void *closure) {
    const product *p = closure;
    for (int l = 0; l < p->k; l++)
        watch_range(p->a + l * p->lda, (size_t)p->m * sizeof(double), false);
    for (int j = 0; j < p->n; j++) {
        double *column = p->c + j * p->ldc;
        watch_range(p->b + j * p->ldb, (size_t)p->k * sizeof(double), false);
        watch_range(column, (size_t)p->m * sizeof(double), true);
        for (int i = 0; i < p->m; i++)
            column[i] = p->beta == 0.0 ? 0.0 : p->beta * column[i];
        for (int l = 0; l < p->k; l++) {
            const double factor = p->alpha * p->b[l + j * p->ldb];
            for (int i = 0; i < p->m; i++)
                column[i] += p->a[i + l * p->lda] * factor;
        }
    }
    sim_now.work += (uint64_t)p->m * (uint64_t)p->n * (uint64_t)p->k / 4;
}

static bool is_valid_stride(int stride, int rows) {
    return stride >= 1 && stride >= rows;
}

cublasStatus_t cublasDgemm_v2(cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b,
                              int m, int n, int k, const double *alpha, const double *a, int lda,
                              const double *b, int ldb, const double *beta, double *c, int ldc) {
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (of_a != CUBLAS_OP_N || of_b != CUBLAS_OP_N || m < 0 || n < 0 || k < 0 || !alpha || !beta ||
        !is_valid_stride(lda, m) || !is_valid_stride(ldb, k) || !is_valid_stride(ldc, m))
        return CUBLAS_STATUS_INVALID_VALUE;
    sim_device *device = sim_enter();
    if (device != handle->device)
        sim_misuse("a cuBLAS handle is used while another device is current");
    check_workspace(handle);
    check_matrix(device, a, m, k, lda);
    check_matrix(device, b, k, n, ldb);
    check_matrix(device, c, m, n, ldc);
    device->counts.blas_calls++;
    sim_leave(device, cudaSuccess);
    const product work = {m, n, k, *alpha, *beta, a, b, c, lda, ldb, ldc};
    const sim_kernel kernel = {multiply, &work, sizeof work, {1, 1, 1}, {1, 1, 1}, NULL, "cublas"};
    return sim_launch(&kernel, handle->stream) == cudaSuccess ? CUBLAS_STATUS_SUCCESS
                                                              : CUBLAS_STATUS_EXECUTION_FAILED;
}
