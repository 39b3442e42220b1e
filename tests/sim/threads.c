/* Runs a kernel's threads as coroutines, one block at a time. Each runs until it ends or must wait
 * at a barrier or a warp's exchange. */
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/sim/state.h"

enum { WARP = 32, MOST_THREADS = 1024, STACK_BYTES = 128 << 10 };

typedef enum thread_state { RUNNABLE, AT_BARRIER, AT_EXCHANGE, ENDED } thread_state;

typedef struct thread {
    ucontext_t context;
    thread_state state;
    unsigned mask;
    uint64_t brought, received[WARP];
} thread;

sim_index threadIdx, blockIdx, blockDim, gridDim;
uint64_t sim_work;

static thread threads[MOST_THREADS], *running;
static ucontext_t scheduler;
static const sim_kernel *launched;
static char *stacks;

static void wait_at(thread_state state) {
    running->state = state;
    swapcontext(&running->context, &scheduler);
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
    return running->received;
}

static void thread_main(void) {
    launched->run(launched->closure);
    running->state = ENDED;
}

/* Completes the exchange of `mask` in a warp of `size` threads, if all that live have come. */
static bool release_exchange(thread *warp, unsigned size, unsigned mask) {
    uint64_t values[WARP] = {0};
    for (unsigned lane = 0; lane < size; lane++) {
        if ((mask >> lane & 1U) == 0 || warp[lane].state == ENDED)
            continue;
        if (warp[lane].state != AT_EXCHANGE || warp[lane].mask != mask)
            return false;
        values[lane] = warp[lane].brought;
    }
    for (unsigned lane = 0; lane < size; lane++)
        if ((mask >> lane & 1U) != 0 && warp[lane].state == AT_EXCHANGE) {
            memcpy(warp[lane].received, values, sizeof values);
            warp[lane].state = RUNNABLE;
        }
    return true;
}

/* With every thread stopped, lets go those that can. False once all have ended. */
static bool release_threads(unsigned count) {
    bool released = false, exchanging = false;
    for (unsigned t = 0; t < count; t++)
        if (threads[t].state == AT_EXCHANGE) {
            const unsigned first = t / WARP * WARP;
            exchanging = true;
            released |= release_exchange(
                &threads[first], count - first < WARP ? count - first : WARP, threads[t].mask);
        }
    if (exchanging && !released)
        sim_misuse("deadlock: some threads of a mask never reach their exchange");
    for (unsigned t = 0; t < count && !exchanging; t++)
        if (threads[t].state == AT_BARRIER) {
            threads[t].state = RUNNABLE;
            released = true;
        }
    return released;
}

static void prepare_thread(unsigned t) {
    getcontext(&threads[t].context);
    threads[t].context.uc_stack =
        (stack_t){.ss_sp = stacks + (size_t)t * STACK_BYTES, .ss_size = STACK_BYTES};
    threads[t].context.uc_link = &scheduler;
    makecontext(&threads[t].context, thread_main, 0);
    threads[t].state = RUNNABLE;
}

static void resume_thread(unsigned t) {
    running = &threads[t];
    threadIdx =
        (sim_index){t % blockDim.x, t / blockDim.x % blockDim.y, t / blockDim.x / blockDim.y};
    swapcontext(&scheduler, &running->context);
}

static void run_block(void) {
    const unsigned count = blockDim.x * blockDim.y * blockDim.z;
    for (unsigned t = 0; t < count; t++)
        prepare_thread(t);
    do {
        for (unsigned t = count; t-- > 0;)
            if (threads[t].state == RUNNABLE)
                resume_thread(t);
    } while (release_threads(count));
}

/* Last to first, so that work which is taken from a counter reaches the end of its workspace. */
void sim_run_kernel(const sim_kernel *kernel) {
    if (!stacks)
        stacks = mmap(NULL, (size_t)MOST_THREADS * STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    launched = kernel;
    gridDim = kernel->grid;
    blockDim = kernel->block;
    for (uint64_t block = (uint64_t)gridDim.x * gridDim.y * gridDim.z; block-- > 0;) {
        blockIdx =
            (sim_index){(unsigned)(block % gridDim.x), (unsigned)(block / gridDim.x % gridDim.y),
                        (unsigned)(block / gridDim.x / gridDim.y)};
        run_block();
    }
}
