/* The folder of a run, and the files in it that are the run's. These are for rank 0. */
#ifndef OUTPUT_FOLDER_H
#define OUTPUT_FOLDER_H

#include <stdbool.h>

#include "base/messenger.h"
#include "base/status.h"
#include "src/io/paths.h"

#define HISTORY_PREFIX "wrfout_d01_"
#define STATS_NAME "stats.csv"
#define CHECKPOINT_NAME "checkpoint"
#define PREVIOUS_NAME "checkpoint.previous"
#define ORIGIN_NAME "checkpoint.origin"
#define KEPT_PREFIX "checkpoint.minute-"
#define KEPT_PATTERN KEPT_PREFIX "+([0-9.e-])"
#define ANY_CHECKPOINT_PATTERN                                                                     \
    "@(" CHECKPOINT_NAME "|" PREVIOUS_NAME "|" ORIGIN_NAME "|" KEPT_PATTERN ")"
#define SAVED_STATS_NAME "checkpoint.stats"
#define SAVED_TRACK_NAME "checkpoint.track"
#define SAVED_PARCELS_NAME "checkpoint.parcels"
#define PARCELS_NAME "parcels.nc"
#define GROUND_NAME "ground.nc"
#define RECORD_NAME "pileus-run.txt"
#define KEPT_CASE_NAME "pileus-case"
#define LOCK_NAME ".pileus-lock"

/* Whether a run's output may have that name. The copies of the case do not count. */
bool folder_is_run_file(const char *name);

/* In the order of their names, which is that of time. */
file_list folder_list_history(const char *folder);

/* Refuses a file that has the name of one of the run's, but which no run wrote. */
pileus_status folder_check_file(const char *folder, const char *name, pileus_error *error);

/* The same for every file in the folder. If the run `resumes` and has its record, a foreign file
 * with a checkpoint's name counts as a damaged checkpoint, which is later renamed. */
pileus_status folder_check_files(const char *folder, bool resumes, pileus_error *error);
pileus_status folder_set_aside_strays(const char *folder, const messenger *messages,
                                      pileus_error *error);

/* Removes the file if it exists and a run wrote it. */
pileus_status folder_remove(const char *folder, const char *name, pileus_error *error);

/* Refuses a path that is not a folder and cannot be made one, or that cannot be written. */
pileus_status folder_check_path(const char *folder, pileus_error *error);

typedef struct folder_contents {
    int files;
    double bytes, checkpoint_bytes;
} folder_contents;

folder_contents folder_survey(const char *folder);
double folder_free_bytes(const char *folder);

/* Makes the folder, keeps other runs out of it until folder_unlock(), and removes what a killed run
 * left half written. *lock is -1 if nothing was opened. */
pileus_status folder_lock(const char *folder, int *lock, const messenger *messages,
                          pileus_error *error);
void folder_unlock(int lock); /* accepts -1 */
bool folder_is_locked_by(const char *folder, int lock);

/* Removes the run's checkpoints and output, and no other file. */
pileus_status folder_clear(const char *folder, pileus_error *error);

/* Brings the names of its files to the disk. */
void folder_sync(const char *folder);

#endif
