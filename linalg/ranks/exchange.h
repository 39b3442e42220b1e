/* Sums a shared front from updates that lie on any of its group's ranks. */
#ifndef RANKS_EXCHANGE_H
#define RANKS_EXCHANGE_H

#include "linalg/factor/assembly.h"
#include "linalg/ranks/group.h"
#include "linalg/ranks/mapping.h"

/* The summed columns, and then the border, are dealt to the ranks in strips of a panel's width, by
 * their rates. Each column is whole on one rank, so finding a pivot needs no messages. */
typedef struct shared_front {
    open_front open;
    const lu_group *group;
    const lu_mapping *mapping;
    int *place_of[SIDES]; /* scratch for each id: where a delayed row or column has come to */
    int *owner, *local;   /* of each column: its rank in the group, and its place there */
} shared_front;

/* Collective. Needs the worker, node, panel width, group, mapping and scratch. Frees the children's
 * updates. The caller frees `owner`, even after a failure. */
pileus_status exchange_assemble(shared_front *shared);

#endif
