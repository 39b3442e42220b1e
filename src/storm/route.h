/* Carries out a route's plan in two halves, between which a rank can compute. A GPU packs and
 * unpacks messages straight in pinned memory. All ranks start their routes in the same order. */
#ifndef STORM_ROUTE_H
#define STORM_ROUTE_H

#include "src/storm/route_plan.h"

typedef struct route_gear {
    gpu_buffer copies, messages;
    MPI_Request *requests;
    int pending;
} route_gear;

typedef struct storm_route {
    workplace *place;
    const rank_team *team;
    route_request request;
    route_plan plan;
    route_gear leaving, arriving;
    MPI_Datatype line;
    copy_call unpacking;
    bool is_under_way;
} storm_route;

/* A failure is also left with the workplace. Free the route whatever happens. */
pileus_status route_create(storm_route *route, workplace *place, const storm_case *storm,
                           const rank_team *team, const route_request *request);
void route_free(storm_route *route);

/* Gives a call the copies that route_start() leaves out for one field, and their rows of y. */
void route_own_rows(const storm_route *route, int field, dynamics_call *call);

/* Each list has an array for each of the request's fields. Neither start does the copies that the
 * plan keeps apart. The sources of the others may change afterwards. */
void route_start(storm_route *route, float *const *from, float *const *to);

/* For halos. `fields` is indexed by storm_field. */
void route_start_halos(storm_route *route, const sheet *fields);

/* Does nothing unless the route is under way. */
void route_finish(storm_route *route);

#endif
