/* The copies and messages that bring fields from one spread over the ranks to another. They serve
 * halos and sides, the pressure's transposes, and migration. */
#ifndef STORM_EXCHANGE_PLAN_H
#define STORM_EXCHANGE_PLAN_H

#include "src/storm/layout.h"

/* Messages are counted in lines, so that none comes near MPI's limit of 2^31 elements. */
enum { MESSAGE_ARRAY = MOST_COPIED_ARRAYS - 1, MESSAGE_LINE = 16 };

typedef struct storm_spread {
    const column_box *boxes; /* of each rank */
    bool of_modes; /* a box's rows are then levels, which the rank has as whole, compact planes */
} storm_spread;

typedef struct exchange_request {
    storm_spread from, to; /* the same for halos, which are filled in place */
    int field_count;
    int fields[CARRIED_FIELDS];
    int reach_low, reach_high; /* the columns around its box that a rank wants */
    bool keeps_rows_apart;     /* see exchange_plan */
} exchange_request;

typedef struct exchange_message {
    int rank;
    size_t at, floats;
} exchange_message;

/* Copies take a request's fields as arrays 0, 1, and so on. */
typedef struct exchange_half {
    box_copy *copies;
    int copy_count;
    size_t cells;
    exchange_message *messages;
    int message_count;
    size_t floats; /* of all the messages */
} exchange_half;

/* What leaves includes the copies within the rank. Those that keep to their row of y may be listed
 * apart instead, so that the host can do them while it has the row in its cache. */
typedef struct exchange_plan {
    exchange_half leaving, arriving, own_rows;
} exchange_plan;

/* Free the plan whatever happens. */
pileus_status exchange_plan_create(exchange_plan *plan, const storm_case *storm,
                                   const rank_team *team, const exchange_request *request,
                                   pileus_error *error);
void exchange_plan_free(exchange_plan *plan);

#endif
