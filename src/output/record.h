/* FOLDER/pileus-run.txt: the settings of the folder's run, and how to make its case again. */
#ifndef OUTPUT_RECORD_H
#define OUTPUT_RECORD_H

#include <stdint.h>

#include "src/output/folder.h"
#include "src/parallel/team.h"

enum { CASE_FILES = 2 }; /* the namelist and the sounding */

typedef struct run_record {
    char *text;           /* NULL if the folder has no record */
    const char *identity; /* this and the sets lie in the text */

    bool is_damaged;
    bool has_case; /* false for version 1; what follows is then unset */
    bool is_apart; /* the case's files are in KEPT_CASE_NAME, and not beside the record */
    uint64_t hash[CASE_FILES]; /* of each, as Pileus wrote it */
    double minutes;            /* negative if they were not given */
    const char **sets;
    int set_count;
} run_record;

/* Collective. A file that is no record counts as none. Free it whatever happens. */
pileus_status record_read(const rank_team *team, const char *folder, run_record *record,
                          pileus_error *error);

/* By rank 0. */
pileus_status record_write(const char *folder, const run_record *record, pileus_error *error);
void record_free(run_record *record);

#endif
