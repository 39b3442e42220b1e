/* A solver's part of a GPU, and the members of its lu_device. */
#ifndef GPU_LU_STATE_H
#define GPU_LU_STATE_H

#include "gpu/context.h"
#include "gpu/lu/kernels.h"
#include "gpu/lu/rates.h"
#include "linalg/device.h"

/* The main stream has the critical path. Beside it, the first BLAS_STREAMS have the large updates,
 * and the next BATCH_STREAMS a level's smaller fronts. */
enum { BLAS_STREAMS = 4, BATCH_STREAMS = 3, SIDE_STREAMS = BLAS_STREAMS + BATCH_STREAMS };
enum { COPY_STREAM = SIDE_STREAMS, MAIN_STREAM = GPU_URGENT_STREAM };
_Static_assert((int)COPY_STREAM < (int)GPU_MAX_STREAMS, "the back end has too few streams");

/* Queued work is cut into stretches, each ending at a mark, so that its results come in parts. */
enum { MOST_STRETCHES = 16 };

/* The marks: one for each side stream, two for the main stream, and one for each stretch. */
enum { LEVEL_MARK = SIDE_STREAMS, PANEL_MARK, FIRST_STRETCH_MARK };
enum { MARKS = FIRST_STRETCH_MARK + MOST_STRETCHES };

/* Factors that the device made, and still has. */
typedef struct kept_factors {
    gpu_buffer store;
    int first_segment, segments;
    size_t *block_at; /* bytes into the store, for each block of those segments */
} kept_factors;

/* The factors as the device sweeps them. The blocks, wherever they were factored, are sorted into
 * levels by their ids alone. One order serves both sides and both directions. */
typedef struct sweep_plan {
    int level_count;
    sweep_level *levels;
    gpu_buffer memory;
    sweep_pass pass[SIDES]; /* for each forward side, without the vectors */
    int products;
    const int *outer_ids[SIDES]; /* on the device: those that no block pivots on */
    int outer_count;

    gpu_buffer vectors; /* y, x and the products */
    double *results;    /* on the host, until they are known to be whole */
    size_t result_count;
} sweep_plan;

typedef struct held_front held_front;

struct lu_device_state {
    pileus_context *context;
    const gpu_backend *gpu;
    gpu_device *device;
    pileus_lu_rates rates;
    bool times_fronts;
    gpu_mark *marks[MARKS];
    size_t held_bytes, peak_bytes;

    gpu_blas *blas;
    bool blas_was_tried;
    gpu_buffer blas_workspace;

    /* Of the current factorisation. */
    bool has_worked, lacked_memory;
    pileus_error fault; /* not empty once a held front is lost */

    kept_factors kept;
    held_front *held;
    sweep_plan *sweep;
    bool sweep_is_declined; /* for these factors */
};

static inline bool state_takes_all(const lu_device_state *state) {
    return state->context->options.device == PILEUS_DEVICE_GPU;
}

/* These are for the thread that has the context's GPU. */
bool state_reserve(lu_device_state *state, gpu_buffer *buffer, size_t bytes);
void state_release(lu_device_state *state, gpu_buffer *buffer);
void state_drop_kept(lu_device_state *state);
void held_free(lu_device_state *state);
void sweep_free(lu_device_state *state);
void state_set_mark(const lu_device_state *state, int mark, int stream);
void state_follow_mark(const lu_device_state *state, int mark, int stream);

/* Whether cuBLAS should, and can, update fronts of that order. It loads it if need be. */
bool state_uses_blas(lu_device_state *state, int order);

/* On the main stream, or one of the first BLAS_STREAMS. */
void state_update_by_blas(const lu_device_state *state, const lu_elimination *work, int stream);

/* Sets the state's plan, unless the host is faster or the factors do not fit. */
pileus_status sweep_plan_create(lu_device_state *state, const lu_factors *factors, int n,
                                pileus_error *error);

/* Reserves `bytes` more after the *used ones, aligned to 256, and returns their offset. */
static inline size_t take_bytes(size_t *used, size_t bytes) {
    const size_t at = ROUND_UP(*used, 256);
    *used = at + bytes;
    return at;
}

static inline void *buffer_at(const gpu_buffer *buffer, size_t bytes) {
    return (char *)buffer->memory + bytes;
}

/* Each column of a large front starts a 32-byte sector. */
static inline ptrdiff_t sector_stride(int rows) {
    return ROUND_UP((ptrdiff_t)rows, 4);
}

/* The members of lu_device. */
pileus_status subtrees_factor(lu_device_state *state, lu_progress *progress, pileus_error *error);
bool held_is_wanted(lu_device_state *state, int order, int pivots);
bool held_take(lu_device_state *state, const lu_front *front);
void held_apply_panel(lu_device_state *state, const lu_panel *panel, panel_target target,
                      bool first_target);
void held_fetch_columns(lu_device_state *state, lu_front *front, int first_row, int first,
                        int count);
void held_release(lu_device_state *state);
pileus_status sweep_on_device(lu_device_state *state, const lu_factors *factors, sweep_kind kind,
                              const lu_vectors *vectors, bool *done, pileus_error *error);

/* The state is NULL if the context has no GPU. */
pileus_status lu_device_create(pileus_context *context, const pileus_lu_options *options,
                               lu_device *device, pileus_error *error);

#endif
