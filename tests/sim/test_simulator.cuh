/* What the tests of the stand-in share. */
#ifndef TESTS_SIMULATOR_CUH
#define TESTS_SIMULATOR_CUH

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu/cuda/launch.cuh"
#include "tests/sim/sim.h"

extern "C" {
#include "tests/support/suite.h"
}

enum { FLOATS = 100, BYTES = FLOATS * sizeof(float) };

/* Memory of each kind and two streams, on a sound device with that setting. */
struct bench {
    float *on_device = NULL, *pinned = NULL, *pageable = (float *)calloc(1, BYTES);
    cudaStream_t stream = NULL, other = NULL;
    const char *variable;

    explicit bench(const char *name = "PILEUS_SIM_DEVICES", const char *value = "2")
        : variable(name) {
        setenv(name, value, 1);
        sim_reset();
        MUST(cudaMalloc((void **)&on_device, BYTES));
        MUST(cudaMallocHost((void **)&pinned, BYTES));
        MUST(cudaStreamCreate(&stream));
        MUST(cudaStreamCreate(&other));
        pinned[0] = -1.0f;
    }

    ~bench() {
        cudaStreamDestroy(stream);
        cudaStreamDestroy(other);
        cudaDeviceSynchronize();
        cudaFreeHost(pinned);
        cudaFree(on_device);
        free(pageable);
        unsetenv(variable);
    }

    cudaError_t download(cudaStream_t in) const {
        return cudaMemcpyAsync(pinned, on_device, BYTES, cudaMemcpyDefault, in);
    }
};

/* Does `misuse` on a bench in a child process, which must die with those words. */
template <typename Misuse>
static void check_dies(const char *words, Misuse misuse) {
    int ends[2], status = 0;
    MUST(pipe(ends));
    const pid_t child = fork();
    if (child == 0) {
        const rlimit no_core = {0, 0};
        setrlimit(RLIMIT_CORE, &no_core);
        signal(SIGSEGV, SIG_DFL);
        dup2(ends[1], STDERR_FILENO);
        bench b;
        misuse(b);
        cudaDeviceSynchronize();
        _exit(0);
    }
    close(ends[1]);
    REQUIRE(waitpid(child, &status, 0) == child);
    char said[1024] = {0};
    REQUIRE(read(ends[0], said, sizeof said - 1) >= 0);
    close(ends[0]);
    CHECK(WIFSIGNALED(status), "it survived '%s'", words);
    CHECK_HAS(said, words);
}

#define CHECK_GIVES(call, expected)                                                                \
    do {                                                                                           \
        const cudaError_t given = (call);                                                          \
        CHECK(given == (expected), "%s gave error %d", #call, given);                              \
    } while (0)

#endif
