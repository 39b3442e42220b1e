/* Shuffles and deflates a chunk. */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/output/history/chunks.h"

enum { PLANES = sizeof(float), LEVEL = 1 };

/* RFC 1950's header and checksum, and RFC 1951's stored block. */
enum { HEADER_BYTES = 2, CHECKSUM_BYTES = 4, STORED_HEADER_BYTES = 5, MOST_STORED = 0xffff };

bool deflater_create(chunk_deflater *deflater, size_t count) {
    const size_t bytes = PLANES * count;
    const size_t room = HEADER_BYTES + STORED_HEADER_BYTES * CEIL_DIV(bytes, MOST_STORED) +
                        libdeflate_deflate_compress_bound(NULL, bytes) + CHECKSUM_BYTES;
    *deflater = (chunk_deflater){.count = count,
                                 .values = malloc(bytes),
                                 .last_values = malloc(bytes),
                                 .planes = malloc(bytes),
                                 .stream = malloc(room),
                                 .room = room,
                                 .compressor = libdeflate_alloc_compressor(LEVEL)};
    return deflater->values && deflater->last_values && deflater->planes && deflater->stream &&
           deflater->compressor;
}

void deflater_free(chunk_deflater *deflater) {
    free(deflater->values);
    free(deflater->last_values);
    free(deflater->planes);
    free(deflater->stream);
    libdeflate_free_compressor(deflater->compressor);
}

/* The values' first bytes, then their second bytes, and so on. */
static void shuffle(const uint8_t *restrict values, size_t count, uint8_t *restrict planes) {
    for (size_t i = 0; i < count; i++)
        for (size_t plane = 0; plane < PLANES; plane++)
            planes[plane * count + i] = values[PLANES * i + plane];
}

/* Estimates from a sample whether this plane of bytes would shrink by less than a tenth. In pure
 * noise, two bytes are equal once in 256 times. */
static bool is_noise(const uint8_t *plane, size_t count) {
    enum { STRIDE = 7, BYTE_VALUES = 256 };
    size_t seen[BYTE_VALUES] = {0}, samples = 0, pairs = 0, repeats = 0;
    for (size_t i = 1; i < count; i += STRIDE, samples++) {
        pairs += seen[plane[i]]++;
        repeats += plane[i] == plane[i - 1];
    }
    return samples >= BYTE_VALUES && 10 * repeats < samples &&
           BYTE_VALUES * pairs < samples * samples;
}

static uint8_t *store(const uint8_t *data, size_t bytes, uint8_t *out) {
    for (size_t done = 0; done < bytes; done += MOST_STORED) {
        const size_t length = LESSER(bytes - done, MOST_STORED);
        const uint8_t header[STORED_HEADER_BYTES] = {0, (uint8_t)length, (uint8_t)(length >> 8),
                                                     (uint8_t)~length, (uint8_t)(~length >> 8)};
        out = mempcpy(mempcpy(out, header, sizeof header), data + done, length);
    }
    return out;
}

/* A turbulent field's low bytes are noise, which would take most of the time and gain nothing. They
 * come first, so they go into stored blocks ahead of libdeflate's. */
static size_t compress_values(const chunk_deflater *deflater) {
    const size_t count = deflater->count, all = PLANES * count;
    const uint8_t *planes = deflater->planes;
    shuffle((const uint8_t *)deflater->values, count, deflater->planes);
    size_t noise = 0;
    while (noise + count < all && is_noise(planes + noise, count))
        noise += count;
    uint8_t *out = store(planes, noise, mempcpy(deflater->stream, "\x78\x01", HEADER_BYTES));
    out += libdeflate_deflate_compress(deflater->compressor, planes + noise, all - noise, out,
                                       deflater->room - (size_t)(out - deflater->stream));
    const uint32_t checksum = libdeflate_adler32(1, planes, all);
    for (int shift = 24; shift >= 0; shift -= 8)
        *out++ = (uint8_t)(checksum >> shift);
    return (size_t)(out - deflater->stream);
}

/* In the base state and in clear air, a chunk is mostly the same as its neighbour. */
void *deflater_run(chunk_deflater *deflater, int64_t *bytes) {
    const void *now = deflater->values, *before = deflater->last_values;
    if (deflater->length == 0 || memcmp(now, before, PLANES * deflater->count) != 0) {
        deflater->length = compress_values(deflater);
        float *spare = deflater->last_values;
        deflater->last_values = deflater->values;
        deflater->values = spare;
    }
    *bytes = (int64_t)deflater->length;
    void *copy = malloc(deflater->length);
    return copy ? memcpy(copy, deflater->stream, deflater->length) : NULL;
}
