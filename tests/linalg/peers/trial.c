#include "tests/linalg/peers/trial.h"

#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "src/matrix/matrix_file.h"

const solver_kind solver_kinds[SOLVERS] = {
    {"pileus", "pileus", ONE_CORE, {"auto", "landmarks", "metis", "amd"}},
    {"pardiso", "pardiso", ONE_CORE, {"metis", "mmd"}},
    {"mumps", "mumps", ONE_CORE, {"metis", "scotch", "pord", "amf", "amd"}},
    {"umfpack", "umfpack", ONE_CORE, {"metis", "amd"}},
    {"pileus-threads", "pileus", ON_THREADS, {"auto", "landmarks", "metis", "amd"}},
    {"pileus-ranks", "pileus_ranks", ON_RANKS, {"auto", "landmarks", "metis", "amd"}},
    {"mumps-ranks", "mumps_ranks", ON_RANKS, {"metis", "scotch", "pord", "amf", "amd"}},
    {"superlu-ranks", "superlu_ranks", ON_RANKS, {"metis", "mmd"}}};

static pileus_status read_input(const char *input, pileus_sparse *matrix, pileus_error *error) {
    if ((input[0] != '2' && input[0] != '3') || input[1] != ':')
        return matrix_read(input, matrix, NULL, NULL, error);
    char *end = NULL;
    const long side = strtol(input + 2, &end, 10);
    if (*end || side < 1 || pow((double)side, input[0] - '0') > PILEUS_SPARSE_MAX_ORDER)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s is no grid; write one as 2:512 or 3:40", input);
    const int32_t points = (int32_t)side;
    return matrix_of_grid(
        (grid_size){input[0] - '0', {points, points, input[0] == '3' ? points : 1}}, matrix, error);
}

static pileus_status transpose(const pileus_sparse *matrix, pileus_sparse *transposed,
                               pileus_error *error) {
    TRY(matrix_allocate(transposed, matrix->n, matrix_entries(matrix), error));
    const matrix_arrays to = matrix_writable(transposed);
    for (int64_t e = 0; e < matrix_entries(matrix); e++)
        to.column_start[matrix->row[e]]++;
    for (int32_t i = 0; i < matrix->n; i++)
        to.column_start[i + 1] += to.column_start[i];
    for (int32_t j = matrix->n - 1; j >= 0; j--)
        for (int64_t e = matrix->column_start[j]; e < matrix->column_start[j + 1]; e++) {
            const int64_t at = --to.column_start[matrix->row[e]];
            to.row[at] = j;
            to.value[at] = matrix->value[e];
        }
    return PILEUS_OK;
}

static pileus_status put_matrix(const exchange_file *file, exchange_part first,
                                const pileus_sparse *matrix, pileus_error *error) {
    TRY(exchange_put(file, first, matrix->column_start, error));
    TRY(exchange_put(file, first + 1, matrix->row, error));
    return exchange_put(file, first + 2, matrix->value, error);
}

static pileus_status put_system(trial_system *system, const pileus_sparse *matrix,
                                pileus_error *error) {
    system->file.head = (exchange_head){.n = matrix->n, .entries = matrix_entries(matrix)};
    TRY(transpose(matrix, &system->rows, error));
    TRY(matrix_times_ones(matrix, false, &system->b, error));
    TRY(ALLOCATE(system->x, matrix->n, error));
    TRY(exchange_put(&system->file, PART_B, system->b.value, error));
    TRY(put_matrix(&system->file, PART_COLUMN_STARTS, matrix, error));
    return put_matrix(&system->file, PART_ROW_STARTS, &system->rows, error);
}

pileus_status trial_open(trial_system *system, const char *input, pileus_error *error) {
    *system = (trial_system){.file.descriptor = memfd_create("system", MFD_CLOEXEC)};
    pileus_sparse matrix = {0};
    pileus_status status = read_input(input, &matrix, error);
    THEN(status, put_system(system, &matrix, error));
    matrix_free(&matrix);
    return status;
}

void trial_close(trial_system *system) {
    close(system->file.descriptor);
    matrix_free(&system->rows);
    free(system->b.value);
    free(system->x);
}

/* |b - A x| / (|A| |x| + |b|), in the infinity norm. */
static double backward_error(const trial_system *system) {
    const pileus_sparse *a = &system->rows;
    double residual = 0.0, a_norm = 0.0, x_norm = 0.0, b_norm = 0.0;
    for (int32_t i = 0; i < a->n; i++) {
        long double rest = system->b.value[i];
        double row_sum = 0.0;
        for (int64_t e = a->column_start[i]; e < a->column_start[i + 1]; e++) {
            rest -= (long double)a->value[e] * system->x[a->row[e]];
            row_sum += fabs(a->value[e]);
        }
        if (!isfinite(rest))
            return HUGE_VAL;
        residual = fmax(residual, fabs((double)rest));
        a_norm = fmax(a_norm, row_sum);
        x_norm = fmax(x_norm, fabs(system->x[i]));
        b_norm = fmax(b_norm, fabs(system->b.value[i]));
    }
    return residual > 0.0 ? residual / (a_norm * x_norm + b_norm) : 0.0;
}

static pileus_status run_worker(const trial_system *system, const solver_kind *solver,
                                const char *ordering, int cores, pileus_error *error) {
    char program[sizeof WORKERS + 32], scratch[64], count[16];
    snprintf(program, sizeof program, "%s/with_%s", WORKERS, solver->worker);
    snprintf(scratch, sizeof scratch, "/proc/%d/fd/%d", (int)getpid(), system->file.descriptor);
    snprintf(count, sizeof count, "%d", cores);
    if (access(program, X_OK) != 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "it was not installed when this was built");
    setenv("OMP_NUM_THREADS", solver->spread == ON_THREADS ? count : "1", 1);
    setenv("OPENBLAS_NUM_THREADS", solver->spread == ON_THREADS ? count : "1", 1);
    setenv("SCOTCH_PTHREAD_NUMBER", "1", 1);
    char *launch[] = {MPIEXEC, "-np", count, program, scratch, (char *)ordering, NULL};
    char **words = solver->spread == ON_RANKS ? launch : launch + 3;
    pid_t child = 0;
    int ending = 0;
    const int code = posix_spawn(&child, words[0], NULL, NULL, words, environ);
    if (code != 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "%s: %s", words[0], strerror(code));
    waitpid(child, &ending, 0);
    if (WIFSIGNALED(ending))
        return FAIL(error, PILEUS_ERROR_RESULT, "%s", strsignal(WTERMSIG(ending)));
    return PILEUS_OK;
}

pileus_status trial_run(trial_system *system, const solver_kind *solver, const char *ordering,
                        int cores, double *figure, pileus_error *error) {
    exchange_head head = system->file.head;
    error_set(&head.cause, "its process ended with no result");
    TRY(exchange_put(&system->file, PART_HEAD, &head, error));
    TRY(run_worker(system, solver, ordering, cores, error));
    TRY(exchange_get(&system->file, PART_HEAD, &head, error));
    if (!head.solved)
        return FAIL(error, PILEUS_ERROR_RESULT, "%s", head.cause.message);
    TRY(exchange_get(&system->file, PART_X, system->x, error));
    memcpy(figure, head.figure, sizeof head.figure);
    figure[TOTAL_S] = figure[ANALYSE_S] + figure[FACTOR_S] + figure[SOLVE_S];
    figure[BACKWARD_ERROR] = backward_error(system);
    return PILEUS_OK;
}
