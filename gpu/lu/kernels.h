/* What a back end offers the sparse solver. Pointers are to device memory unless they say
 * otherwise, and matrices are column-major. Every sum has a fixed order, so a repeat gives the same
 * bits. */
#ifndef GPU_LU_KERNELS_H
#define GPU_LU_KERNELS_H

#include "base/common.h"
#include "gpu/backend.h"
#include "linalg/factors.h"

#ifdef __CUDACC__
#define HOST_AND_DEVICE static inline __host__ __device__
#else
#define HOST_AND_DEVICE static inline
#endif

/* A small front lives in shared memory, from assembly to packing. A large one lives in global
 * memory, and is factored in panels of MOST_BLOCK_PIVOTS columns, each in steps of STEP_PIVOTS. */
enum { MOST_SMALL_ORDER = 64, STEP_PIVOTS = 32, NO_JOB = -1 };

typedef struct job_entry {
    double value; /* scaled */
    int row, column;
} job_entry;

/* A job's record, zeroed at the start: whether it would delay a pivot, whether the step must search
 * for its pivots, and each pivot's swapped row. Swaps leave earlier panels alone. */
enum { RECORD_DELAYS, RECORD_UNSETTLED, RECORD_SWAPS };

/* One front. */
typedef struct front_job {
    int order, own;
    int first_child, next_sibling; /* jobs */
    ptrdiff_t stride;              /* of `front` and `update` */
    double *front;                 /* if it is large; STEP_PIVOTS spare columns follow it */
    double *update;
    double *packed; /* each panel's lu_block values, first L's side and then U's */
    const int *place;
    const job_entry *entries;
    int64_t entry_count;
    int *record;
} front_job;

/* Consecutive jobs that do not depend on each other. They are all small, or all large. */
typedef struct job_batch {
    const front_job *jobs; /* the whole table */
    int first, count;
    int most_order, most_own;
    int64_t most_entries;
    double threshold;
} job_batch;

/* The values of one side of the block whose pivots start at `first`. */
HOST_AND_DEVICE size_t packed_side_values(int order, int own, int first) {
    const size_t pivots = (size_t)LESSER(own - first, (int)MOST_BLOCK_PIVOTS);
    return pivots * (size_t)(order - first) - pivots * (pivots - 1) / 2;
}

/* The values of both sides of the blocks before that one. */
HOST_AND_DEVICE size_t packed_values_before(int order, int first) {
    return (size_t)first * (2 * (size_t)order - (size_t)first + 1);
}

/* Factored columns applied to other columns, in the three steps of lu_panel. Both start at the row
 * of the first pivot, which `swaps` counts as `first_row`. */
typedef struct lu_elimination {
    const double *panel;
    double *target;
    ptrdiff_t panel_stride, stride;
    const int *swaps;
    int first_row, pivots, rows, columns;
} lu_elimination;

/* A step is applied to the rest of its panel, and a panel to the rest of its front. */
typedef enum job_stage { STAGE_STEP, STAGE_PANEL } job_stage;

/* It has no columns if the job's pivots end before `first`. */
HOST_AND_DEVICE lu_elimination job_elimination(const front_job *job, job_stage stage, int first) {
    const int width = stage == STAGE_STEP ? (int)STEP_PIVOTS : (int)MOST_BLOCK_PIVOTS;
    const int panel_end = (first / MOST_BLOCK_PIVOTS + 1) * MOST_BLOCK_PIVOTS;
    const int end = stage == STAGE_STEP ? LESSER(job->own, panel_end) : job->order;
    lu_elimination made = {job->front, job->front, job->stride, job->stride, job->record, first, 0,
                           0,          0};
    if (first >= job->own)
        return made;
    made.pivots = LESSER(width, job->own - first);
    made.panel = job->front + first * (job->stride + 1);
    made.target = job->front + first * (job->stride + 1) + made.pivots * job->stride;
    made.swaps = job->record + RECORD_SWAPS + first;
    made.rows = job->order - first;
    made.columns = end - first - made.pivots;
    return made;
}

/* One stage of each of `count` jobs. If `jobs` is NULL, it is the one elimination `single`. */
typedef struct elimination_set {
    const front_job *jobs;
    int count;
    job_stage stage;
    int first;
    lu_elimination single;
    int most_rows, most_columns; /* that the update changes */
} elimination_set;

/* to[i + j * columns] = from[j + i * stride], for i < columns and j < rows. */
typedef struct lu_transposition {
    double *to;
    const double *from;
    ptrdiff_t stride;
    int rows, columns;
} lu_transposition;

/* An lu_block. Each side's ids are in one list. */
typedef struct sweep_block {
    int pivots, rest;
    int first_pivot, first_product; /* counted over the blocks before it */
    const double *values[SIDES];
    const int *ids[SIDES];
} sweep_block;

/* GPU_WARP rows of a block's rectangle. */
typedef struct sweep_strip {
    int block, first_row;
} sweep_strip;

/* Consecutive blocks that do not depend on each other. The `narrow` ones come first, and have at
 * most GPU_WARP pivots. */
typedef struct sweep_level {
    int first_block, blocks, narrow;
    int first_pivot, pivots;
    int first_strip, strips;
} sweep_level;

enum { SWEEP_WIDTH = 4 };

/* A sweep of up to SWEEP_WIDTH vectors, from `first_vector` on. Going forward, each rectangle
 * stores its products, and the block that pivots on an id collects the products for that id. */
typedef struct sweep_pass {
    const sweep_block *blocks;
    const sweep_strip *strips;
    const int *block_of_pivot;
    const int *source_start, *sources; /* of the forward side: for each id, its products */
    double *products;
    double *y, *x;
    int count, first_vector, forward_side;
} sweep_pass;

typedef struct gpu_blas gpu_blas;

/* Memory for the calls of one stream. It is aligned to 256 bytes. */
typedef struct blas_workspace {
    void *memory;
    size_t bytes;
} blas_workspace;

struct gpu_lu_kernels {
    /* Assembles, factors and packs. */
    void (*factor_small)(gpu_device *device, const job_batch *batch, int stream);

    /* For large fronts. A step factors its own columns, and swaps the panel's earlier ones. */
    void (*assemble)(gpu_device *device, const job_batch *batch, int stream);
    void (*factor_step)(gpu_device *device, const job_batch *batch, int first, int stream);
    void (*pack)(gpu_device *device, const job_batch *batch, int stream);

    /* An elimination's swaps and rows of U, and then its update. */
    void (*solve_rows)(gpu_device *device, const elimination_set *set, int stream);
    void (*update)(gpu_device *device, const elimination_set *set, int stream);
    void (*transpose)(gpu_device *device, const lu_transposition *transposition, int stream);

    /* The same update by the vendor's library. Opening loads it, and gives NULL if it cannot. */
    gpu_blas *(*open_blas)(gpu_device *device);
    void (*close_blas)(gpu_blas *blas); /* accepts NULL */
    void (*update_by_blas)(gpu_blas *blas, const lu_elimination *elimination,
                           blas_workspace workspace, int stream);

    /* `collect` ends a forward sweep, at the ids that no block pivots on. */
    void (*forward)(gpu_device *device, const sweep_pass *pass, const sweep_level *level,
                    int stream);
    void (*collect)(gpu_device *device, const sweep_pass *pass, const int *ids, int count,
                    int stream);
    void (*backward)(gpu_device *device, const sweep_pass *pass, const sweep_level *level,
                     int stream);
};

#endif
