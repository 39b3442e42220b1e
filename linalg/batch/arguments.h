/* Checks on the arguments of the batch's public functions. */
#ifndef BATCH_ARGUMENTS_H
#define BATCH_ARGUMENTS_H

#include "linalg/batch/host.h"

pileus_status batch_check_members(const pileus_batch_members *members, pileus_error *error);
pileus_status batch_check_system(const batch_host *host, const pileus_batch_system *system,
                                 pileus_error *error);

/* After a solve: names the first member whose solution is not finite. */
pileus_status batch_check_solutions(const batch_host *host, pileus_error *error);

#endif
