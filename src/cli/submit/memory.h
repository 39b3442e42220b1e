/* The memory that each command takes, by the sums with which plan predicts it and the command
 * itself checks it. They need no rates, as a login node has none of the job's devices. */
#ifndef CLI_SUBMIT_MEMORY_H
#define CLI_SUBMIT_MEMORY_H

#include "src/case/case.h"
#include "src/cli/submit/submit.h"
#include "src/fields/patch.h"

memory_need memory_of_storm(const job_command *job, const storm_case *storm);
memory_need memory_of_microphysics(const job_command *job, domain_size size);

/* It analyses the matrix, unless that would keep a login node busy. */
memory_need memory_of_system(const job_command *job, const pileus_sparse *matrix,
                             const dense_columns *right_sides, const int32_t *order);

/* Whether a matrix of so many entries is analysed. */
bool memory_can_analyse(double entries);

#endif
