/* What the solver asks of a GPU. The device decides what is worth taking, and the host does the
 * rest. Only the thread that called the solver uses it. */
#ifndef LINALG_DEVICE_H
#define LINALG_DEVICE_H

#include "linalg/analysis/analysis.h"
#include "linalg/factor/front.h"
#include "pileus/lu.h"

/* A factorisation, as far as it has come on this rank. */
typedef struct lu_progress {
    const lu_analysis *analysis;
    const double *values; /* the caller's */
    double threshold;     /* a pivot's least share of the largest entry left in its column */
    bool *is_pending;     /* for each node: it is this rank's alone, and not yet factored */
    lu_update **updates;  /* for each node, until its parent takes it; NULL if there is none */
    lu_factors *factors;
    pileus_lu_size_class *by_size;
} lu_progress;

static inline int size_class_of(int order) {
    int class_index = 0;
    while (class_index < PILEUS_LU_SIZE_CLASSES - 1 && order > 16 << class_index)
        class_index++;
    return class_index;
}

/* Some columns of a front that a panel is applied to, and where their rows of U go. */
typedef struct panel_target {
    int first, count;
    double *upper; /* transposed: a row for each of these columns, and a column for each pivot */
    ptrdiff_t upper_stride;
} panel_target;

/* Vectors by id, interleaved: vector v has its id i at [i * count + v]. The forward sweep goes
 * through the blocks with side `forward_side`. For each it solves the triangle in place in y, at
 * that side's pivot ids, and subtracts the rectangle's product from y at the other ids. The
 * backward sweep goes back through them with the other side, transposed: from y at the forward
 * side's pivot ids, and x at its own other ids, it sets x at its own pivot ids. */
typedef struct lu_vectors {
    int n, count;
    int forward_side;
    double *y, *x;
} lu_vectors;

typedef enum sweep_kind { SWEEP_FORWARD = 1, SWEEP_BACKWARD = 2, SWEEP_BOTH = 3 } sweep_kind;

typedef struct lu_device_state lu_device_state;

typedef struct lu_device {
    lu_device_state *state;

    /* Brackets a factorisation, and drops whatever the device kept of the one before. If `begin`
     * gives false, the host does it all and `end` is not called. After a fault in between, the
     * device's results are rubbish but the calls still return. `end` then gives the error or, if
     * the context may fall back, sets *redo. */
    bool (*begin)(lu_device_state *state);
    pileus_status (*end)(lu_device_state *state, bool *redo, pileus_error *error);

    /* Before the host starts: factors some whole subtrees of the pending nodes, and stops short of
     * any front that would delay a pivot. It appends their segments, clears their `is_pending`,
     * adds to `by_size`, and leaves the updates that the other nodes need. */
    pileus_status (*factor_subtrees)(lu_device_state *state, lu_progress *progress,
                                     pileus_error *error);

    /* A front whose panels the host factors. `wants_front` says whether one of that size is worth
     * holding. `hold_front` copies it to the device, unless there is no room. `apply_panel` queues
     * the panel's three steps, and has read the panel when it returns; `first_target` says that it
     * is a new one. `fetch_columns` waits for what was queued on those columns, and copies them
     * back from `first_row` down. The rows of U are complete after `release_front`. */
    bool (*wants_front)(lu_device_state *state, int order, int pivots);
    bool (*hold_front)(lu_device_state *state, const lu_front *front);
    void (*apply_panel)(lu_device_state *state, const lu_panel *panel, panel_target target,
                        bool first_target);
    void (*fetch_columns)(lu_device_state *state, lu_front *front, int first_row, int first,
                          int count);
    void (*release_front)(lu_device_state *state);

    /* Sweeps through all the segments that are not shared. Unless
     * it sets *done, it has changed neither y nor x. After SWEEP_BOTH, y is undefined. */
    pileus_status (*sweep)(lu_device_state *state, const lu_factors *factors, sweep_kind kind,
                           const lu_vectors *vectors, bool *done, pileus_error *error);

    /* For a device whose results were wrong. If the context may fall back, it does. */
    pileus_status (*reject)(lu_device_state *state, const pileus_error *cause, pileus_error *error);

    /* Drops what it kept of the factors, which are about to be freed. */
    void (*forget)(lu_device_state *state);
    double (*peak_bytes)(const lu_device_state *state);
    void (*destroy)(lu_device_state *state);
} lu_device;

/* The host's side of a context. */
typedef struct lu_host {
    int threads;
    pileus_isa isa;
    int repeats; /* above 1, it takes that many times longer, to imitate a slower device */
} lu_host;

/* The rest of pileus_lu_create(). The solver owns the device, even after a failure. One with no
 * state is none. */
pileus_status lu_solver_create(lu_host host, lu_device device, const pileus_lu_options *options,
                               pileus_lu **lu, pileus_error *error);

#endif
