/* What can be checked of a run before it has its devices, and on a login node. */
#ifndef RUN_CHECK_H
#define RUN_CHECK_H

#include "src/case/case.h"

typedef struct run_request {
    case_request input;
    const char *folder;
    bool resume, overwrite;
} run_request;

/* Collective. Loads the case, and makes both checks below. It creates nothing. Free the case
 * whatever happens. */
pileus_status run_check(const run_request *request, const rank_team *team, storm_case *storm,
                        pileus_error *error);

/* By every rank. */
pileus_status run_check_output(const run_request *request, const storm_case *storm,
                               pileus_error *error);

/* By rank 0. Refuses to touch a run that is in the folder, unless that is asked for; and to resume
 * another case, or a run that is past the end. */
pileus_status run_check_folder(const run_request *request, const storm_case *storm,
                               pileus_error *error);

#endif
