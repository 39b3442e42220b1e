#include "tests/linalg/peers/exchange.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static size_t part_bytes(const exchange_head *head, int part) {
    const size_t n = (size_t)head->n, entries = (size_t)head->entries;
    const size_t matrix[] = {(n + 1) * sizeof(int64_t), entries * sizeof(int32_t),
                             entries * sizeof(double)};
    if (part >= PART_COLUMN_STARTS)
        return matrix[(part - PART_COLUMN_STARTS) % 3];
    return part == PART_HEAD ? sizeof *head : n * sizeof(double);
}

static pileus_status transfer(const exchange_file *file, int part, char *data, bool put,
                              pileus_error *error) {
    off_t at = 0;
    for (int earlier = 0; earlier < part; earlier++)
        at += (off_t)part_bytes(&file->head, earlier);
    for (size_t left = part_bytes(&file->head, part); left > 0;) {
        const ssize_t done = put ? pwrite(file->descriptor, data, left, at)
                                 : pread(file->descriptor, data, left, at);
        if (done <= 0)
            return FAIL(error, PILEUS_ERROR_WRITE, "the scratch file: %s",
                        done ? strerror(errno) : "it ends early");
        data += done;
        at += done;
        left -= (size_t)done;
    }
    return PILEUS_OK;
}

pileus_status exchange_put(const exchange_file *file, exchange_part part, const void *data,
                           pileus_error *error) {
    return transfer(file, (int)part, (char *)data, true, error);
}

pileus_status exchange_get(const exchange_file *file, exchange_part part, void *data,
                           pileus_error *error) {
    return transfer(file, (int)part, data, false, error);
}
