/* Checked allocation. Everything here is released with free(). */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

#include "base/status.h"

/* Uninitialised and aligned to a cache line. NULL, with a message, only on failure. */
void *memory_allocate(size_t count, size_t size, pileus_error *error);

/* The same, filled with zeros. */
void *memory_zeroed(size_t count, size_t size, pileus_error *error);

/* Gives back to the system the huge pages that lie wholly between `first` and `end`, whose contents
 * are lost. Returns their size in bytes. */
size_t memory_release_pages(const void *first, const void *end);

/* Sets `pointer` to `count` zeroed elements, and evaluates to a status. */
#define ALLOCATE(pointer, count, error)                                                            \
    (((pointer) = memory_zeroed((size_t)(count), sizeof *(pointer), error)) ? PILEUS_OK            \
                                                                            : PILEUS_ERROR_MEMORY)

/* The same, with the elements left unset. */
#define ALLOCATE_UNSET(pointer, count, error)                                                      \
    (((pointer) = memory_allocate((size_t)(count), sizeof *(pointer), error))                      \
         ? PILEUS_OK                                                                               \
         : PILEUS_ERROR_MEMORY)

#endif
