/* The host memory that a job asks Slurm for. */
#ifndef SUBMIT_JOB_MEMORY_H
#define SUBMIT_JOB_MEMORY_H

#include "src/submit/layout.h"

/* Bytes of a rank's own arrays, with the work split evenly. Both are 0 if that is not known. */
typedef struct memory_need {
    double least; /* with less, the command refuses to start */
    double ample;
} memory_need;

/* Whether the options ask for memory, in any of sbatch's ways. */
bool job_memory_is_given(const word_list *options);

/* Adds --mem with a margin, or --mem-per-cpu if Slurm is left to spread the ranks. If the options
 * already ask for memory, it only warns if that is too little. It adds nothing if Slurm has not
 * been told its nodes' memory. A job that no node can hold is an error. */
pileus_status job_memory_choose(word_list *options, const node_list *nodes, memory_need need,
                                pileus_error *error);

/* Removes what job_memory_choose() added. */
void job_memory_withdraw(word_list *options);

#endif
