/* The one way in which arrays move between ranks: halos and sides, the pressure's transposes, moves
 * of work, the ground, and the boxes in which files are read and written. A GPU packs and unpacks
 * its messages straight in pinned memory. All of this is collective. */
#ifndef PARALLEL_EXCHANGE_H
#define PARALLEL_EXCHANGE_H

#include "src/executor/queue.h"
#include "src/parallel/exchange_plan.h"

/* What one direction needs in the executor's memory, and its messages in flight. */
typedef struct exchange_buffers {
    gpu_buffer copies, messages;
    MPI_Request *requests;
    int pending;
} exchange_buffers;

typedef struct box_exchange {
    executor *place;
    const rank_team *team;
    exchange_request request;
    exchange_plan plan;
    exchange_buffers leaving, arriving;
    MPI_Datatype line;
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

#endif
