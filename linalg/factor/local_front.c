#include "linalg/factor/local_front.h"

#include <string.h>

#include "base/common.h"
#include "base/timer.h"
#include "linalg/factor/panel.h"
#include "linalg/factor/trailing.h"

/* Wide panels suit BLAS, but one thread factors each while all the others update. */
int local_panel_width(int threads, int summed) {
    const int widest = threads <= 4 ? 192 : threads <= 16 ? 128 : 64;
    return summed <= widest ? widest : ROUND_UP(CEIL_DIV(summed, CEIL_DIV(summed, widest)), 8);
}

void local_front_size(const lu_node *node, int threads, segment_size *size) {
    const int width = local_panel_width(threads, node->own);
    for (int left = node->own; left > 0; left -= width) {
        const lu_block shape = {
            .pivots = LESSER(left, width), .listed = left, .border_count = node->border};
        size->blocks++;
        size->side_values += block_side_values(&shape);
        size->ids += SIDES * (size_t)left;
    }
}

/* Sets *upper to where the block wants U's rectangle. */
static pileus_status add_block(const open_front *open, const lu_panel *panel, double **upper) {
    const lu_front *front = &open->front;
    const lu_block shape = {.pivots = panel->pivots,
                            .listed = front->summed - panel->first_row,
                            .border_count = front->order - front->summed,
                            .border = open_border(open)};
    lu_block *block = NULL;
    TRY(segment_add_block(open->worker->segment, shape, &block, &open->worker->error));
    const size_t bytes = (size_t)shape.listed * sizeof(int);
    memcpy(block_ids(block, SIDE_L), front->row_ids + panel->first_row, bytes);
    memcpy(block_ids(block, SIDE_U), front->column_ids + panel->first_row, bytes);
    panel_store(panel, block);
    *upper = block->values[SIDE_U] + triangle_values(panel->pivots);
    return PILEUS_OK;
}

static pileus_status eliminate(open_front *open) {
    lu_panel panels[2];
    int offered = LESSER(open->panel_width, open->front.summed);
    panel_begin(&panels[0], open, 0);
    panel_factor(&panels[0], open, offered);
    for (int turn = 0; offered > 0; turn++) {
        const lu_panel *panel = &panels[turn % 2];
        trailing_update update = {.open = open, .panel = panel};
        if (panel->pivots < offered)
            trailing_leave_device(open);
        panel_retire_columns(panel, open, offered);
        panel_retire_rows(panel, open);
        if (panel->pivots > 0)
            TRY(add_block(open, panel, &update.upper));
        offered = update.ahead =
            LESSER(open->panel_width, open->front.summed - open->tried_columns);
        trailing_begin(&update);
        if (offered > 0) {
            panel_begin(&panels[1 - turn % 2], open, turn + 1);
            panel_factor(&panels[1 - turn % 2], open, offered);
        }
        trailing_finish(&update);
    }
    return PILEUS_OK;
}

pileus_status local_front_factor(lu_worker *worker, int node) {
    const lu_job *job = worker->job;
    const double started = job->times_fronts || job->host.repeats > 1 ? timer_now() : 0.0;
    const int own = job->progress.analysis->tree.nodes[node].own;
    open_front open;
    TRY(front_assemble(&open, worker, node, local_panel_width(job->host.threads, own)));
    trailing_try_device(&open);
    const pileus_status status = eliminate(&open);
    trailing_leave_device(&open);
    if (status != PILEUS_OK) {
        front_abandon(&open);
        return status;
    }
    job_slow_down(job, started);
    trailing_tally(&open, front_flops(open.front.order, open.done_rows), started);
    return front_close(&open);
}
