/* Seeded damage to good files, for the tests of the readers. FUZZ_ROUNDS asks for a longer run. */
#ifndef TESTS_MUTATE_H
#define TESTS_MUTATE_H

#include <stddef.h>

#include "base/common.h"

long mutate_rounds(long usual);

/* From 0 to count - 1. Every program draws the same sequence. */
size_t mutate_below(size_t count);
#define ONE_OF(array) (array)[mutate_below(COUNT_OF(array))]

/* A number as text: small, huge, empty or at some limit. */
const char *mutate_number(void);

/* Replaces a few pieces with punctuation or numbers. The text stays within `room` bytes. */
void mutate_text(char *text, size_t room);

/* Copy a file with such damage, or with a few runs of bytes flipped, zeroed or cut off. */
void mutate_text_file(const char *from, const char *to);
void mutate_binary_file(const char *from, const char *to);

#endif
