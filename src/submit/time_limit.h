/* A job's --time. */
#ifndef SUBMIT_TIME_LIMIT_H
#define SUBMIT_TIME_LIMIT_H

#include "src/submit/words.h"

/* Checks it, and gives how long before the limit a run should start its last checkpoint. */
pileus_status time_limit_warning(const word_list *options, int *seconds, pileus_error *error);

#endif
