#include "src/io/file_hash.h"

#include "base/statistics.h"
#include "src/io/paths.h"

bool file_hash(const char *path, FILE *copy, uint64_t *hash) {
    AUTO(close_stream) FILE *file = fopen(path, "rb");
    char piece[1 << 16];
    *hash = HASH_OF_NOTHING;
    while (file && !feof(file) && !ferror(file)) {
        const size_t bytes = fread(piece, 1, sizeof piece, file);
        *hash = hash_bytes(*hash, piece, bytes);
        if (copy && fwrite(piece, 1, bytes, copy) != bytes)
            return false;
    }
    return file && !ferror(file);
}

bool file_has_hash(const char *path, uint64_t hash) {
    uint64_t found = 0;
    return file_hash(path, NULL, &found) && found == hash;
}
