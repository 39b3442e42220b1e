/* Tells the watch what a device is doing. It is idle unless some kernel is compiled for it. */
#ifndef SIM_WATCH_H
#define SIM_WATCH_H

#include "tests/sim/queue.h"

/* One starts or, with NULL, has ended. */
void watch_operation(const sim_operation *operation);

/* One starts; its threads have met; a warp's have. */
void watch_block(void);
void watch_block_barrier(void);
void watch_warp_barrier(int warp);

/* An access by a copy, or by cuBLAS. */
void watch_range(const void *first, size_t bytes, bool writes);

void watch_forget(sim_allocation *allocation);

#endif
