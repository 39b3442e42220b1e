#include "src/output/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/common.h"
#include "src/io/netcdf_file.h"
#include "src/io/outputs.h"
#include "src/io/pending_file.h"

#define HISTORY_PATTERN HISTORY_PREFIX "???\?-?\?-??_??:??:??" /* no trigraphs */

typedef struct run_file {
    const char *pattern;
    file_kind kind;
    bool is_for_resuming;
} run_file;

static const run_file RUN_FILES[] = {
    {CHECKPOINT_NAME, FILE_CHECKPOINT, true},    {PREVIOUS_NAME, FILE_CHECKPOINT, true},
    {SAVED_STATS_NAME, FILE_STATISTICS, true},   {SAVED_TRACK_NAME, FILE_CHECKPOINT, true},
    {SAVED_PARCELS_NAME, FILE_CHECKPOINT, true}, {PARCELS_NAME, FILE_RUN_NETCDF, false},
    {STATS_NAME, FILE_STATISTICS, false},        {ORIGIN_NAME, FILE_CHECKPOINT, false},
    {KEPT_PATTERN, FILE_CHECKPOINT, false},      {GROUND_NAME, FILE_RUN_NETCDF, false},
    {HISTORY_PATTERN, FILE_RUN_NETCDF, false},   {RECORD_NAME, FILE_RUN_RECORD, false}};

static const run_file *run_file_named(const char *name) {
    for (int f = 0; f < COUNT_OF(RUN_FILES); f++)
        if (fnmatch(RUN_FILES[f].pattern, name, FNM_EXTMATCH) == 0)
            return &RUN_FILES[f];
    return NULL;
}

bool folder_is_run_file(const char *name) {
    return run_file_named(name) != NULL;
}

static bool is_for_resuming(const char *name) {
    const run_file *file = run_file_named(name);
    return file && file->is_for_resuming;
}

static file_list list_run_files(const char *folder) {
    text_value any = {""};
    for (int f = 0; f < COUNT_OF(RUN_FILES); f++)
        any = formatted("%s|%s", any.text, RUN_FILES[f].pattern);
    return folder_list(folder, formatted("@(%s)", any.text).text);
}

file_list folder_list_history(const char *folder) {
    return folder_list(folder, HISTORY_PATTERN);
}

/* An empty file has nothing to lose, and a crash of the machine can leave one. */
static bool is_stray(const char *folder, const char *name) {
    const text_value path = folder_path(folder, name);
    const run_file *file = run_file_named(name);
    struct stat there;
    if (lstat(path.text, &there) != 0 || (S_ISREG(there.st_mode) && there.st_size == 0))
        return false;
    return !file || file_kind_of(path.text) != file->kind;
}

pileus_status folder_check_file(const char *folder, const char *name, pileus_error *error) {
    if (!is_stray(folder, name))
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "%s has the name of a run's file, but no run of Pileus wrote it as it is; "
                     "name another folder, or move that file away",
                     folder_path(folder, name).text);
}

pileus_status folder_check_files(const char *folder, bool resumes, pileus_error *error) {
    AUTO(file_list_free) const file_list files = list_run_files(folder);
    const bool sets_aside = resumes && folder_has(folder, RECORD_NAME);
    for (int f = 0; f < files.count; f++) {
        const char *name = files.entries[f]->d_name;
        const bool may_stay = resumes && fnmatch(HISTORY_PATTERN, name, 0) == 0 &&
                              file_began_in_a_run(folder_path(folder, name).text);
        if (!may_stay && (!sets_aside || !is_for_resuming(name)))
            TRY(folder_check_file(folder, name, error));
    }
    return PILEUS_OK;
}

static pileus_status set_aside(const char *folder, const char *name, const messenger *messages,
                               pileus_error *error) {
    text_value other = formatted("%s.unknown-1", name);
    for (int number = 2; folder_has(folder, other.text); number++)
        other = formatted("%s.unknown-%d", name, number);
    const text_value path = folder_path(folder, name);
    if (rename(path.text, folder_path(folder, other.text).text) != 0)
        return FAIL(error, PILEUS_ERROR_WRITE, "cannot rename %s: %s", path.text, strerror(errno));
    tell_warning(messages, "%s is not as a run writes it, and is kept as %s", path.text,
                 other.text);
    return PILEUS_OK;
}

pileus_status folder_set_aside_strays(const char *folder, const messenger *messages,
                                      pileus_error *error) {
    for (const run_file *file = RUN_FILES; file->is_for_resuming; file++)
        if (is_stray(folder, file->pattern))
            TRY(set_aside(folder, file->pattern, messages, error));
    return PILEUS_OK;
}

pileus_status folder_remove(const char *folder, const char *name, pileus_error *error) {
    const text_value path = folder_path(folder, name);
    TRY(folder_check_file(folder, name, error));
    if (unlink(path.text) != 0 && errno != ENOENT)
        return FAIL(error, PILEUS_ERROR_WRITE, "cannot remove %s: %s", path.text, strerror(errno));
    return PILEUS_OK;
}

pileus_status folder_check_path(const char *folder, pileus_error *error) {
    if (strlen(folder) + NAME_MAX >= PATH_MAX)
        return BAD_INPUT(error, "the name of the output folder is too long");
    text_value copy = formatted("%s", folder);
    char *nearest = copy.text;
    struct stat found;
    while (stat(nearest, &found) != 0 && strcmp(nearest, ".") != 0)
        nearest = dirname(nearest);
    if (stat(nearest, &found) == 0 && !S_ISDIR(found.st_mode))
        return BAD_INPUT(error, "cannot write the run to %s: %s is a file; -o names a folder",
                         folder, nearest);
    if (access(nearest, W_OK | X_OK) != 0)
        return BAD_INPUT(error, "cannot write the run to %s: %s", folder, strerror(errno));
    return netcdf_check_path(folder, error);
}

folder_contents folder_survey(const char *folder) {
    folder_contents contents = {0};
    AUTO(file_list_free) const file_list files = list_run_files(folder);
    for (int f = 0; f < files.count; f++) {
        const char *name = files.entries[f]->d_name;
        struct stat file;
        if (lstat(folder_path(folder, name).text, &file) != 0)
            continue;
        contents.files++;
        contents.bytes += (double)file.st_size;
        contents.checkpoint_bytes += is_for_resuming(name) && strcmp(name, SAVED_PARCELS_NAME) != 0
                                         ? (double)file.st_size
                                         : 0.0;
    }
    return contents;
}

double folder_free_bytes(const char *folder) {
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0)
        return HUGE_VAL;
    return (double)disk.f_bavail * (double)disk.f_frsize;
}

/* HDF5 locks each file that it opens, unless the environment forbade that when it started. The
 * program sees to that, but a library leaves the environment alone. */
static pileus_status check_hdf5_locks(const char *folder, int descriptor, pileus_error *error) {
    const char *setting = getenv("HDF5_USE_FILE_LOCKING");
    if (setting && (strcmp(setting, "FALSE") == 0 || strcmp(setting, "0") == 0))
        return PILEUS_OK;
    if (flock(descriptor, LOCK_SH | LOCK_NB) == 0)
        flock(descriptor, LOCK_UN);
    else if (errno != EWOULDBLOCK && errno != ENOSYS) /* HDF5 passes over the second */
        return BAD_INPUT(error,
                         "HDF5 cannot lock files in %s (%s); start the program with "
                         "HDF5_USE_FILE_LOCKING=FALSE in its environment",
                         folder, strerror(errno));
    return PILEUS_OK;
}

pileus_status folder_lock(const char *folder, int *lock, const messenger *messages,
                          pileus_error *error) {
    *lock = -1;
    TRY(make_folders(folder, error));
    *lock = open(folder_path(folder, LOCK_NAME).text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*lock < 0)
        return BAD_INPUT(error, "cannot write in %s: %s", folder, strerror(errno));
    TRY(check_hdf5_locks(folder, *lock, error));
    if (fcntl(*lock, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}) != 0) {
        if (errno == EACCES || errno == EAGAIN)
            return BAD_INPUT(
                error, "another run is writing to %s; wait for it, or name another folder", folder);
        tell_notice(messages, "%s cannot be locked (%s); see that no other run uses it", folder,
                    strerror(errno));
    }
    AUTO(file_list_free) const file_list partial = folder_list(folder, PENDING_PREFIX "??????");
    for (int p = 0; p < partial.count; p++)
        unlink(folder_path(folder, partial.entries[p]->d_name).text);
    return PILEUS_OK;
}

/* A child of the process may have the descriptor too, so closing it would not be enough. */
void folder_unlock(int lock) {
    if (lock < 0)
        return;
    fcntl(lock, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK, .l_whence = SEEK_SET});
    close(lock);
}

bool folder_is_locked_by(const char *folder, int lock) {
    struct stat held, named;
    return fstat(lock, &held) == 0 && stat(folder_path(folder, LOCK_NAME).text, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* The checkpoints go first, so that a run that is half removed cannot be resumed with gaps. */
pileus_status folder_clear(const char *folder, pileus_error *error) {
    AUTO(file_list_free) const file_list files = list_run_files(folder);
    for (int pass = 0; pass < 2; pass++)
        for (int f = 0; f < files.count; f++) {
            const char *name = files.entries[f]->d_name;
            if ((strncmp(name, CHECKPOINT_NAME, strlen(CHECKPOINT_NAME)) == 0) == (pass == 0) &&
                strcmp(name, RECORD_NAME) != 0)
                TRY(folder_remove(folder, name, error));
        }
    return PILEUS_OK;
}

void folder_sync(const char *folder) {
    AUTO(close_descriptor) const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    fsync(descriptor); /* some file systems refuse, and have no need of it */
}
