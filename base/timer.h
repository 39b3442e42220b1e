#ifndef BASE_TIMER_H
#define BASE_TIMER_H

#include <time.h>

/* Seconds on a clock that never steps. */
static inline double timer_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
