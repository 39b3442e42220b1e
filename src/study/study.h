/* A study: a run for each combination of some keys' values, each in a folder of its own.
 * docs/studies.md describes it, and docs/formats.md its files. */
#ifndef STUDY_STUDY_H
#define STUDY_STUDY_H

#include "src/device/hardware.h"
#include "src/output/checkpoint/checkpoint.h"
#include "src/output/kept_case.h"

#include <jansson.h>

#define STUDY_RECORD_NAME "pileus-study.txt"
#define STUDY_TABLE_NAME "members.csv"
#define STUDY_CASE_NAME "study-case"
#define STUDY_RESULTS_NAME ".pileus-results"

enum { MOST_MEMBERS = 10000, MOST_VARIED = 32, MOST_STUDY_SETS = 512, FILE_KEYS = 4 };

/* A --vary. */
typedef struct varied_key {
    const char *name; /* as it was typed, with any group and subscript */
    int count;
    const char **sets; /* NAME=VALUE for each value */
} varied_key;

/* A file that the case reads, as the study's folder keeps it. */
typedef struct kept_file {
    uint64_t hash;
    const char *set; /* makes a member read the copy; NULL if there is none */
} kept_file;

/* The files that one key names: one for each of its values if it is varied, and otherwise one. */
typedef struct kept_files {
    const char *key;
    int varied; /* its place among the varied keys, or -1 */
    int count;
    kept_file *file;
} kept_files;

typedef struct storm_study {
    const char *folder;      /* NULL in a dry run that names none */
    const char *case_folder; /* as it was named at the start; NULL for the built-in case */
    double minutes;          /* negative if they were not given */
    const char *from;        /* the run that every member branches from, or NULL */
    double at;
    uint64_t original_hash; /* of that run's settings, when the study began */
    ground_heights heights; /* the caller's, of which a new study makes its terrain_file */
    const char *sets[MOST_STUDY_SETS];
    int set_count, first_sets; /* those after the first were added by a resume */
    int ending;                /* how often a resume has changed the end */
    varied_key varied[MOST_VARIED];
    int varied_count, members;

    const char *kept_case; /* the folder of the copies, once there are any */
    uint64_t namelist_hash;
    kept_files files[FILE_KEYS];

    bool overwrites;
    bool is_changed; /* this resume has other settings than the record */
    int lock;        /* of rank 0, or -1 */
    memory_pool pool;
} storm_study;

typedef struct study_request {
    run_request run;
    const char *const *varies; /* KEY=A,B,... */
    int vary_count;
    bool only_checks; /* so the folder is not locked */
} study_request;

/* open.c. Collective. Makes the study that is asked for, or for a resume the one in the folder.
 * It creates nothing. The request outlives the study. Close it whatever happens. */
pileus_status study_open(const study_request *request, const rank_team *team, storm_study *study,
                         pileus_error *error);
void study_close(storm_study *study);

static inline bool folder_holds_study(const char *folder) {
    return folder && folder_has(folder, STUDY_RECORD_NAME);
}

/* members.c. Members are counted from 0, and the last key's value changes fastest. */
int member_choice(const storm_study *study, int member, int key); /* the value's place */
text_value member_value(const storm_study *study, int member, int key);
text_value member_name(const storm_study *study, int member);
text_value member_folder(const storm_study *study, int member);
text_value member_log(const storm_study *study, int member);

/* Checks the member as a run would, on this rank alone. Free the case whatever happens. */
pileus_status member_check(const storm_study *study, int member, const messenger *messages,
                           storm_case *storm, pileus_error *error);

/* How far the members have come, in steps, where an end of any kind counts as one more. It needs
 * no MPI. */
int64_t study_progress(const char *folder);

/* survey.c. What the job's ranks have to run members with. */
typedef struct study_room {
    int ranks, workers;           /* the workers are the ranks with a GPU, or all if none has one */
    double host_bytes, gpu_bytes; /* the least of any rank; the second is 0 without GPUs */
    bool insists_on_gpus;
} study_room;

study_room study_find_room(const rank_team *team, const rank_hardware *hardware); /* collective */

/* The fewest workers that hold the case. It refuses one that all of them cannot hold. */
pileus_status study_least_workers(const study_room *room, const storm_case *storm, int *workers,
                                  pileus_error *error);

/* What a member needs of this job, in the order in which members are taken. */
typedef enum member_need {
    NEEDS_RESUMING,
    NEEDS_STARTING,
    NEEDS_RETRYING,
    NEEDS_MENDING, /* its input is bad */
    NEEDS_NOTHING,
    MEMBER_NEEDS
} member_need;

typedef struct study_survey {
    int *need; /* of each member; it is in the study's pool */
    int count[MEMBER_NEEDS];
    int crews; /* the members that can run at a time, each on ranks of its own */
} study_survey;

/* Collective. Checks every unfinished member. It refuses a mistake that spoils them all, and new
 * settings that a member which has begun cannot take. */
pileus_status study_make_survey(storm_study *study, const rank_team *team, const study_room *room,
                                study_survey *survey, pileus_error *error);

/* folder.c. By rank 0. Refuses to touch a file that Pileus did not write, or a run or a study that
 * is in the folder unless that is asked for. */
pileus_status study_check_folder(const storm_study *study, pileus_error *error);

/* Whether a study could write the file, which need not exist. */
bool study_owns_file(const storm_study *study, const char *path);

/* Collective. Makes and locks the folder, and writes the record and the copies of the case. */
pileus_status study_begin(storm_study *study, const rank_team *team, const study_survey *survey,
                          pileus_error *error);

/* crews.c. The ranks of a job, with what each has been given. */
typedef struct study_job {
    const rank_team *team;
    rank_hardware hardware;
    study_room room;
    bool keeps_split, shows_progress;
    bool (*should_stop)(void *data); /* it gets the data of the team's messenger */
} study_job;

/* Collective. Fills in the hardware and the room. */
pileus_status study_take_hardware(study_job *job, hardware_request request, pileus_error *error);

/* Collective. The crew of each rank, from 0. Free it whatever happens. */
pileus_status study_deal_ranks(const rank_team *team, const rank_hardware *hardware, int crews,
                               int **crew_of, pileus_error *error);

/* Collective. Runs the members until all are done, or a rank is asked to stop, which gives
 * PILEUS_STOPPED. A member's failure is in its result, and is not the study's. */
pileus_status study_run(const storm_study *study, const study_job *job, const study_survey *survey,
                        pileus_error *error);

/* results.c. A member's result is a JSON object, whose `status` is one of these. */
#define MEMBER_WAITING "waiting"
#define MEMBER_RUNNING "running"
#define MEMBER_STOPPED "stopped"
#define MEMBER_FAILED "failed"
#define MEMBER_FINISHED "finished"

bool result_is(const json_t *result, const char *status);

/* The extremes of a member's statistics, by which the members are compared. */
typedef struct study_extreme {
    const char *column;  /* of stats.csv, and of the results */
    const char *heading; /* in the table that is printed; NULL to leave it out there */
    bool is_least;
} study_extreme;

extern const study_extreme STUDY_EXTREMES[];
extern const int STUDY_EXTREME_COUNT;

/* table.c. A list with each member's `folder`, `values` and result. The caller frees it. */
json_t *study_results(const storm_study *study);
pileus_status study_write_table(const storm_study *study, const json_t *results,
                                pileus_error *error);

/* What those results make of the study. */
bool study_is_finished(const json_t *results);
pileus_status study_judge(const storm_study *study, const json_t *results, bool was_stopped,
                          pileus_error *error);

#endif
