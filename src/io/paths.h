/* Paths, the names in a folder, and files that close at the end of a scope. */
#ifndef IO_PATHS_H
#define IO_PATHS_H

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"

text_value folder_path(const char *folder, const char *name);
bool folder_has(const char *folder, const char *name);
bool path_is_folder(const char *path);
pileus_status make_folders(const char *path, pileus_error *error); /* as mkdir -p */

void remove_scratch(const char *folder); /* as rm -rf, so only for one that Pileus alone fills */

/* The absolute path of a file that need not exist, though its folder must. */
bool path_resolve(const char *path, char resolved[PATH_MAX]);

/* Whether the two paths, which need not exist yet, name one file, also through any link. */
bool paths_are_same(const char *a, const char *b);

typedef struct file_list {
    struct dirent **entries;
    int count;
} file_list;

/* The names that fit a pattern of fnmatch(), with numbers in rising order. A folder that cannot be
 * read has none. */
file_list folder_list(const char *folder, const char *pattern);
void file_list_free(const file_list *list);

/* For AUTO(), where a failure to close can lose nothing. They accept a failure to open. */
void close_descriptor(const int *descriptor);
void close_stream(FILE *const *stream);

#endif
