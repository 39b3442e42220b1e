/* Factors a front of this rank alone. */
#ifndef FACTOR_LOCAL_FRONT_H
#define FACTOR_LOCAL_FRONT_H

#include "linalg/factor/job.h"

/* The panels are as wide as these threads can bear, and equal. */
int local_panel_width(int threads, int summed);

/* Adds what the node's blocks take if no pivot is delayed. */
void local_front_size(const lu_node *node, int threads, segment_size *size);

/* Takes its children's updates, appends its blocks to the worker's segment, and leaves its own. */
pileus_status local_front_factor(lu_worker *worker, int node);

#endif
