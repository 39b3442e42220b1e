#include "src/submit/supervisor.h"

#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include "base/common.h"
#include "base/text.h"
#include "src/cli/process/console.h"
#include "src/submit/queue.h"

static int restart_count(void) {
    const char *count = getenv("SLURM_RESTART_COUNT");
    return count ? (int)strtol(count, NULL, 10) : 0;
}

bool supervisor_is_restart(void) {
    return restart_count() > 0;
}

/* One task of an array has the array's own id, and requeueing that would restart them all. */
static queued_job this_job(void) {
    queued_job job = {"", ""};
    const char *array = getenv("SLURM_ARRAY_JOB_ID"), *task = getenv("SLURM_ARRAY_TASK_ID"),
               *id = getenv("SLURM_JOB_ID");
    if (array && task)
        snprintf(job.id, sizeof job.id, "%s_%s", array, task);
    else if (id)
        snprintf(job.id, sizeof job.id, "%s", id);
    return job;
}

/* Slurm kills the ranks as soon as the batch step ends, so this process must outlive a SIGTERM. It
 * passes on every request to stop as SIGUSR1, which launchers hand to their ranks. */
static pileus_status launch(const supervised_run *run, int *status, pileus_error *error) {
    char *const *words = run->words;
    sigset_t awaited = run->stops, before;
    sigaddset(&awaited, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t launcher = 0;
    const int cause = posix_spawnp(&launcher, words[0], NULL, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    if (cause != 0)
        return BAD_INPUT(error, "cannot run %s: %s", words[0], strerror(cause));
    int wait_status = 0;
    while (waitpid(launcher, &wait_status, WNOHANG) == 0) {
        const int number = sigwaitinfo(&awaited, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(launcher, SIGUSR1);
    }
    *status = process_status(wait_status);
    return PILEUS_OK;
}

static text_value name_step(const supervised_run *run, int64_t step) {
    return run->is_study ? formatted("the members' checkpoints") : formatted("step %" PRId64, step);
}

/* scontrol would revive even a job that its owner has just cancelled, so Slurm is asked first. */
static pileus_status requeue(const queued_job *job, const char *step, pileus_error *error) {
    job_state state;
    TRY(queue_look_up(job, &state, error));
    if (state.restarts > restart_count()) {
        console_notice("Slurm has requeued the job, which will resume from %s", step);
        return PILEUS_OK;
    }
    if (strcmp(state.name, "RUNNING") != 0 && strcmp(state.reason, "TimeLimit") != 0 &&
        !state.was_preempted)
        return FAIL(error, PILEUS_ERROR_RESULT, "the job was cancelled");
    console_notice("requeueing job %s, to resume from %s", job->id, step);
    return queue_again(job, error);
}

pileus_status supervise(const supervised_run *run, int *status, pileus_error *error) {
    const queued_job job = this_job();
    if (!job.id[0])
        return BAD_INPUT(error,
                         "--supervise belongs in a batch script, and SLURM_JOB_ID is not set");
    const int64_t first = run->starts_afresh ? 0 : run->checkpoint_step(run->folder);
    TRY(launch(run, status, error));
    if (*status != EX_TEMPFAIL) {
        if (*status != 0)
            console_notice("not requeued: the run failed, with status %d", *status);
        return PILEUS_OK;
    }
    const int64_t last = run->checkpoint_step(run->folder);
    pileus_error why;
    if (last <= GREATER(first, 0))
        console_notice(
            "not requeued: the run made no progress from %s; it may need a longer --time",
            name_step(run, GREATER(first, 0)).text);
    else if (requeue(&job, name_step(run, last).text, &why) != PILEUS_OK)
        console_notice("not requeued: %s. With --resume, the run goes on from %s", why.message,
                       name_step(run, last).text);
    return PILEUS_OK;
}
