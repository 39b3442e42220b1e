/* Runs a kernel's threads as coroutines, one block at a time, and one warp as far as it can go
 * before the next. Each thread runs until it ends or must wait at a barrier or a warp's exchange.
 */
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/sim/state.h"

/* The stacks are an odd number of cache lines apart, so that their tops share no cache set. */
enum { WARP = 32, MOST_THREADS = 1024, STACK_BYTES = (128 << 10) + 9 * 64 };

/* swapcontext() makes a system call, so it only starts each coroutine, once. */
#if defined(__x86_64__)
typedef void *resume_point[5];
#define SAVE(point) __builtin_setjmp(point)
#define RESUME(point) __builtin_longjmp(point, 1)
#else
typedef jmp_buf resume_point;
#define SAVE(point) _setjmp(point)
#define RESUME(point) _longjmp(point, 1)
#endif

typedef enum thread_state { RUNNABLE, AT_BARRIER, AT_EXCHANGE, ENDED } thread_state;

typedef struct thread {
    resume_point point;
    sim_index index;
    bool started;
    thread_state state;
    unsigned mask;
    uint64_t brought;
} thread;

sim_index threadIdx, blockIdx, blockDim, gridDim;
uint64_t sim_work;

static thread threads[MOST_THREADS], *running;
static resume_point scheduler;
static uint64_t exchanged[WARP];
static const sim_kernel *launched;
static char *stacks;

static __attribute__((noinline)) void resume(resume_point point) {
    RESUME(point);
}

static __attribute__((noinline)) void wait_at(thread_state state) {
    running->state = state;
    if (SAVE(running->point) == 0)
        resume(scheduler);
}

void sim_block_barrier(void) {
    wait_at(AT_BARRIER);
}

const uint64_t *sim_warp_exchange(unsigned mask, uint64_t value) {
    if ((mask >> (running - threads) % WARP & 1U) == 0)
        sim_misuse("a thread is not in its own mask");
    running->mask = mask;
    running->brought = value;
    wait_at(AT_EXCHANGE);
    return exchanged;
}

static void thread_main(void) {
    for (;;) {
        launched->run(launched->closure);
        wait_at(ENDED);
    }
}

static __attribute__((noinline)) void start_running(void) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack =
        (stack_t){.ss_sp = stacks + (running - threads) * STACK_BYTES, .ss_size = STACK_BYTES};
    makecontext(&context, thread_main, 0);
    running->started = true;
    setcontext(&context);
}

static __attribute__((noinline)) void run_thread(thread *next) {
    running = next;
    threadIdx = next->index;
    if (SAVE(scheduler) != 0)
        return;
    if (running->started)
        resume(running->point);
    start_running();
}

/* Completes the exchange of `mask` in a warp of `size` threads, if all that live have come. */
static bool release_exchange(thread *warp, unsigned size, unsigned mask) {
    for (unsigned lane = 0; lane < size; lane++)
        if ((mask >> lane & 1U) != 0 && warp[lane].state != ENDED &&
            (warp[lane].state != AT_EXCHANGE || warp[lane].mask != mask))
            return false;
    for (unsigned lane = 0; lane < WARP; lane++)
        if ((mask >> lane & 1U) != 0) {
            const bool lives = lane < size && warp[lane].state == AT_EXCHANGE;
            exchanged[lane] = lives ? warp[lane].brought : 0;
            if (lives)
                warp[lane].state = RUNNABLE;
        }
    return true;
}

/* Until each of its threads has ended or is at a barrier. */
static void run_warp(thread *warp, unsigned size) {
    for (bool released = true; released;) {
        for (unsigned lane = size; lane-- > 0;)
            if (warp[lane].state == RUNNABLE)
                run_thread(&warp[lane]);
        bool exchanging = released = false;
        for (unsigned lane = 0; lane < size; lane++)
            if (warp[lane].state == AT_EXCHANGE) {
                exchanging = true;
                released |= release_exchange(warp, size, warp[lane].mask);
            }
        if (exchanging && !released)
            sim_misuse("deadlock: some threads of a mask never reach their exchange");
    }
}

/* The warps go in a different order at each turn, so that a missing barrier shows either way. */
static void run_block(unsigned count) {
    const unsigned warps = (count + WARP - 1) / WARP;
    for (unsigned t = 0; t < count; t++)
        threads[t].state = RUNNABLE;
    bool rising = blockIdx.x % 2 == 0;
    for (bool released = true; released; rising = !rising) {
        for (unsigned w = 0; w < warps; w++) {
            const unsigned first = (rising ? w : warps - 1 - w) * WARP;
            run_warp(&threads[first], count - first < WARP ? count - first : WARP);
        }
        released = false;
        for (unsigned t = 0; t < count; t++)
            if (threads[t].state == AT_BARRIER) {
                threads[t].state = RUNNABLE;
                released = true;
            }
    }
}

/* Last to first, so that work which is taken from a counter reaches the end of its workspace. */
void sim_run_kernel(const sim_kernel *kernel) {
    if (!stacks)
        stacks = mmap(NULL, (size_t)MOST_THREADS * STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    launched = kernel;
    gridDim = kernel->grid;
    blockDim = kernel->block;
    const unsigned count = blockDim.x * blockDim.y * blockDim.z;
    for (unsigned t = 0; t < count; t++)
        threads[t].index =
            (sim_index){t % blockDim.x, t / blockDim.x % blockDim.y, t / blockDim.x / blockDim.y};
    for (uint64_t block = (uint64_t)gridDim.x * gridDim.y * gridDim.z; block-- > 0;) {
        blockIdx =
            (sim_index){(unsigned)(block % gridDim.x), (unsigned)(block / gridDim.x % gridDim.y),
                        (unsigned)(block / gridDim.x / gridDim.y)};
        run_block(count);
    }
}
