/* pileus submit. It never starts MPI in its own process, which would leave variables for sbatch to
 * hand on to the job. */
#ifndef CLI_SUBMIT_SUBMIT_H
#define CLI_SUBMIT_SUBMIT_H

#include "src/cli/options/options.h"
#include "src/submit/job_memory.h"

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

/* `words` begin with the command's name. Free job->words whatever happens. */
pileus_status submit_parse_command(char *const *words, job_command *job, pileus_error *error);

/* Refuses what the job would refuse, as far as that does not depend on the nodes. If it passes,
 * says what memory the job needs. */
pileus_status submit_check(const job_command *job, memory_need *need, pileus_error *error);

/* In place of the check: the memory alone, if the input is there and is no matrix. */
memory_need submit_predict(const job_command *job);

/* Whether the command is one whose memory follows from its input. */
bool submit_has_prediction(const job_command *job);

/* pileus submit --supervise -- LAUNCHER... pileus run ... */
pileus_status submit_supervise(char *const *words, int *run_status, pileus_error *error);

#endif
