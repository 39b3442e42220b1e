/* The sparse solver's report over all ranks, as JSON, and the text that is printed from that. */
#ifndef CLI_SOLVE_REPORT_H
#define CLI_SOLVE_REPORT_H

#include "src/cli/report.h"
#include "src/cli/solve/job.h"

enum { ANALYSE, FACTOR, ESTIMATE, SOLVE, REFINE, PHASES };

/* The phases' keys in the JSON. */
extern const char *const PHASE_NAMES[PHASES];

/* All but the printing functions are collective. */

/* The slowest rank's time, and the GPUs' share of all ranks' operations. */
pileus_lu_phase solver_phase(const solver_job *job, int phase);

/* `gpu` is the one that this rank used, and `source` says where the matrix came from. */
json_t *solver_report(const solver_job *job, int gpu, const char *source);

/* Sets a phase's keys in a report. */
void solver_report_phase(json_t *report, int phase, pileus_lu_phase measured);

void solver_print_problem(FILE *out, const json_t *report);
void solver_print_phases(FILE *out, const json_t *report);
void solver_print_ranks(FILE *out, const json_t *report);
void solver_print_accuracy(FILE *out, const json_t *report);

#endif
