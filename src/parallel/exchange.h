/* The one way in which arrays move between ranks: halos and sides, the pressure's transposes, moves
 * of work, the ground, and the boxes in which files are read and written. All of this is
 * collective. */
#ifndef PARALLEL_EXCHANGE_H
#define PARALLEL_EXCHANGE_H

#include "base/field.h"
#include "base/memory.h"
#include "src/executor/queue.h"
#include "src/parallel/gpu_messages.h"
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
    axis_sides x, y; /* of the domain, which `to` may pass. An axis of one cell has no halos */
    int reach_low, reach_high; /* the columns around its box that a rank wants */
    int beyond; /* how far `to` passes the domain, if that may be further than an axis is long */
    bool keeps_rows_apart; /* see box_exchange */
    int tag;               /* tells it from other exchanges that are in flight with it */
    gpu_courier *courier;  /* needed on a GPU. If any rank has one, every rank has the same path */
} exchange_request;

typedef struct exchange_message {
    int rank;
    size_t at, floats;
    gpu_mark *downloaded; /* if it is the first of a staged piece */
} exchange_message;

/* One direction. Copies take a request's arrays by their numbers. */
typedef struct exchange_half {
    memory_pool pool;
    box_copy *copies;
    int copy_count;
    size_t cells;
    exchange_message *messages;
    int message_count;
    size_t floats; /* of all the messages */

    gpu_buffer copy_list, packed; /* the copies and the messages, in the executor's memory */
    MPI_Request *requests;
    int pending; /* the messages that MPI has been given */

    float *on_host; /* for a GPU's messages: the staging, or else memory for after a fault */
    gpu_buffer staging;
} exchange_half;

/* What leaves includes the copies within the rank. Those that keep to their row of y may be listed
 * apart instead, so that the host can do them while it has the row in its cache. */
typedef struct box_exchange {
    executor *place;
    const rank_team *team;
    exchange_request request;
    exchange_half leaving, arriving, own_rows;
    MPI_Datatype line;

    /* How far a GPU's messages have come. */
    gpu_mark *packed, *uploaded;
    bool is_packed;
    int arrived;
    struct box_exchange *next; /* of the courier */
} box_exchange;

/* Not collective. A failure is also left with the executor. Free the exchange whatever happens. */
pileus_status exchange_create(box_exchange *exchange, executor *place, const rank_team *team,
                              const exchange_request *request);
void exchange_free(box_exchange *exchange);

/* Each list has the request's arrays. `on_box` is any call on the rank's own cells. */
void exchange_queue(box_exchange *exchange, task_queue *queue, const dynamics_call *on_box,
                    float *const *from, float *const *to);

/* One array in the host's memory, at once. It fails on every rank if any lacks the memory for its
 * messages, and then changes nothing. */
pileus_status exchange_now(const rank_team *team, exchange_request request, float *from, float *to,
                           pileus_error *error);

/* For gpu_messages.c. Gives MPI those of a half's messages up to `end` that it lacks. */
void exchange_post(const box_exchange *exchange, exchange_half *half, float *memory, int end);

/* exchange_plan.c, for exchange_create(). Lists the copies and the messages. */
pileus_status exchange_plan(box_exchange *exchange, pileus_error *error);

#endif
