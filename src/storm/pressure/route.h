/* The way that the modes take through one flat solve: down the grids, to the ranks that solve the
 * coarsest, and up again. It is only a description, which a forecast can count too. */
#ifndef PRESSURE_ROUTE_H
#define PRESSURE_ROUTE_H

#include "src/fields/layout.h"
#include "src/parallel/exchange.h"
#include "src/storm/pressure/grids.h"

enum { MOST_LEGS = 2 * MOST_PRESSURE_DEPTH + 3 };

typedef struct route_request {
    const pressure_grids *grids;
    const column_box *columns, *modes; /* of each rank; modes beyond the coarsest grid's are idle */
    int ranks, rank;
    array_shape cells; /* of the rank's fields */
    bool on_gpu;
} route_request;

/* A rank's arrays. Each grid has two: one for what a pass writes, and a wide one, with halos, for
 * what it reads. The first of all is SCRATCH_MODES. */
enum { RIGHT_SIDES = 2 * (MOST_PRESSURE_DEPTH + 1), SOLUTIONS, RELAYED, ROUTE_ARRAYS };

static inline int written_at(int depth) {
    return 2 * depth;
}

static inline int wide_at(int depth) {
    return 2 * depth + 1;
}

typedef enum leg_work { LEG_DOWN, LEG_SOLVE, LEG_UP, LEG_NO_WORK } leg_work;

/* An exchange, and then work on the grid at `depth`. */
typedef struct route_leg {
    exchange_request exchange; /* without its tag and courier */
    int from, to;              /* arrays */
    bool has_exchange;
    leg_work work;
    int depth;
    const column_box *boxes; /* of that grid, for each rank's pass */
} route_leg;

typedef struct flat_route {
    int legs;
    route_leg leg[MOST_LEGS];
    size_t
        floats[ROUTE_ARRAYS]; /* 0 for SCRATCH_MODES, and for those that the rank does not need */
    memory_pool pool;
} flat_route;

/* Only the strides and `floats` depend on the rank. Free the route whatever happens. */
pileus_status flat_route_create(flat_route *route, const route_request *request,
                                pileus_error *error);
void flat_route_free(flat_route *route);

/* About what a rank's arrays and messages take, without the factors. */
double flat_solver_bytes(const storm_case *storm, double columns, double modes);

#endif
