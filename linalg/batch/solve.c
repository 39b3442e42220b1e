/* Applies the factors on the host. It allocates nothing. */
#include "linalg/batch/host.h"

enum { MOST_SHARES = 64 };

/* The unknowns' way in or out, in a share for each thread. */
typedef struct pass_job {
    const solve_job *solve;
    batch_vectors vectors;
    const int *member;
    int shares;
    double largest[MOST_SHARES][MOST_LANES];
    atomic_uint spoilt;
} pass_job;

static vector_pass share_of(const pass_job *job, int share) {
    const int64_t n = job->solve->index->n;
    return (vector_pass){job->vectors, job->member, (int)(n * share / job->shares),
                         (int)(n * (share + 1) / job->shares)};
}

static void gather_share(void *argument, int share) {
    pass_job *job = argument;
    const vector_pass pass = share_of(job, share);
    job->solve->group->kernel->gather(job->solve, &pass, job->largest[share]);
}

static void scatter_share(void *argument, int share) {
    pass_job *job = argument;
    const vector_pass pass = share_of(job, share);
    job->spoilt |= job->solve->group->kernel->scatter(job->solve, &pass);
}

static void run_pass(pass_job *job, const batch_team *team, batch_task task) {
    if (team->threads == 1)
        task(job, 0);
    else
        schedule_share(team->threads, job->shares, task, job);
}

unsigned host_solve_group(const batch_host *host, const batch_group *group,
                          const batch_worker *worker, const int *member,
                          const batch_vectors b_and_x[2]) {
    const batch_kernel *kernel = group->kernel;
    solve_job job = {&host->plan.index, group, worker->work, {0}};
    pass_job pass = {.solve = &job,
                     .vectors = b_and_x[0],
                     .member = member,
                     .shares = LESSER(worker->team.threads, MOST_SHARES)};
    run_pass(&pass, &worker->team, gather_share);
    for (int l = 0; l < kernel->lanes; l++) {
        double largest = 0.0;
        for (int share = 0; share < pass.shares; share++)
            largest = GREATER(largest, pass.largest[share][l]);
        job.normaliser[l] = normaliser_of(largest, kernel->real_bytes);
    }
    schedule_walk(&worker->team, false, kernel->forward, &job);
    schedule_walk(&worker->team, true, kernel->backward, &job);
    pass.vectors = b_and_x[1];
    run_pass(&pass, &worker->team, scatter_share);
    return pass.spoilt;
}

typedef struct system_job {
    batch_host *host;
    const batch_vectors *b_and_x;
} system_job;

static void solve_group(void *argument, int g, const batch_worker *worker) {
    const system_job *job = argument;
    const batch_group *group = &job->host->groups[g];
    job->host->spoilt[g] = host_solve_group(job->host, group, worker, group->member, job->b_and_x);
}

void host_solve(batch_host *host, const pileus_batch_system *system) {
    const batch_vectors b_and_x[] = {system_b(system), system_x(system)};
    const fenv_t callers = enter_default_environment();
    host_each_group(host, solve_group, &(system_job){host, b_and_x});
    fesetenv(&callers);
}
