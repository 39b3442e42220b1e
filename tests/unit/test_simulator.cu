/* The stand-in itself: a kernel with shared memory, barriers and shuffles, and put-off work. */
#include "gpu/cuda/launch.cuh"

extern "C" {
#include "tests/support/suite.h"
}

enum { BLOCKS = 3, THREADS = 96 };

static __global__ void sum_thread_numbers(float *sums) {
    __shared__ float of_warp[THREADS / 32];
    float sum = (float)(blockIdx.x * blockDim.x + threadIdx.x);
    for (int flip = 16; flip > 0; flip /= 2)
        sum += __shfl_xor_sync(0xffffffffU, sum, flip);
    if (__any_sync(0xffffffffU, threadIdx.x % 32 == 31) && threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 40)
        sums[blockIdx.x] = of_warp[0] + of_warp[1] + of_warp[2];
}

static void threads_cooperate_and_work_waits_to_be_awaited() {
    float *on_device = NULL, *pinned = NULL;
    cudaStream_t stream = NULL;
    MUST(cudaMalloc((void **)&on_device, (BLOCKS + 1) * sizeof(float)));
    MUST(cudaMallocHost((void **)&pinned, (BLOCKS + 1) * sizeof(float)));
    MUST(cudaStreamCreate(&stream));
    pinned[0] = -1.0f;
    MUST(launch_kernel(sum_thread_numbers, BLOCKS, THREADS, stream, on_device));
    MUST(cudaMemcpyAsync(pinned, on_device, (BLOCKS + 1) * sizeof(float), cudaMemcpyDefault,
                         stream));
    CHECK(pinned[0] == -1.0f, "the copy ran before anything waited for it");
    MUST(cudaStreamSynchronize(stream));
    for (int block = 0; block < BLOCKS; block++)
        CHECK_NEAR(pinned[block], THREADS * (block * THREADS + (THREADS - 1) / 2.0), 0.0);
    CHECK(isnan(pinned[BLOCKS]), "fresh device memory is not NaN");
    CHECK(launch_kernel(sum_thread_numbers, 1, 1025, stream, on_device) ==
              cudaErrorInvalidConfiguration,
          "a block of 1025 threads was launched");
    MUST(cudaStreamDestroy(stream));
    MUST(cudaFreeHost(pinned));
    MUST(cudaFree(on_device));
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(threads_cooperate_and_work_waits_to_be_awaited)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
