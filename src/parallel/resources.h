/* A rank's fair share of its node's cores and memory. The first three are collective. */
#ifndef PARALLEL_RESOURCES_H
#define PARALLEL_RESOURCES_H

#include <sched.h>

#include "src/parallel/team.h"

typedef struct core_share {
    int allowed; /* by the launcher's binding */
    int fair;    /* a core that n ranks are allowed counts 1/n for each; at least 1 */
} core_share;

core_share resources_cores(const rank_team *team);

/* Refuses, on all ranks, if those of any node together need more than they can have, or one needs
 * more than its limit. The `bytes` that `what` needs include those `held` already. */
pileus_status resources_check_memory(const rank_team *team, double bytes, double held,
                                     const char *what, pileus_error *error);

/* The bytes that every rank can have, if those of a node share alike. */
double resources_memory_share(const rank_team *team);

/* The rest are not collective. */
cpu_set_t resources_allowed_cores(void);

/* The bytes that the node has, or that its control group allows. */
double resources_most_memory(void);

/* The bytes of this process that are in memory, once it has given back those that are free. */
double resources_resident_bytes(void);

/* The processor's model name. */
void resources_cpu_name(char *name, size_t size);

#endif
