/* A context says where work runs: on the host's cores, or on one GPU. Microphysics and the batches
 * give the same bits whatever it says. Any number of threads may use one context at once. */
#ifndef PILEUS_CONTEXT_H
#define PILEUS_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "pileus/status.h"

typedef enum pileus_device {
    PILEUS_DEVICE_AUTO = 0, /* the GPU while it works, otherwise the host, with one notice */
    PILEUS_DEVICE_CPU = 1,
    PILEUS_DEVICE_GPU = 2 /* the GPU, or an error */
} pileus_device;

typedef enum pileus_memory {
    PILEUS_MEMORY_HOST = 0,
    PILEUS_MEMORY_DEVICE = 1 /* every array is on the context's GPU, or in managed memory */
} pileus_memory;

/* The host's instruction set. */
typedef enum pileus_isa {
    PILEUS_ISA_BEST = 0,
    PILEUS_ISA_PORTABLE = 1,
    PILEUS_ISA_AVX2 = 2,
    PILEUS_ISA_AVX512 = 3
} pileus_isa;

/* What `pileus tune` finds and `pileus devices` shows. A zero takes the default. */
typedef struct pileus_tuning {
    int tile_columns;        /* that a host thread takes at a time: 16 to 128 */
    int block_threads;       /* of a GPU kernel: a multiple of 32, up to 256 */
    int chunk_cells;         /* that pass through the GPU at a time, on each stream */
    int streams;             /* 1 to 8 */
    size_t host_below_cells; /* PILEUS_DEVICE_AUTO keeps smaller calls on host arrays on the host */
} pileus_tuning;

/* All zeros are the defaults. */
typedef struct pileus_options {
    pileus_device device;
    int gpu_index;           /* CUDA's ordinal among the visible devices */
    size_t gpu_memory_limit; /* bytes that the context may hold on the GPU; 0 for no limit */
    int threads;             /* per call; 0 for OpenMP's default */
    pileus_isa isa;
    pileus_tuning tuning;
    /* Told once why PILEUS_DEVICE_AUTO turned to the host. It must not use the context. */
    void (*notice)(const char *message, void *notice_data);
    void *notice_data;
} pileus_options;

typedef struct pileus_context pileus_context;

/* `options` may be NULL. On failure *context is NULL. A GPU must first step some known columns to
 * the host's bits, and is checked again after each piece of work. Other bits are a failure of the
 * GPU, and so is a wait of over PILEUS_GPU_TIMEOUT seconds (30, unless that variable is set). */
PILEUS_API pileus_status pileus_context_create(const pileus_options *options,
                                               pileus_context **context, pileus_error *error);

/* For one rank of a model that has its own threads, so a call uses only the calling one. The
 * variable PILEUS_DEVICE picks cpu (the default), gpu or auto. Ranks take the GPUs that they see in
 * turn, by the number on the node that their launcher gave them. `notice` may be NULL; it is also
 * told which device was taken. */
PILEUS_API pileus_status pileus_context_for_rank(void (*notice)(const char *message,
                                                                void *notice_data),
                                                 void *notice_data, pileus_context **context,
                                                 pileus_error *error);

/* Accepts NULL. Destroy the context's states first. */
PILEUS_API void pileus_context_destroy(pileus_context *context);

/* Whether the next call will run on the GPU. */
PILEUS_API bool pileus_context_uses_gpu(pileus_context *context);

/* Page-locks `count` floats of a host array, so that the GPU copies them with no staging copy on
 * the host. Under PILEUS_DEVICE_AUTO results still return through staging: a GPU that died in
 * mid-copy would otherwise leave nothing whole for the host to go on from. Without a GPU this
 * does nothing. An array must be unregistered, or the context destroyed, before it is freed. */
PILEUS_API pileus_status pileus_register(pileus_context *context, const float *array, size_t count,
                                         pileus_error *error);

/* Does nothing for an array that is not registered. */
PILEUS_API void pileus_unregister(pileus_context *context, const float *array);

#endif
