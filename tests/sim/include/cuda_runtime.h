/* CUDA C++ as a host compiler can take it. See ../sim.h. */
#ifndef SIM_CUDA_RUNTIME_H
#define SIM_CUDA_RUNTIME_H

#include <math.h>
#include <string.h>

#include "sim_kernel.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names. */
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __grid_constant__
#define __builtin_assume(condition) ((void)0)
#define __shared__ static /* blocks run one after another */

/* The bound is left as that many no-ops before the kernel's entry, where a launch counts them.
 * It counts in whole warps. */
#ifdef __clang__ /* which takes no template's argument there */
#define __launch_bounds__(...)
#else
#define SIM_BOUND(threads, ...)                                                                    \
    __attribute__((                                                                                \
        patchable_function_entry(((threads) + 31) / 32 * 32, ((threads) + 31) / 32 * 32)))
#define __launch_bounds__(...) SIM_BOUND(__VA_ARGS__, 0)
#endif

static const sim_index &threadIdx = sim_now.thread, &blockIdx = sim_now.block,
                       &blockDim = sim_now.block_size, &gridDim = sim_now.grid_size;

struct dim3 : sim_index {
    explicit dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : sim_index{nx, ny, nz} {}
};

/* A GPU loads and stores one whole, and only at a multiple of its size. */
struct float4 {
    float x, y, z, w;
    float4(float a, float b, float c, float d) : x(a), y(b), z(c), w(d) {}
    float4(const float4 &from) : x(from.x), y(from.y), z(from.z), w(from.w) {
        from.check();
    }
    void operator=(const float4 &from) {
        check();
        x = from.x, y = from.y, z = from.z, w = from.w;
    }
    void check() const {
        if ((uintptr_t)this % sizeof *this != 0)
            sim_misuse("a misaligned address");
    }
};
#define make_float4 float4

static inline unsigned sim_lane() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}

static inline void __syncthreads(int line = __builtin_LINE()) {
    sim_block_barrier(line);
}

/* The hardware may run a warp's threads apart between synchronisations. Here it always does. */
static inline unsigned __activemask() {
    return 1U << sim_lane();
}

static inline void __syncwarp(unsigned mask = 0xffffffffU) {
    sim_warp_barrier(mask);
}

static inline int __any_sync(unsigned mask, int predicate) {
    sim_now.work += 8; /* a vote follows a load, or starts a process */
    if (mask == __activemask())
        return predicate || (sim_now.is_hasty && sim_stray_vote());
    return sim_warp_any(mask, predicate != 0);
}

template <typename T>
static inline T __shfl_sync(unsigned mask, T value, int from) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits = sim_warp_shuffle(mask, bits, from % 32);
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <typename T>
static inline T __shfl_xor_sync(unsigned mask, T value, int flip) {
    return __shfl_sync(mask, value, (int)sim_lane() ^ flip);
}

template <typename T>
__attribute__((no_sanitize("thread"))) static inline T atomicAdd(T *sum, T value) {
    const T before = *sum;
    *sum += value;
    return before;
}

template <typename T>
__attribute__((no_sanitize("thread"))) static inline T atomicMax(T *greatest, T value) {
    const T before = *greatest;
    *greatest = value > before ? value : before;
    return before;
}

template <typename T>
static inline T __ldg(const T *from) {
    return *from;
}

static inline float __fmaf_rn(float a, float b, float c) {
    sim_now.work++;
    return fmaf(a, b, c);
}

static inline double __fma_rn(double a, double b, double c) {
    sim_now.work++;
    return fma(a, b, c);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* A GPU orders -0 below +0, where a host returns whichever comes second. */
static inline float sim_fminf(float a, float b) {
    return a < b || isnan(b) || (a == b && signbit(a)) ? a : b;
}

static inline float sim_fmaxf(float a, float b) {
    return a > b || isnan(b) || (a == b && !signbit(a)) ? a : b;
}

#define fminf sim_fminf
#define fmaxf sim_fmaxf

template <typename Argument>
static cudaError_t cudaLaunchKernel(void (*kernel)(Argument), dim3 grid, dim3 block,
                                    void **arguments, size_t shared_bytes, cudaStream_t stream) {
    struct closure {
        void (*kernel)(Argument);
        Argument argument;
        static void run(const void *self) {
            static_cast<const closure *>(self)->kernel(
                static_cast<const closure *>(self)->argument);
        }
    };
    static_assert(sizeof(Argument) <= 4096, "a kernel's arguments are limited to 4 KB");
    const closure bound = {kernel, *static_cast<Argument *>(arguments[0])};
    const sim_kernel launch = {
        closure::run, &bound, sizeof bound, grid, block, (const void *)kernel, __PRETTY_FUNCTION__};
    return shared_bytes > 0 ? cudaErrorInvalidValue : sim_launch(&launch, stream);
}

template <typename Kernel>
static cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, Kernel *kernel) {
    return sim_load((const void *)kernel, attributes);
}

/* A simulated multiprocessor holds 128 threads, or one larger block. */
template <typename Kernel>
static cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel *, int threads,
                                                                 size_t) {
    *blocks = threads < 128 ? 128 / threads : 1;
    return cudaSuccess;
}

#endif
