/* The HDF5 file of saved factors: a header, and flat arrays that are written or read from start to
 * end. See docs/formats.md. */
#ifndef SAVED_ARCHIVE_H
#define SAVED_ARCHIVE_H

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/status.h"

typedef enum saved_array {
    ARRAY_ROWS,
    ARRAY_COLUMNS,
    ARRAY_ROW_SCALES,
    ARRAY_COLUMN_SCALES,
    ARRAY_SUBTREE_BLOCKS,
    ARRAY_SUBTREE_ENDS,
    ARRAY_BLOCK_PIVOTS,
    ARRAY_BLOCK_LISTED,
    ARRAY_BLOCK_BORDER,
    ARRAY_IDS,
    ARRAY_VALUES,
    SAVED_ARRAYS
} saved_array;

/* An element is a double or else an int. */
bool array_is_real(saved_array array);

static inline size_t array_element_bytes(saved_array array) {
    return array_is_real(array) ? sizeof(double) : sizeof(int);
}

typedef struct saved_header {
    int64_t order, matrix_entries;
    uint64_t pattern_hash, value_hash;
    int64_t ordering, fronts, largest_front, entries, delayed_pivots, refactored_carefully;
    double flops, condition;
    int64_t length[SAVED_ARRAYS];
} saved_header;

typedef struct archive_array {
    hid_t dataset;
    int64_t done, length;
    uint64_t sum; /* of the bits of the elements that are done */
} archive_array;

/* Its first failure sticks, and makes all later transfers do nothing. */
typedef struct saved_archive {
    const char *path;
    bool writing;
    pileus_status status;
    pileus_error *error;

    bool is_begun; /* the path is a plain file that has been changed */
    bool hdf5_failed;
    hid_t file;
    archive_array array[SAVED_ARRAYS];
    H5E_auto2_t printer; /* the caller's, which is off until the archive is closed */
    void *printer_data;
} saved_archive;

/* Close it whatever happens. Creating claims all the space first. The lengths that opening finds
 * are no more than the file can hold. */
void archive_create(saved_archive *archive, const char *path, const saved_header *header,
                    pileus_error *error);
void archive_open(saved_archive *archive, const char *path, saved_header *header,
                  pileus_error *error);

/* Writes or reads the array's next elements. */
void archive_transfer(saved_archive *archive, saved_array array, void *data, int64_t count);

/* Returns the caller's failure, or else its own. A file that was not written whole is removed. */
pileus_status archive_close(saved_archive *archive, pileus_status status);

#endif
