/* The steps and the report that `solve` and `bench lu` have in common. All but the printing
 * functions are collective. */
#ifndef CLI_SOLVE_JOB_H
#define CLI_SOLVE_JOB_H

#include "src/cli/report.h"
#include "src/device/engine.h"
#include "src/matrix/matrix.h"

/* Set `options` and `team`, and zero the rest. Close the job even after a failure. */
typedef struct solver_job {
    const cli_options *options;
    const rank_team *team;
    rank_engine engine;
    pileus_sparse matrix;
    dense_columns b, x;
    int32_t *order;
    pileus_lu_options settings;
    pileus_lu *lu;
} solver_job;

/* Once the matrix is there, reads the order and the right-hand sides. With no file of those, b is
 * A times ones. */
pileus_status solver_job_prepare(solver_job *job, const char *right_sides, pileus_error *error);

/* Opens the engine, and puts its rates in the settings unless --balance is off. */
pileus_status solver_job_open(solver_job *job, hardware_request request, pileus_error *error);

/* Replaces the solver by a new one, with the job's settings. */
pileus_status solver_job_create(solver_job *job, pileus_context *context, pileus_error *error);

/* Refuses if the solver's `bytes` on this rank do not fit beside the job's own arrays. */
pileus_status solver_job_check_memory(const solver_job *job, double bytes, pileus_error *error);

/* Analyses, and refuses factors that will not fit. */
pileus_status solver_job_analyse(solver_job *job, pileus_error *error);
pileus_status solver_job_factor(solver_job *job, pileus_error *error);
pileus_status solver_job_solve(solver_job *job, pileus_error *error);

void solver_job_close(solver_job *job);

/* The condition of the scaled matrix, or of its solutions if that is worse. Not collective. */
double solver_job_condition(const solver_job *job);

enum { ANALYSE, FACTOR, ESTIMATE, SOLVE, REFINE, PHASES };

/* The phases' keys in the JSON. */
extern const char *const PHASE_NAMES[PHASES];

/* The slowest rank's time, and the GPUs' share of all ranks' operations. */
pileus_lu_phase solver_phase(const solver_job *job, int phase);

/* `gpu` is the one that this rank used, and `source` says where the matrix came from. */
json_t *solver_report(const solver_job *job, int gpu, const char *source);

/* Sets a phase's keys in a report. */
void solver_report_phase(json_t *report, int phase, pileus_lu_phase measured);

void solver_print_problem(FILE *out, const json_t *report);
void solver_print_phases(FILE *out, const json_t *report);
void solver_print_outcome(FILE *out, const json_t *report); /* the ranks, and the accuracy */

#endif
