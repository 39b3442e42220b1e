/* The copies and messages that bring arrays from one spread over the ranks to another. */
#ifndef PARALLEL_EXCHANGE_PLAN_H
#define PARALLEL_EXCHANGE_PLAN_H

#include "base/field.h"
#include "base/grid.h"
#include "physics/dynamics/copies.h"
#include "src/parallel/sides.h"
#include "src/parallel/team.h"

/* Messages are counted in lines, so that none comes near MPI's limit of 2^31 elements. */
enum { MESSAGE_ARRAY = MOST_COPIED_ARRAYS - 1, MESSAGE_LINE = 16 };

/* How an array is shared out. A rank's part begins with the first point of its box. */
typedef struct box_spread {
    const column_box *boxes;      /* of each rank */
    ptrdiff_t stride_y, stride_z; /* of this rank's part; that along x is 1 */
    bool is_by_levels;            /* a box's rows stand for levels, which the rank has whole */
} box_spread;

typedef struct exchanged_array {
    field_place place; /* on faces, the domain's last go with the cells before them */
    bool is_sparse;
} exchanged_array;

typedef struct exchange_request {
    box_spread from, to;
    int levels;       /* of cells */
    bool is_in_place; /* the points that a rank keeps are where they belong already */

    /* The rest may be zeros for one array of cells with no halos. */
    int array_count;
    exchanged_array array[MESSAGE_ARRAY];
    axis_sides x, y;           /* of the domain. An axis of one cell has no halos */
    int reach_low, reach_high; /* the columns around its box that a rank wants */
    bool keeps_rows_apart;     /* see exchange_plan */
    int tag;                   /* tells it from other exchanges that are in flight with it */
} exchange_request;

typedef struct exchange_message {
    int rank;
    size_t at, floats;
} exchange_message;

/* Copies take a request's arrays by their numbers. */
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
pileus_status exchange_plan_create(exchange_plan *plan, const rank_team *team,
                                   const exchange_request *request, pileus_error *error);
void exchange_plan_free(exchange_plan *plan);

#endif
