/* Carries out an exchange's plan in two halves, between which a rank can compute. A GPU packs and
 * unpacks messages straight in pinned memory. All ranks start their exchanges in the same order. */
#ifndef STORM_EXCHANGE_H
#define STORM_EXCHANGE_H

#include "src/storm/exchange_plan.h"

typedef struct exchange_gear {
    gpu_buffer copies, messages;
    MPI_Request *requests;
    int pending;
} exchange_gear;

typedef struct box_exchange {
    executor *place;
    const rank_team *team;
    exchange_request request;
    exchange_plan plan;
    exchange_gear leaving, arriving;
    MPI_Datatype line;
    copy_call unpacking;
    bool is_under_way;
} box_exchange;

/* A failure is also left with the executor. Free the exchange whatever happens. */
pileus_status exchange_create(box_exchange *exchange, executor *place, const storm_case *storm,
                              const rank_team *team, const exchange_request *request);
void exchange_free(box_exchange *exchange);

/* Gives a call the copies that exchange_start() leaves out for one field, and their rows of y. */
void exchange_own_rows(const box_exchange *exchange, int field, dynamics_call *call);

/* Each list has an array for each of the request's fields. Neither start does the copies that the
 * plan keeps apart. The sources of the others may change afterwards. */
void exchange_start(box_exchange *exchange, float *const *from, float *const *to);

/* For halos. `fields` is indexed by storm_field. */
void exchange_start_halos(box_exchange *exchange, const grid_array *fields);

/* Does nothing unless the exchange is under way. */
void exchange_finish(box_exchange *exchange);

#endif
