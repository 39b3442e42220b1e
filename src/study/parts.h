/* What the files of a study share. Nothing here is collective unless it says so. */
#ifndef STUDY_PARTS_H
#define STUDY_PARTS_H

#include <string.h>

#include "src/io/spans.h"
#include "src/study/study.h"

/* The first words of each of a log's parts, by which it is known as the study's. */
#define LOG_HEADING "Pileus member "

/* A copy that lives as long as the study. */
static inline pileus_status study_keep_text(storm_study *study, const char *text, const char **copy,
                                            pileus_error *error) {
    *copy = pool_keep(&study->pool, strdup(text), error);
    return *copy ? PILEUS_OK : OUT_OF_MEMORY(error);
}

/* vary.c. Sets the study's varied keys and its number of members. */
pileus_status vary_read(storm_study *study, const char *const *varies, int count,
                        pileus_error *error);

/* Refuses a key that is varied twice, or is also set. */
pileus_status vary_check_clashes(const storm_study *study, pileus_error *error);

/* Of the key in [GROUP.]KEY[(SUBSCRIPT)][=...]: its plain name, or "" if it is unknown; whether it
 * gives the run's end; and whether a resume may change it. */
const char *set_key(const char *set);
bool set_gives_end(const char *set);
bool set_may_come_later(const char *set);

/* record.c. Reads FOLDER/pileus-study.txt into a study that is empty but for its folder. It is
 * collective, or needs no MPI if the team is NULL. */
pileus_status study_record_read(storm_study *study, const rank_team *team, pileus_error *error);
pileus_status study_record_write(const storm_study *study, pileus_error *error);

/* kept.c. Makes room for the copies, once the varied keys are known. */
pileus_status kept_list_files(storm_study *study, pileus_error *error);
pileus_status kept_note_file(storm_study *study, kept_files *files, int index, uint64_t hash,
                             pileus_error *error);

/* Copies the files that the sound members read, and notes them. The namelist is only read, as an
 * older study may still need its own. */
pileus_status kept_copy_files(storm_study *study, const study_survey *survey, const char **namelist,
                              pileus_error *error);

/* Refuses copies that have changed since they were made. */
pileus_status kept_check(const storm_study *study, pileus_error *error);

/* Removes those of an old study's copies that are unchanged, and that the new one does not use. */
void kept_remove(const storm_study *old, const storm_study *next);

/* members.c. A member as a lone run. It points into itself, so it must not be copied. */
typedef struct member_request {
    run_request run;
    const char *sets[MOST_STUDY_SETS + MOST_VARIED + FILE_KEYS + 1]; /* NULL follows the last */
    text_value folder;
} member_request;

/* Its case as it begins, without a look at its folder. Free the case whatever happens. */
pileus_status member_load(const storm_study *study, int member, storm_case *storm,
                          pileus_error *error);

typedef enum member_stage { HAS_NOTHING, HAS_RECORD, HAS_CHECKPOINT } member_stage;

member_stage member_find_stage(const storm_study *study, int member);

/* For going on from what its folder has. */
void member_ask(const storm_study *study, int member, member_stage stage, member_request *request);

/* run_member.c. The ranks that run one member at a time. */
typedef struct study_crew {
    const storm_study *study;
    const study_job *job;
    rank_team team;
    text_value claims; /* the folder in which this job's crews claim members */
    double next_look;  /* for another crew's request to stop */
    bool is_stopping;
    int members_before; /* its present one, which are finished or taken */
} study_crew;

/* Whether any rank of the job has been asked to stop, as far as this one has heard. */
bool crew_should_stop(study_crew *crew);

/* Collective in the crew. Runs the member and stores its result. It fails only if that cannot be
 * stored. *lacks_device is set if the crew's GPUs would not begin it. */
pileus_status crew_run_member(study_crew *crew, int member, bool *lacks_device,
                              pileus_error *error);

/* results.c */
text_value result_path(const storm_study *study, int member);

/* The caller frees it. A member that ended before the study was extended counts as stopped. */
json_t *result_read(const storm_study *study, int member);

/* Adds the status and the extremes of the member's statistics, and stores it. */
pileus_status result_write(const storm_study *study, int member, const char *status, json_t *result,
                           pileus_error *error);

/* table.c. Refuses a members.csv that has other columns than the study wrote. */
pileus_status table_check(const storm_study *study, pileus_error *error);

/* Writes it again, unless that was done so lately that it would hold the study up. */
void table_refresh(const storm_study *study);

#endif
