/* A solver's process: with_NAME SCRATCH_FILE ORDERING. Only pileus_peers starts it. */
#include "tests/linalg/peers/worker.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if ON_RANKS
#include <mpi.h>
#endif

#include "base/timer.h"

double job_lap(solver_job *job) {
#if ON_RANKS
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    const double before = job->lap_start;
    job->lap_start = timer_now();
    return job->lap_start - before;
}

bool job_orders_by(const solver_job *job, const char *ordering) {
    return strcmp(job->ordering, ordering) == 0;
}

/* Of the largest rank. getrusage() would also count the parent's memory from before the exec. */
static double peak_bytes(void) {
    FILE *status = fopen("/proc/self/status", "r");
    double bytes = 0.0;
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0)
            bytes = 1024.0 * strtod(line + 6, NULL);
    if (status)
        fclose(status);
#if ON_RANKS
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
#endif
    return bytes;
}

static pileus_status read_job(exchange_file *file, solver_job *job, pileus_error *error) {
    TRY(exchange_get(file, PART_HEAD, &file->head, error));
    job->n = file->head.n;
    job->entries = file->head.entries;
    TRY(ALLOCATE_UNSET(job->start, job->n + 1, error));
    TRY(ALLOCATE_UNSET(job->index, job->entries, error));
    TRY(ALLOCATE_UNSET(job->value, job->entries, error));
    TRY(ALLOCATE_UNSET(job->x, job->n, error));
    const exchange_part first = solver_takes_rows ? PART_ROW_STARTS : PART_COLUMN_STARTS;
    TRY(exchange_get(file, first, job->start, error));
    TRY(exchange_get(file, first + 1, job->index, error));
    TRY(exchange_get(file, first + 2, job->value, error));
    return exchange_get(file, PART_B, job->x, error);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    exchange_file file = {.descriptor = open(argv[1], O_RDWR)};
    exchange_head *head = &file.head;
    solver_job job = {.ordering = argv[2], .ranks = 1, .figure = head->figure};
#if ON_RANKS
    int level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
#endif
    if (read_job(&file, &job, &head->cause) != PILEUS_OK) {
        fprintf(stderr, "%s: %s\n", argv[0], head->cause.message);
        return 1;
    }
    pileus_status status = solver_run(&job, &head->cause);
    head->figure[PEAK_BYTES] = peak_bytes();
    if (job.rank == 0) {
        THEN(status, exchange_put(&file, PART_X, job.x, &head->cause));
        head->solved = status == PILEUS_OK;
        exchange_put(&file, PART_HEAD, head, NULL);
    }
#if ON_RANKS
    MPI_Finalize();
#endif
    return 0;
}
