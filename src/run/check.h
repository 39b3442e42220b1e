/* What can be checked of a run before it has its devices, and on a login node. */
#ifndef RUN_CHECK_H
#define RUN_CHECK_H

#include "src/output/kept_case.h"

/* Collective. Loads the case, and makes both checks below. It creates nothing. Free the case
 * whatever happens. */
pileus_status run_check(const run_request *request, const rank_team *team, storm_case *storm,
                        pileus_error *error);

/* By every rank. Refuses options that contradict each other, and unknown history fields. */
pileus_status run_check_output(const run_request *request, const storm_case *storm,
                               pileus_error *error);

/* By rank 0. Refuses to touch a file that Pileus did not write, or a run that is in the folder
 * unless that is asked for; and to resume another case, or a run that is past the end. */
pileus_status run_check_folder(const run_request *request, const kept_case *kept,
                               const storm_case *storm, pileus_error *error);

/* Whether a run in that folder could write the file, which need not exist. */
bool run_owns_file(const char *folder, const char *path);

/* By rank 0. The time of the folder's latest output, in minutes. */
double run_last_output(const char *folder);

/* Whether the folder's output after its checkpoint came from another time step than the case's. */
bool run_changes_step(const kept_case *kept, const storm_case *storm);

#endif
