#include "src/io/paths.h"

#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

text_value folder_path(const char *folder, const char *name) {
    const bool needs_slash = folder[0] && folder[strlen(folder) - 1] != '/';
    return formatted("%s%s%s", folder, needs_slash ? "/" : "", name);
}

bool folder_has(const char *folder, const char *name) {
    return access(folder_path(folder, name).text, F_OK) == 0;
}

bool path_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

pileus_status make_folders(const char *path, pileus_error *error) {
    for (size_t end = 1; end <= strlen(path); end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        const text_value part = formatted("%.*s", (int)end, path);
        /* On NFS, making a folder that exists can fail with EACCES or EROFS. */
        if (access(part.text, F_OK) != 0 && mkdir(part.text, 0777) != 0 && errno != EEXIST)
            return BAD_INPUT(error, "cannot make the folder %s: %s", part.text, strerror(errno));
    }
    return PILEUS_OK;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void remove_scratch(const char *folder) {
    enum { OPEN_FOLDERS = 8 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool path_resolve(const char *path, char resolved[PATH_MAX]) {
    text_value for_folder = formatted("%s", path), for_name = for_folder;
    char folder[PATH_MAX];
    return realpath(path, resolved) ||
           (errno == ENOENT && path[0] && path[strlen(path) - 1] != '/' &&
            realpath(dirname(for_folder.text), folder) &&
            snprintf(resolved, PATH_MAX, "%s/%s", folder, basename(for_name.text)) < PATH_MAX);
}

bool paths_are_same(const char *a, const char *b) {
    struct stat of_a, of_b;
    if (stat(a, &of_a) == 0 && stat(b, &of_b) == 0 && S_ISREG(of_a.st_mode))
        return of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
    char whole_a[PATH_MAX], whole_b[PATH_MAX];
    return path_resolve(a, whole_a) && path_resolve(b, whole_b) && strcmp(whole_a, whole_b) == 0;
}

file_list folder_list(const char *folder, const char *pattern) {
    file_list list = {0};
    const int all = scandir(folder, &list.entries, NULL, versionsort);
    for (int e = 0; e < all; e++)
        if (fnmatch(pattern, list.entries[e]->d_name, FNM_EXTMATCH) == 0)
            list.entries[list.count++] = list.entries[e];
        else
            free(list.entries[e]);
    return list;
}

void file_list_free(const file_list *list) {
    for (int e = 0; e < list->count; e++)
        free(list->entries[e]);
    free((void *)list->entries);
}

void close_descriptor(const int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
}

void close_stream(FILE *const *stream) {
    if (*stream)
        fclose(*stream);
}
