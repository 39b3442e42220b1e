/* For the tests that damage NetCDF-4 files. */
#ifndef TESTS_HDF5_HEAP_H
#define TESTS_HDF5_HEAP_H

#include <string.h>

#include "tests/support/suite.h"

enum { MOST_BYTES = 1 << 20 };

static inline size_t read_bytes(const char *path, char *bytes) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    const size_t size = fread(bytes, 1, MOST_BYTES, file);
    fclose(file);
    return size;
}

/* HDF5 keeps no checksum of its global heaps, which link NetCDF-4's variables to their dimensions,
 * and damage there can crash that library. */
static inline bool is_heap_damaged(const char *original, const char *copy) {
    enum { HEAP_BYTES = 4096 };
    static char good[MOST_BYTES], bad[MOST_BYTES];
    const size_t size = read_bytes(original, good), left = read_bytes(copy, bad);
    for (const char *heap = good;
         (heap = memmem(heap, size - (size_t)(heap - good), "GCOL", strlen("GCOL"))); heap++)
        if (left >= (size_t)(heap - good) + HEAP_BYTES &&
            memcmp(heap, bad + (heap - good), HEAP_BYTES) != 0)
            return true;
    return false;
}

#endif
