/* The lower tree is cut into runs of whole subtrees, which threads take in postorder so that few
 * updates wait. Whoever finishes an upper node's last child goes on with that node. Threads with
 * nothing left help inside the large fronts. Those that the device wants, and their ancestors, are
 * left for the calling thread. */
#include "linalg/factor/schedule.h"

#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "linalg/factor/local_front.h"

enum { RUNS_PER_THREAD = 8 };

/* A front's fixed cost and the least work worth a task, in operations. */
static const double FRONT_OVERHEAD = 1e4, LEAST_RUN = 2e6;

typedef enum node_role { NOT_PENDING, LOWER, UPPER, FOR_CALLER } node_role;

typedef struct node_plan {
    node_role role;
    int run;
    _Atomic int waiting; /* children */
    bool is_whole;       /* all of its subtree is pending */
    double work;         /* of what is pending there */
} node_plan;

/* Consecutive nodes, whose blocks are one segment. */
typedef struct node_run {
    int first, last;
    bool is_ready; /* from the start */
} node_run;

typedef struct schedule {
    lu_job *job;
    const lu_node *nodes;
    node_plan *plans;
    node_run *runs;
    lu_segment *segments; /* one for each run */
    int run_count;
    double limit; /* of the work in a lower subtree */
} schedule;

static void weigh_nodes(schedule *plan) {
    const lu_job *job = plan->job;
    const int count = job->progress.analysis->tree.count;
    double total = 0.0;
    for (int f = 0; f < count; f++)
        plan->plans[f].is_whole = job->progress.is_pending[f];
    for (int f = 0; f < count; f++) {
        const lu_node *node = &plan->nodes[f];
        node_plan *own = &plan->plans[f];
        if (job->progress.is_pending[f]) {
            const double work = FRONT_OVERHEAD + front_flops(node->own + node->border, node->own);
            const bool is_wanted =
                job->device &&
                job->device->wants_front(job->device->state, node->own + node->border, node->own);
            own->role = own->role == FOR_CALLER || is_wanted ? FOR_CALLER : LOWER;
            own->work += work;
            total += work;
        }
        if (node->parent == NO_NODE || !job->progress.is_pending[node->parent])
            continue;
        node_plan *parent = &plan->plans[node->parent];
        parent->work += own->work;
        parent->is_whole &= own->is_whole;
        parent->role = own->role == FOR_CALLER ? FOR_CALLER : parent->role;
    }
    plan->limit = GREATER(total / (RUNS_PER_THREAD * job->host.threads), LEAST_RUN);
    for (int f = 0; f < count; f++)
        if (plan->plans[f].role == LOWER &&
            (plan->plans[f].work > plan->limit || !plan->plans[f].is_whole))
            plan->plans[f].role = UPPER;
}

static node_role role_above(const schedule *plan, int f) {
    return plan->nodes[f].parent == NO_NODE ? NOT_PENDING : plan->plans[plan->nodes[f].parent].role;
}

/* Small subtrees that lie side by side share a run. */
static void cut_runs(schedule *plan) {
    double open_work = 0.0; /* of the latest run, if it may grow */
    for (int f = 0; f < plan->job->progress.analysis->tree.count; f++) {
        node_plan *own = &plan->plans[f];
        if (own->role == NOT_PENDING || role_above(plan, f) == LOWER)
            continue;
        const int first = own->role == LOWER ? plan->nodes[f].first_descendant : f;
        const bool joins = own->role == LOWER && open_work > 0.0 &&
                           open_work + own->work <= plan->limit &&
                           plan->runs[plan->run_count - 1].last == first - 1;
        if (!joins)
            plan->runs[plan->run_count++] =
                (node_run){first, f, own->role != FOR_CALLER && own->waiting == 0};
        open_work = own->role != LOWER ? 0.0 : own->work + (joins ? open_work : 0.0);
        own->run = plan->run_count - 1;
        plan->runs[own->run].last = f;
        if (role_above(plan, f) == UPPER)
            plan->plans[plan->nodes[f].parent].waiting++;
    }
}

static void factor_run(const schedule *plan, int index) {
    lu_job *job = plan->job;
    const node_run run = plan->runs[index];
    const node_role role = plan->plans[run.last].role;
    lu_worker worker = {
        .job = job, .segment = &plan->segments[index], .may_use_device = role == FOR_CALLER};
    segment_size size = {0};
    if (job->status != PILEUS_OK)
        return;
    for (int f = run.first; f <= run.last; f++)
        local_front_size(&plan->nodes[f], job->host.threads, &size);
    if (role == LOWER)
        worker.segment->subtrees_end = plan->nodes[run.last].first + plan->nodes[run.last].own;
    pileus_status status = segment_reserve(worker.segment, size, &worker.error);
    const size_t reserved = worker.segment->bytes;
    job_count_bytes(job, (int64_t)reserved);
    for (int f = run.first; f <= run.last && status == PILEUS_OK && job->status == PILEUS_OK; f++)
        status = local_front_factor(&worker, f);
    job_count_bytes(job, (int64_t)(worker.segment->bytes - reserved));
    worker_finish(&worker, status);
}

static void factor_and_climb(const schedule *plan, int index) {
    factor_run(plan, index);
    for (int root = plan->runs[index].first; root <= plan->runs[index].last; root++)
        for (int f = root; role_above(plan, f) == UPPER;) {
            f = plan->nodes[f].parent;
            if (--plan->plans[f].waiting > 0)
                break;
            factor_run(plan, plan->plans[f].run);
        }
}

static void factor_runs(const schedule *plan) {
    _Atomic int next = 0;
#pragma omp parallel num_threads(                                                                  \
    plan->job->host.threads) if (plan->run_count > 1 ||                                            \
                                 plan->plans[plan->runs[0].last].role != LOWER)
    {
        for (int index = next++; index < plan->run_count; index = next++)
            if (plan->runs[index].is_ready)
                factor_and_climb(plan, index);
#pragma omp barrier
#pragma omp master
        for (int index = 0; index < plan->run_count; index++)
            if (plan->plans[plan->runs[index].last].role == FOR_CALLER)
                factor_run(plan, index);
    }
}

void schedule_factor_pending(lu_job *job) {
    const lu_tree *tree = &job->progress.analysis->tree;
    schedule plan = {.job = job, .nodes = tree->nodes};
    pileus_status status = ALLOCATE(plan.plans, tree->count, &job->error);
    THEN(status, ALLOCATE_UNSET(plan.runs, tree->count, &job->error));
    if (status == PILEUS_OK) {
        weigh_nodes(&plan);
        cut_runs(&plan);
        status = factors_add_segments(job->progress.factors, plan.run_count, &plan.segments,
                                      &job->error);
    }
    if (status != PILEUS_OK)
        job->status = status;
    else if (plan.run_count > 0)
        factor_runs(&plan);
    free(plan.plans);
    free(plan.runs);
}
