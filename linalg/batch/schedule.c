#include "linalg/batch/schedule.h"

#include <stdlib.h>

#include "base/memory.h"

enum { IN_PARENTS_RUN = -1 };

typedef struct stage_standing {
    int round;
    int first; /* of its run */
} stage_standing;

static int rank_stages(const batch_plan *plan, int64_t grain, stage_standing *standing) {
    const batch_stage *stages = plan->index.stages;
    int rounds = 0;
    for (int s = 0; s < plan->stage_count; s++) {
        const int eldest = stages[s].first_child;
        const int first = eldest == NO_STAGE ? s : standing[eldest].first;
        bool whole = stages[s + 1].value_at - stages[first].value_at < grain;
        int round = 0;
        for (int c = eldest; c != NO_STAGE; c = stages[c].next_sibling)
            round = GREATER(round, standing[c].round + 1);
        whole &= round <= 1;
        for (int c = eldest; whole && c != NO_STAGE; c = stages[c].next_sibling)
            standing[c].round = IN_PARENTS_RUN;
        standing[s] = whole ? (stage_standing){0, first} : (stage_standing){round, s};
        rounds = GREATER(rounds, standing[s].round + 1);
    }
    return rounds;
}

static pileus_status sort_runs(const stage_standing *standing, int stages, batch_schedule *schedule,
                               pileus_error *error) {
    TRY(ALLOCATE(schedule->round_start, schedule->rounds + 1, error));
    int *start = schedule->round_start;
    for (int s = 0; s < stages; s++)
        if (standing[s].round != IN_PARENTS_RUN)
            start[standing[s].round]++;
    for (int r = 0; r < schedule->rounds; r++)
        start[r + 1] += start[r];
    TRY(ALLOCATE(schedule->runs, start[schedule->rounds], error));
    for (int s = stages - 1; s >= 0; s--)
        if (standing[s].round != IN_PARENTS_RUN)
            schedule->runs[--start[standing[s].round]] = (stage_run){standing[s].first, s};
    return PILEUS_OK;
}

pileus_status schedule_build(const batch_plan *plan, int64_t grain, batch_schedule *schedule,
                             pileus_error *error) {
    stage_standing *standing = NULL;
    *schedule = (batch_schedule){.rounds = 0};
    TRY(ALLOCATE(standing, plan->stage_count, error));
    schedule->rounds = rank_stages(plan, grain, standing);
    const pileus_status status = sort_runs(standing, plan->stage_count, schedule, error);
    free(standing);
    return status;
}

void schedule_free(batch_schedule *schedule) {
    free(schedule->round_start);
    free(schedule->runs);
}

/* Threads with no item left take up the OpenMP tasks of the others, at the loop's barrier. */
void schedule_share(int threads, int count, batch_task task, void *job) {
#pragma omp parallel num_threads(threads)
    {
        const fenv_t callers = enter_default_environment();
#pragma omp for schedule(dynamic)
        for (int item = 0; item < count; item++)
            task(job, item);
        fesetenv(&callers);
    }
}

typedef struct round_job {
    const stage_run *runs;
    bool down;
    batch_task task;
    void *job;
} round_job;

static void walk_run(void *job, int item) {
    const round_job *round = job;
    const stage_run run = round->runs[item];
    for (int k = 0; k <= run.last - run.first; k++)
        round->task(round->job, round->down ? run.last - k : run.first + k);
}

void schedule_walk(const batch_team *team, bool down, batch_task task, void *job) {
    const batch_schedule *schedule = team->schedule;
    if (team->threads == 1) {
        const stage_run all = {0, team->stage_count - 1};
        walk_run(&(round_job){&all, down, task, job}, 0);
        return;
    }
    for (int k = 0; k < schedule->rounds; k++) {
        const int *start = &schedule->round_start[down ? schedule->rounds - 1 - k : k];
        round_job round = {schedule->runs + start[0], down, task, job};
        schedule_share(team->threads, start[1] - start[0], walk_run, &round);
    }
}
