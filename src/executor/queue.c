/* Records tasks, and finds from their arrays which must follow which. */
#include "base/memory.h"
#include "physics/dynamics/levels.h"
#include "src/executor/tasks.h"

task_queue *queue_create(executor *place, const dynamics_grid *grid) {
    task_queue *queue = NULL;
    executor_note(place, ALLOCATE(queue, 1, &place->cause));
    if (queue) {
        queue->place = place;
        queue->grid = grid;
    }
    return queue;
}

/* It has an element for each part of the array. */
static access_history *history_of(task_queue *queue, const void *array) {
    size_t a = ((uintptr_t)array * 0x9e3779b97f4a7c15U >> 32) % MOST_ARRAYS;
    while (queue->array[a] && queue->array[a] != array)
        a = (a + 1) % MOST_ARRAYS;
    if (!queue->array[a]) {
        queue->array[a] = array;
        queue->arrays++;
        for (int p = 0; p < ARRAY_PARTS; p++)
            queue->history[a][p] = (access_history){.writer = -1};
    }
    return queue->history[a];
}

static void link_task(task_links *links, int task, row_lead lead) {
    for (int n = SAME_ROW; n <= (int)lead && task >= 0; n++)
        set_add(&links->by_lead[n], task);
}

/* By the task that is being added. A reader follows the last writer. */
static void note_read(task_queue *queue, const void *array, array_part parts, row_lead lead) {
    access_history *history = history_of(queue, array);
    for (int p = 0; p < ARRAY_PARTS; p++)
        if (parts >> p & 1) {
            link_task(&queue->task[queue->count].after, history[p].writer, lead);
            link_task(&history[p].readers, queue->count, lead);
        }
}

/* A writer follows the last writer, and all that have read since. */
static void note_write(task_queue *queue, const void *array, array_part parts) {
    task_links *after = &queue->task[queue->count].after;
    access_history *history = history_of(queue, array);
    for (int p = 0; p < ARRAY_PARTS; p++)
        if (parts >> p & 1) {
            link_task(after, history[p].writer, SAME_ROW);
            for (int n = 0; n < ROW_LEADS; n++)
                set_merge(&after->by_lead[n], &history[p].readers.by_lead[n]);
            history[p] = (access_history){.writer = queue->count};
        }
}

static queued_task *begin_task(task_queue *queue, task_kind kind) {
    if (queue->count == MOST_TASKS || queue->arrays > MOST_ARRAYS / 2)
        queue_run(queue);
    queued_task *task = &queue->task[queue->count];
    task->kind = kind;
    task->after = (task_links){0};
    return task;
}

/* A task that updates an array has come to follow itself. */
static void end_task(task_queue *queue) {
    const int own = queue->count++;
    for (int n = 0; n < ROW_LEADS; n++)
        set_remove(&queue->task[own].after.by_lead[n], own);
}

/* Those that lie within so many cells of the call's range. */
static array_part parts_near(const task_queue *queue, const dynamics_call *call, int cells) {
    const int *low = call->range.low, *high = call->range.high;
    const bool sides = low[AXIS_X] < cells || high[AXIS_X] + cells > queue->grid->nx,
               ends = low[AXIS_Y] < cells || high[AXIS_Y] + cells > queue->grid->ny;
    return (array_part)(ARRAY_CELLS | (sides ? ARRAY_SIDES : 0) | (ends ? ARRAY_ENDS : 0));
}

/* For each member of a call. `air` is all of its air but the wind. */
typedef struct kernel_reach {
    input_reach wind, air, in, start, source, factors, pressure, eddies, flux, strain;
} kernel_reach;

#define LIST_REACH(name, work, ...) {__VA_ARGS__},
static const kernel_reach REACH[] = {DYNAMICS_KERNELS(LIST_REACH)};

static kernel_input *add_input(kernel_input *next, const float *array, input_reach reach) {
    if (array && reach != UNREAD)
        *next++ = (kernel_input){array, reach};
    return next;
}

int dynamics_inputs(const dynamics_grid *grid, const dynamics_call *call,
                    kernel_input inputs[MOST_INPUTS]) {
    const kernel_reach *reach = &REACH[call->kernel];
    const air_fields *air = &call->air;
    kernel_input *next = inputs;
    for (int axis = 0; axis < AXES; axis++)
        next = add_input(next, air->wind[axis], reach->wind);
    next = add_input(next, air->theta, reach->air);
    next = add_input(next, air->vapour, reach->air);
    next = add_input(next, air->energy, reach->air);
    next = add_input(next, air->droplets, reach->air);
    for (int load = 0; load < air->loads; load++)
        next = add_input(next, air->load[load], reach->air);
    next = add_input(next, call->in, reach->in);
    next = add_input(next, call->start, reach->start);
    next = add_input(next, call->source, reach->source);
    next = add_input(next, call->factors, reach->factors);
    next = add_input(next, call->pressure, reach->pressure);
    next = add_input(next, call->eddies[0], reach->eddies);
    next = add_input(next, call->eddies[1], reach->eddies);
    for (int w = 0; w < (reach->strain ? WORK_ARRAYS : AXES) && grid->terrain; w++)
        next = add_input(next, work_array(grid, w), reach->strain ? reach->strain : reach->flux);
    return (int)(next - inputs);
}

/* A call that is about to be queued, whole or in pieces. */
typedef struct new_kernel {
    const dynamics_call *call;
    work_phase phase;
    int count;
    kernel_input input[MOST_INPUTS];
} new_kernel;

static void note_kernel(task_queue *queue, const new_kernel *kernel, const dynamics_call *call) {
    static const row_lead LEAD[] = {
        [OWN_FACES] = ONE_ROW, [ONE_AWAY] = ONE_ROW, [THREE_AWAY] = MANY_ROWS};
    static const int CELLS[] = {[ONE_AWAY] = 1, [THREE_AWAY] = 3};
    for (const kernel_input *input = kernel->input; input < kernel->input + kernel->count; input++)
        note_read(queue, input->array, parts_near(queue, call, CELLS[input->reach]),
                  LEAD[input->reach]);
    for (int o = 0; o < CALL_OUTPUTS; o++)
        if (call->out[o])
            note_write(queue, call->out[o], parts_near(queue, call, 0));
}

/* Adds the call for its rows of y from `low` up to `high`. */
static void add_kernel(task_queue *queue, const new_kernel *kernel, int low, int high) {
    const dynamics_call *whole = kernel->call;
    queued_task *task = begin_task(queue, TASK_KERNEL);
    dynamics_call *call = &task->call;
    *call = *whole;
    call->phase = (uint8_t)kernel->phase;
    call->range.low[AXIS_Y] = low;
    call->range.high[AXIS_Y] = high;
    task->is_eager =
        call->copies || (low > whole->range.low[AXIS_Y] && high < whole->range.high[AXIS_Y]);
    if (call->copies) {
        note_read(queue, call->in, ARRAY_CELLS, SAME_ROW);
        note_write(queue, call->out[0],
                   call->out[0] != call->in
                       ? WHOLE_ARRAY
                       : ARRAY_SIDES | (parts_near(queue, call, 0) & ARRAY_ENDS));
    } else {
        note_kernel(queue, kernel, call);
    }
    end_task(queue);
}

static bool is_of_last_exchange(const task_queue *queue, int task) {
    return task >= queue->last_send && queue->task[task].kind != TASK_KERNEL;
}

/* Whether the call needs the last exchange only for its first and last rows. */
static bool has_free_inner_rows(task_queue *queue, const new_kernel *kernel) {
    for (const kernel_input *input = kernel->input; input < kernel->input + kernel->count; input++)
        if (input->reach == ONE_AWAY) {
            const access_history *history = history_of(queue, input->array);
            if (is_of_last_exchange(queue, history[END_HISTORY].writer))
                return !is_of_last_exchange(queue, history[SIDE_HISTORY].writer);
        }
    return false;
}

void queue_kernel(task_queue *queue, work_phase phase, const dynamics_call *call) {
    const int low = call->range.low[AXIS_Y], high = call->range.high[AXIS_Y];
    new_kernel kernel = {.call = call, .phase = phase};
    kernel.count = call->copies ? 0 : dynamics_inputs(queue->grid, call, kernel.input);
    if (high - low > 2 && has_free_inner_rows(queue, &kernel)) {
        add_kernel(queue, &kernel, low + 1, high - 1);
        add_kernel(queue, &kernel, low, low + 1);
        add_kernel(queue, &kernel, high - 1, high);
    } else {
        add_kernel(queue, &kernel, low, high);
    }
}

/* A wait follows every send that was queued before it. So whatever order each rank finds, none can
 * wait for a message whose sender is held up by a later one. */
void queue_action(task_queue *queue, const task_action *action) {
    queued_task *task = begin_task(queue, action->kind);
    task->action = *action;
    for (int a = 0; a < MOST_COPIED_ARRAYS && action->from[a]; a++)
        note_read(queue, action->from[a], ARRAY_CELLS, MANY_ROWS);
    for (int a = 0; a < MOST_COPIED_ARRAYS && action->to[a]; a++)
        note_write(queue, action->to[a], action->written);
    note_write(queue, action->subject, ARRAY_CELLS);
    if (action->kind == TASK_SEND) {
        set_add(&queue->sends, queue->count);
        queue->last_send = queue->count;
    }
    if (action->kind == TASK_WAIT)
        set_merge(&task->after.by_lead[SAME_ROW], &queue->sends);
    end_task(queue);
}
