/* The folder of a run, and the files in it that are the run's. These are for rank 0. */
#ifndef RUN_FOLDER_H
#define RUN_FOLDER_H

#include <limits.h>
#include <stdbool.h>

#include "base/status.h"

#define HISTORY_PREFIX "wrfout_d01_"
#define STATS_NAME "stats.csv"
#define CHECKPOINT_NAME "checkpoint"
#define PREVIOUS_NAME "checkpoint.previous"
#define RECORD_NAME "pileus-run.txt"

typedef struct run_path {
    char text[PATH_MAX];
} run_path;

run_path folder_path(const char *folder, const char *name);
bool folder_has(const char *folder, const char *name);
bool folder_is_run_file(const char *name);

/* Refuses a path that is not a folder and cannot be made one, or that cannot be written. */
pileus_status folder_check_path(const char *folder, pileus_error *error);

typedef struct folder_contents {
    int files;
    double bytes, checkpoint_bytes;
} folder_contents;

folder_contents folder_survey(const char *folder);
double folder_free_bytes(const char *folder);

/* Makes the folder, keeps other runs out of it until *lock is closed, and removes what a killed run
 * left half written. *lock is -1 if nothing was opened. */
pileus_status folder_lock(const char *folder, int *lock, pileus_error *error);

/* Removes the run's files, and no others. */
pileus_status folder_clear(const char *folder, pileus_error *error);

/* Brings the names of its files to the disk. */
void folder_sync(const char *folder);

#endif
