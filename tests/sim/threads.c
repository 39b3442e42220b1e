/* Runs a kernel's threads as coroutines, one block at a time, and one warp as far as it can go
 * before the next. Each thread runs until it ends or must wait at a barrier or a warp's exchange.
 */
#include <setjmp.h>
#include <ucontext.h>

#include "base/common.h"
#include "tests/sim/watch.h"

/* The stacks are an odd number of cache lines apart, so that their tops share no cache set. */
enum { STACK_BYTES = (128 << 10) + 9 * 64 };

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

/* A caller must not keep a value in a register that such a function seems to leave alone. */
#if __has_attribute(noipa)
#define SWITCHES static __attribute__((noipa))
#else
#define SWITCHES static __attribute__((noinline))
#endif

typedef enum thread_state { RUNNABLE, AT_BARRIER, AT_EXCHANGE, ENDED } thread_state;

typedef struct thread {
    resume_point point;
    sim_index index;
    bool started;
    thread_state state;
    int barrier_line;
    unsigned mask;
    uint64_t brought;
    bool at_warp_barrier;
} thread;

sim_registers sim_now;

static thread threads[SIM_BLOCK_THREADS], *running;
static resume_point scheduler;
static uint64_t exchanged[SIM_WARP];
static const sim_kernel *launched;
static char *stacks;

SWITCHES void resume(resume_point point) {
    RESUME(point);
}

SWITCHES void wait_at(thread_state state) {
    running->state = state;
    if (SAVE(running->point) == 0)
        resume(scheduler);
}

void sim_block_barrier(int line) {
    running->barrier_line = line;
    wait_at(AT_BARRIER);
}

static void exchange(unsigned mask, uint64_t value, bool is_barrier) {
    if ((mask >> (running - threads) % SIM_WARP & 1U) == 0)
        sim_misuse("a thread is not in its own mask");
    running->mask = mask;
    running->brought = value;
    running->at_warp_barrier = is_barrier;
    wait_at(AT_EXCHANGE);
}

void sim_warp_barrier(unsigned mask) {
    exchange(mask, 0, true);
}

bool sim_warp_any(unsigned mask, bool vote) {
    exchange(mask, vote, false);
    for (unsigned lane = 0; lane < SIM_WARP; lane++)
        if ((running->mask >> lane & 1U) != 0 && exchanged[lane] != 0)
            return true;
    return false;
}

uint64_t sim_warp_shuffle(unsigned mask, uint64_t value, int from) {
    exchange(mask, value, false);
    if ((running->mask >> from & 1U) == 0)
        sim_misuse("a shuffle reads from a thread that takes no part");
    return exchanged[from];
}

bool sim_stray_vote(void) {
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return seed >> 62 == 0;
}

bool sim_is_on_threads_stack(const void *address) {
    return stacks &&
           (uintptr_t)address - (uintptr_t)stacks < (size_t)SIM_BLOCK_THREADS * STACK_BYTES;
}

static void thread_main(void) {
    for (;;) {
        launched->run(launched->closure);
        wait_at(ENDED);
    }
}

SWITCHES void start_running(void) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack =
        (stack_t){.ss_sp = stacks + (running - threads) * STACK_BYTES, .ss_size = STACK_BYTES};
    makecontext(&context, thread_main, 0);
    running->started = true;
    setcontext(&context);
}

SWITCHES void run_thread(thread *next) {
    running = next;
    sim_now.thread = next->index;
    if (SAVE(scheduler) != 0)
        return;
    if (running->started)
        resume(running->point);
    start_running();
}

/* Completes the exchange of `mask` in a warp of `size` threads, if all that live have come. Each
 * is left with the mask of those. */
static bool release_exchange(thread *warp, unsigned size, unsigned mask) {
    unsigned present = 0;
    for (unsigned lane = 0; lane < size; lane++) {
        if ((mask >> lane & 1U) == 0 || warp[lane].state == ENDED)
            continue;
        if (warp[lane].state != AT_EXCHANGE || warp[lane].mask != mask)
            return false;
        present |= 1U << lane;
    }
    for (unsigned lane = 0; lane < size; lane++)
        if ((present >> lane & 1U) != 0) {
            exchanged[lane] = warp[lane].brought;
            warp[lane].mask = present;
            warp[lane].state = RUNNABLE;
        }
    if (warp[__builtin_ctz(present)].at_warp_barrier)
        watch_warp_barrier((int)(warp - threads) / SIM_WARP);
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

/* False if the block has ended. */
static bool release_barrier(unsigned count) {
    for (unsigned t = 1; t < count; t++)
        if (threads[t].state != threads->state ||
            (threads->state == AT_BARRIER && threads[t].barrier_line != threads->barrier_line))
            sim_misuse("a block's threads do not all come to the same barrier");
    watch_block_barrier();
    return threads->state == AT_BARRIER;
}

/* The warps go in a different order at each turn, so that a missing barrier shows either way. */
static void run_block(unsigned count) {
    const unsigned warps = CEIL_DIV(count, SIM_WARP);
    bool rising = sim_now.block.x % 2 == 0;
    watch_block();
    do {
        for (unsigned t = 0; t < count; t++)
            threads[t].state = RUNNABLE;
        for (unsigned w = 0; w < warps; w++) {
            const unsigned first = (rising ? w : warps - 1 - w) * SIM_WARP;
            run_warp(&threads[first], LESSER(count - first, SIM_WARP));
        }
        rising = !rising;
    } while (release_barrier(count));
}

static sim_index index_in(sim_index size, uint64_t number) {
    return (sim_index){(unsigned)(number % size.x), (unsigned)(number / size.x % size.y),
                       (unsigned)(number / size.x / size.y)};
}

/* Last to first, so that work which is taken from a counter reaches the end of its workspace. */
void sim_run_kernel(const sim_kernel *kernel) {
    if (!stacks)
        stacks = sim_map((size_t)SIM_BLOCK_THREADS * STACK_BYTES);
    launched = kernel;
    const sim_index grid = sim_now.grid_size = kernel->grid,
                    size = sim_now.block_size = kernel->block;
    const unsigned count = size.x * size.y * size.z;
    for (unsigned t = 0; t < count; t++)
        threads[t].index = index_in(size, t);
    for (uint64_t block = (uint64_t)grid.x * grid.y * grid.z; block-- > 0;) {
        sim_now.block = index_in(grid, block);
        run_block(count);
    }
}
