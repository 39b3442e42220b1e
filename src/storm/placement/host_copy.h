/* A rank's part of the state in the host's memory, laid out as it is in an executor. */
#ifndef PLACEMENT_HOST_COPY_H
#define PLACEMENT_HOST_COPY_H

#include "src/storm/layout.h"

typedef struct host_copy {
    storm_layout layout;
    grid_array field[STORM_FIELDS];
} host_copy;

/* `host` is an executor on the host, which keeps a failure. The fields are zeros. Free the copy
 * whatever happens. */
pileus_status host_copy_create(host_copy *copy, executor *host, const storm_case *storm,
                               column_box box);
void host_copy_free(host_copy *copy, executor *host);

/* Collective: each rank's copy goes from its box in `from` to that in `to`, without its halos.
 * After a failure it can only be freed. */
pileus_status host_copy_migrate(host_copy *copy, executor *host, const storm_case *storm,
                                const rank_team *team, const column_box *const from_and_to[2],
                                pileus_error *error);

/* The state at the case's start, in a fresh copy. */
void host_copy_start_case(host_copy *copy, const storm_case *storm);

#endif
