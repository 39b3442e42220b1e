/* A pending file into which every rank writes its own bytes. Unlike Open MPI's, these writes report
 * a full disk. */
#ifndef IO_SHARED_FILE_H
#define IO_SHARED_FILE_H

#include <stdint.h>

#include "src/io/pending_file.h"
#include "src/parallel/team.h"

/* Collective. Rank 0 makes or commits the file, and every rank knows its names. */
pileus_status pending_begin_together(pending_file *file, const rank_team *team, const char *path,
                                     pileus_error *error);
pileus_status pending_commit_together(const pending_file *file, const rank_team *team,
                                      pileus_error *error);

typedef struct shared_file {
    const rank_team *team;
    pending_file pending;
    int descriptor; /* -1 until this rank first writes */
    int cause;      /* errno of its first failure */
} shared_file;

/* Collective. After it succeeds, end with shared_finish(). */
pileus_status shared_begin(shared_file *file, const rank_team *team, const char *path,
                           pileus_error *error);

/* A failure waits for shared_finish(), so that the ranks stay in step. */
void shared_write(shared_file *file, const void *data, size_t bytes, int64_t offset);

/* Collective. Brings every rank's bytes to the disk, ready for pending_commit() by rank 0. If that
 * fails, or `status` is a failure on any rank, it removes the file. */
pileus_status shared_finish(shared_file *file, pileus_status status, pileus_error *error);

/* As pwrite() and pread(), of all the bytes. They give 0 or errno, which past the end is EIO. */
int write_whole(int descriptor, const void *data, size_t bytes, int64_t offset);
int read_whole(int descriptor, void *data, size_t bytes, int64_t offset);

#endif
