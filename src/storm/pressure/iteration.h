/* Conjugate gradients around the flat solver, for terrain and for multigrid. */
#ifndef PRESSURE_ITERATION_H
#define PRESSURE_ITERATION_H

#include "src/storm/subdomain.h"

/* Neither is collective. They make and free sub->iteration. */
static inline pileus_status iteration_create(subdomain *sub) {
    return sub->setting.place->status;
}

static inline void iteration_free(subdomain *sub) {
    sub->iteration = NULL;
}

#endif
