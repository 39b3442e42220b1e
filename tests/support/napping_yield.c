/* Preloaded into the tests, so that a rank that waits for another sleeps. Open MPI 4 only yields,
 * and where there are more ranks than cores that wastes a time slice on every message. */
#include <sched.h>
#include <time.h>

__attribute__((visibility("default"))) int sched_yield(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
    return 0;
}
