/* The hash of a file's bytes, as hash_bytes() gives it, without holding the file in memory. */
#ifndef IO_FILE_HASH_H
#define IO_FILE_HASH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* It also copies the file to `copy`, unless that is NULL. False if reading or writing fails. */
bool file_hash(const char *path, FILE *copy, uint64_t *hash);

bool file_has_hash(const char *path, uint64_t hash);

#endif
