/* The case that a run's folder holds: copies of its namelist, sounding, parcels and terrain, and in
 * the record its --set and --minutes. The copies lie beside the output, unless a file of the user's
 * has one of their names; then all go into a folder of their own. */
#ifndef OUTPUT_KEPT_CASE_H
#define OUTPUT_KEPT_CASE_H

#include "src/case/case.h"
#include "src/output/folder.h"
#include "src/output/lineage.h"

enum { NAMELIST_FILE, SOUNDING_FILE, PARCEL_FILE, TERRAIN_FILE, CASE_FILES };

/* FOLDER/pileus-run.txt: the settings of the folder's run, and how to make its case again. */
typedef struct run_record {
    char *text;           /* NULL if the folder has no record */
    const char *identity; /* this and the sets lie in the text */

    bool is_damaged;
    bool has_case; /* false for version 1; what follows is then unset */
    bool is_apart; /* the case's files are in KEPT_CASE_NAME, and not beside the record */
    uint64_t hash[CASE_FILES]; /* of each, as Pileus wrote it; 0 if the case has no such file */
    double minutes;            /* negative if they were not given */
    const char **sets;
    int set_count;
    run_lineage lineage;
} run_record;

/* Collective. A file that is no record counts as none. Free it whatever happens. */
pileus_status record_read(const rank_team *team, const char *folder, run_record *record,
                          pileus_error *error);

/* By rank 0. */
pileus_status record_write(const char *folder, const run_record *record, pileus_error *error);
void record_free(run_record *record);

/* A record's line of any text, in which % and control characters are %XX; and the text again. */
void record_print_text(FILE *stream, const char *key, const char *text);
const char *record_unescape(char *text);

/* Refuses a record from a later release. */
pileus_status record_check_version(const char *path, long version, int latest, pileus_error *error);

typedef struct run_request {
    case_request input;
    const char *folder;
    bool resume, overwrite;
    const char *from; /* the run to replay or to branch from, or NULL */
    double at;
    bool is_original;       /* it is that run's own case, on its quiet way to `at` */
    ground_heights heights; /* from the library's caller, and only while the case is loaded */
} run_request;

typedef struct kept_case {
    run_record found;    /* as the run found it */
    run_record original; /* that of the request's `from` */
    run_lineage lineage; /* to be written */
    char *step_sets;     /* the text of those that give a replay its time step */
    char *whole_from;    /* the absolute path of `from` */
    const char **sets;   /* those in force; the record's come first if the case is the folder's */
    int set_count;
    double minutes;
    bool is_folders; /* the case came from the folder, or from the original's */
} kept_case;

/* Collective. Loads the request's case. If that names none, a replay has the original's, and a
 * resume the folder's. Free both whatever happens. */
pileus_status kept_case_load(const run_request *request, const rank_team *team, kept_case *kept,
                             storm_case *storm, pileus_error *error);
void kept_case_free(kept_case *kept);

/* Collective. As case_survey_sounding(), of a case's folder or as a run's folder has used it. */
pileus_status kept_case_survey_sounding(const case_request *input, const rank_team *team,
                                        sounding_report *report, pileus_error *error);

/* Of the settings that the folder's run had at that time, or 0 if it holds none. Not collective. */
uint64_t kept_case_hash_at(const char *folder, double minutes);

/* By rank 0. Refuses a folder that has no free place for the copies. */
pileus_status kept_case_check(const kept_case *kept, const char *folder, const storm_case *storm,
                              pileus_error *error);

/* By rank 0. Writes the record and the copies. */
pileus_status kept_case_write(const kept_case *kept, const char *folder, const storm_case *storm,
                              pileus_error *error);

/* The first change of a run's time step after that time, or NULL. */
const step_change *next_step_change(const run_lineage *lineage, double minutes);

/* Of the copy of one of the CASE_FILES. */
text_value kept_case_path(const char *folder, bool is_apart, int file);

#endif
