/* The stand-in's rules within a kernel: barriers, shuffles, and the watch on loads and stores. */
#include "tests/sim/test_simulator.cuh"

enum { BLOCKS = 3, THREADS = 96 };

#define WHOLE_WARP 0xffffffffU

static __global__ void sum_thread_numbers(float *sums) {
    __shared__ float of_warp[THREADS / 32];
    float sum = (float)(blockIdx.x * blockDim.x + threadIdx.x);
    for (int flip = 16; flip > 0; flip /= 2)
        sum += __shfl_xor_sync(WHOLE_WARP, sum, flip);
    if (__any_sync(WHOLE_WARP, threadIdx.x % 32 == 31) && threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 40)
        sums[blockIdx.x] = of_warp[0] + of_warp[1];
    __syncwarp();
    if (threadIdx.x == 41)
        sums[blockIdx.x] += of_warp[2];
    sums[BLOCKS] = 1.0f;
}

static void threads_cooperate(void) {
    const bench b;
    MUST(launch_kernel(sum_thread_numbers, BLOCKS, THREADS, b.on_device, b.stream));
    MUST(cudaStreamSynchronize(b.stream));
    MUST(b.download(b.other));
    MUST(cudaStreamSynchronize(b.other));
    for (int block = 0; block < BLOCKS; block++)
        CHECK_NEAR(b.pinned[block], THREADS * (block * THREADS + (THREADS - 1) / 2.0), 0.0);
}

static void converged_threads_may_carry_a_vote(void) {
    const bench b("PILEUS_SIM_HASTY", "1");
    void (*const vote)(float *) = [](float *carried) {
        atomicAdd(carried, (float)__any_sync(__activemask(), 0));
    };
    MUST(launch_kernel(vote, 1, THREADS, b.pinned, b.stream));
    CHECK(b.pinned[0] > 0.0f && b.pinned[0] < 0.5f * THREADS, "%g were carried", b.pinned[0]);
}

static void check_kernel_dies(const char *words, void (*kernel)(float *), int blocks = 1) {
    check_dies(words,
               [=](bench &b) { launch_kernel(kernel, blocks, THREADS, b.on_device, b.stream); });
}

static void all_come_to_a_barrier_or_a_shuffle(void) {
    check_kernel_dies("the same barrier", [](float *) {
        if (threadIdx.x > 0)
            __syncthreads();
    });
    check_kernel_dies("the same barrier", [](float *) {
        if (threadIdx.x < 32)
            __syncthreads();
        if (threadIdx.x >= 32)
            __syncthreads();
    });
    check_kernel_dies("takes no part", [](float *) {
        if (threadIdx.x > 0)
            __shfl_sync(WHOLE_WARP, 1, 0);
    });
    check_kernel_dies("its own mask", [](float *) { __syncwarp(0xffffU); });
    check_kernel_dies("deadlock", [](float *) {
        if (threadIdx.x > 0)
            __syncwarp();
        __syncthreads();
    });
}

#ifdef __SANITIZE_THREAD__
static __global__ void store_own(float *to) {
    to[threadIdx.x] = (float)blockIdx.x;
}

static void a_kernel_reaches_only_what_is_its_own_and_written(void) {
    check_dies("pageable", [](bench &b) { launch_kernel(store_own, 1, 1, b.pageable, b.stream); });
    check_kernel_dies("runs out of its allocation", [](float *to) { to[FLOATS] = 0.0f; });
    check_kernel_dies("misaligned", [](float *to) { *(double *)(to + 1) = 0.0; });
    check_kernel_dies("nothing has stored", [](float *to) { to[threadIdx.x] += 1.0f; });
    void (*const inherit)(float *) = [](float *to) {
        __shared__ float kept[THREADS];
        if (blockIdx.x == 1)
            kept[threadIdx.x] = (float)threadIdx.x;
        to[threadIdx.x] = kept[threadIdx.x];
    };
    check_kernel_dies("nothing has stored", inherit, 2);
}

static void races_are_found(void) {
    check_kernel_dies("store different values", store_own, 2);
    check_kernel_dies("no barrier between", [](float *to) {
        __shared__ float passed[THREADS];
        passed[threadIdx.x] = (float)threadIdx.x;
        __any_sync(WHOLE_WARP, 0); /* which orders no memory */
        to[threadIdx.x] = passed[threadIdx.x ^ 1];
    });
    check_dies("two streams", [](bench &b) {
        launch_kernel(store_own, 1, 1, b.on_device, b.stream);
        b.download(b.other);
    });
}
#endif

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(threads_cooperate), TEST(converged_threads_may_carry_a_vote),
#ifdef __SANITIZE_THREAD__
                               TEST(a_kernel_reaches_only_what_is_its_own_and_written),
                               TEST(races_are_found),
#endif
                               TEST(all_come_to_a_barrier_or_a_shuffle)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
