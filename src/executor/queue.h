/* Work that is queued in the order of the equations, and done in a quicker one.
 *
 * Each task declares the arrays that it reads and writes, and how far it reaches. The results are
 * those of doing the tasks one by one. Within that, kernels share a pass over memory
 * where they can, messages leave as early as they can, and other work fills the waits for them. */
#ifndef EXECUTOR_QUEUE_H
#define EXECUTOR_QUEUE_H

#include "src/executor/executor.h"

/* The sides are the halos along x, beside the box's own rows. The ends are the rows beyond those.
 */
typedef enum array_part {
    ARRAY_CELLS = 1 << 0,
    ARRAY_SIDES = 1 << 1,
    ARRAY_ENDS = 1 << 2,
    ARRAY_HALOS = ARRAY_SIDES | ARRAY_ENDS,
    WHOLE_ARRAY = ARRAY_CELLS | ARRAY_HALOS
} array_part;

typedef enum task_kind {
    TASK_KERNEL,
    TASK_WORK, /* anything else that computes */
    TASK_SEND, /* starts an exchange. All ranks queue these in the same order */
    TASK_WAIT  /* for the messages of the send before it */
} task_kind;

/* A task that is no kernel. It reads the cells of `from`, and writes that part of `to`. Actions on
 * one subject keep their order. */
typedef struct task_action {
    task_kind kind;
    void (*run)(const struct task_action *action);
    void *subject;
    float *from[MOST_COPIED_ARRAYS], *to[MOST_COPIED_ARRAYS]; /* each ends at the first NULL */
    array_part written;
} task_action;

typedef struct task_queue task_queue;

/* A failure is left with the executor, and gives NULL. The kernels work on `grid`, which outlives
 * the queue. Release the queue with free(). */
task_queue *queue_create(executor *place, const dynamics_grid *grid);

/* A full queue is run first. */
void queue_kernel(task_queue *queue, work_phase phase, const dynamics_call *call);
void queue_action(task_queue *queue, const task_action *action);

/* Hands every task to the executor, and ends every exchange. It is collective if there is one. */
void queue_run(task_queue *queue);

enum { MOST_INPUTS = 16 + MOST_LOADS + WORK_ARRAYS };

typedef struct kernel_input {
    const float *array;
    input_reach reach;
} kernel_input;

/* The arrays that a call reads, as its kernel's row in DYNAMICS_KERNELS declares them. Returns how
 * many there are. */
int dynamics_inputs(const dynamics_grid *grid, const dynamics_call *call,
                    kernel_input inputs[MOST_INPUTS]);

#endif
