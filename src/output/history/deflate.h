/* Compresses floats to what HDF5's shuffle and deflate filters can read back, several times as fast
 * as they would. One thread uses a deflater. */
#ifndef HISTORY_DEFLATE_H
#define HISTORY_DEFLATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct chunk_deflater {
    size_t count;
    float *values; /* which the caller fills */
    uint8_t *planes, *stream;
    size_t room, length; /* of the stream; the length is 0 before the first run */
    float *last_values;  /* those that the stream holds */
    struct libdeflate_compressor *compressor;
} chunk_deflater;

/* False if memory is short. Free it whatever happens. */
bool deflater_create(chunk_deflater *deflater, size_t count);
void deflater_free(chunk_deflater *deflater);

/* The zlib stream of the values, which the caller frees. NULL if memory is short. */
void *deflater_run(chunk_deflater *deflater, int64_t *bytes);

#endif
