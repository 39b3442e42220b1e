/* The case that a run's folder holds: copies of its namelist and sounding, and in the record its
 * --set and --minutes. The copies lie beside the output, unless a file of the user's has either
 * name; then both go into a folder of their own. */
#ifndef OUTPUT_KEPT_CASE_H
#define OUTPUT_KEPT_CASE_H

#include "src/case/case.h"
#include "src/output/record.h"

typedef struct run_request {
    case_request input;
    const char *folder;
    bool resume, overwrite;
} run_request;

typedef struct kept_case {
    run_record found; /* as the run found it */
    const char *
        *sets; /* those in force, which begin with the record's if the case is the folder's */
    int set_count;
    double minutes;
    bool is_folders; /* the case came from the folder */
} kept_case;

/* Collective. Loads the request's case, or the folder's for a resume that names none. Free both
 * whatever happens. */
pileus_status kept_case_load(const run_request *request, const rank_team *team, kept_case *kept,
                             storm_case *storm, pileus_error *error);
void kept_case_free(kept_case *kept);

/* By rank 0. Refuses a folder that has no free place for the copies. */
pileus_status kept_case_check(const kept_case *kept, const char *folder, const storm_case *storm,
                              pileus_error *error);

/* By rank 0. Writes the record and the copies. */
pileus_status kept_case_write(const kept_case *kept, const char *folder, const storm_case *storm,
                              pileus_error *error);

/* Of the namelist's copy (0) or the sounding's (1). */
run_path kept_case_path(const char *folder, bool is_apart, int file);

#endif
