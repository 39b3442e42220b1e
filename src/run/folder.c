#include "src/run/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "src/io/console.h"
#include "src/io/netcdf_path.h"
#include "src/io/pending_file.h"

run_path folder_path(const char *folder, const char *name) {
    run_path path;
    const bool has_slash = folder[0] && folder[strlen(folder) - 1] == '/';
    if (snprintf(path.text, PATH_MAX, "%s%s%s", folder, has_slash ? "" : "/", name) >= PATH_MAX)
        path.text[0] = '\0';
    return path;
}

bool folder_has(const char *folder, const char *name) {
    return access(folder_path(folder, name).text, F_OK) == 0;
}

static bool is_checkpoint(const char *name) {
    return strcmp(name, CHECKPOINT_NAME) == 0 || strcmp(name, PREVIOUS_NAME) == 0;
}

static bool is_output(const char *name) {
    return strcmp(name, STATS_NAME) == 0 ||
           fnmatch(HISTORY_PREFIX "???\?-?\?-??_??:??:??", name, 0) == 0; /* no trigraphs */
}

static bool is_partial(const char *name) {
    return fnmatch(PENDING_PREFIX "??????", name, 0) == 0;
}

bool folder_is_run_file(const char *name) {
    return is_checkpoint(name) || is_output(name) || strcmp(name, RECORD_NAME) == 0;
}

pileus_status folder_check_path(const char *folder, pileus_error *error) {
    if (strlen(folder) + NAME_MAX >= PATH_MAX)
        return FAIL(error, PILEUS_ERROR_INPUT, "the name of the output folder is too long");
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", folder);
    char *nearest = copy;
    struct stat found;
    while (stat(nearest, &found) != 0 && strcmp(nearest, ".") != 0)
        nearest = dirname(nearest);
    if (stat(nearest, &found) == 0 && !S_ISDIR(found.st_mode))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "cannot write the run to %s: %s is a file; -o names a folder", folder, nearest);
    if (access(nearest, W_OK | X_OK) != 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot write the run to %s: %s", folder,
                    strerror(errno));
    return netcdf_check_path(folder, error);
}

folder_contents folder_survey(const char *folder) {
    folder_contents contents = {0};
    DIR *listing = opendir(folder);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        struct stat file;
        if (!folder_is_run_file(entry->d_name) ||
            fstatat(dirfd(listing), entry->d_name, &file, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        contents.files++;
        contents.bytes += (double)file.st_size;
        contents.checkpoint_bytes += is_checkpoint(entry->d_name) ? (double)file.st_size : 0.0;
    }
    if (listing)
        closedir(listing);
    return contents;
}

double folder_free_bytes(const char *folder) {
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || disk.f_blocks == 0)
        return HUGE_VAL;
    return (double)disk.f_bavail * (double)disk.f_frsize;
}

static pileus_status remove_files(const char *folder, bool (*is_chosen)(const char *name),
                                  pileus_error *error) {
    pileus_status status = PILEUS_OK;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        if (is_chosen(entry->d_name) && unlinkat(dirfd(listing), entry->d_name, 0) != 0)
            status = FAIL(error, PILEUS_ERROR_WRITE, "cannot remove %s: %s",
                          folder_path(folder, entry->d_name).text, strerror(errno));
    if (listing)
        closedir(listing);
    return status;
}

pileus_status folder_lock(const char *folder, int *lock, pileus_error *error) {
    *lock = -1;
    TRY(make_folders(folder, error));
    *lock = open(folder_path(folder, ".pileus-lock").text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*lock < 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "cannot write in %s: %s", folder, strerror(errno));
    if (fcntl(*lock, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}) != 0) {
        if (errno == EACCES || errno == EAGAIN)
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "another run is writing to %s; wait for it, or name another folder",
                        folder);
        console_notice("%s cannot be locked (%s); see that no other run uses it", folder,
                       strerror(errno));
    }
    remove_files(folder, is_partial, NULL);
    return PILEUS_OK;
}

/* The checkpoints go first, so that a run that is half removed cannot be resumed with gaps. */
pileus_status folder_clear(const char *folder, pileus_error *error) {
    TRY(remove_files(folder, is_checkpoint, error));
    TRY(remove_files(folder, is_output, error));
    return remove_files(folder, folder_is_run_file, error);
}

void folder_sync(const char *folder) {
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor); /* some file systems refuse, and have no need of it */
        close(descriptor);
    }
}
