/* pileus submit. It never starts MPI in its own process, because MPI sets variables that sbatch
 * would hand on to the job. */
#ifndef CLI_SUBMIT_SUBMIT_H
#define CLI_SUBMIT_SUBMIT_H

#include "src/case/case.h"
#include "src/cli/options/options.h"
#include "src/fields/patch.h"
#include "src/submit/job_memory.h"
#include "src/wrf/write.h"

/* `words` follow the command's name. Sets *job_status if it waited for a job or a run. */
pileus_status command_submit(char *const *words, int *job_status, pileus_error *error);
void submit_print_help(FILE *out);

/* The command that is being submitted. */
typedef struct job_command {
    const cli_command *command;
    cli_options options;
    word_list words; /* to which the options point */
    job_shape shape;
} job_command;

static inline void job_command_free(job_command *job) {
    words_free(&job->words);
}

/* `words` begin with the command's name. Free the job whatever happens. */
pileus_status submit_parse_command(char *const *words, job_command *job, pileus_error *error);

/* Refuses what the job would refuse, as far as that does not depend on the nodes. If it passes,
 * says what memory the job needs. */
pileus_status submit_check(const job_command *job, memory_need *need, pileus_error *error);

/* For --no-check: predicts the memory if the input exists. A matrix is not read. */
memory_need submit_predict(const job_command *job);

/* Whether the command is one whose memory follows from its input. */
bool submit_has_prediction(const job_command *job);

/* pileus submit --supervise -- LAUNCHER... pileus run ... */
pileus_status submit_supervise(char *const *words, int *run_status, pileus_error *error);

/* The memory that each command takes, by the same sums as plan and the command itself use. */
memory_need memory_of_storm(const job_command *job, const storm_case *storm);
memory_need memory_of_microphysics(const job_command *job, const wrf_output_request *output);

/* It analyses the matrix, unless that would keep a login node busy. */
memory_need memory_of_system(const job_command *job, const pileus_sparse *matrix,
                             int64_t right_sides, const int32_t *order);

/* Whether a matrix of so many entries is analysed. */
bool memory_can_analyse(double entries);

#endif
