/* One piece of WSM5 work, as the host and the GPU kernels both receive it. */
#ifndef WSM5_CALL_H
#define WSM5_CALL_H

#include <stdbool.h>
#include <stdint.h>

#include "physics/microphysics/wsm5/coefficients.h"

/* Raise it when the kernels' speed changes, so that stored rates are measured again. */
enum { WSM5_KERNEL_VERSION = 2 };

typedef enum wsm5_array {
    /* read and written */
    WSM5_THETA,
    WSM5_QV,
    WSM5_QC,
    WSM5_QR,
    WSM5_QI,
    WSM5_QS,
    WSM5_PRECIPITATION,
    WSM5_SNOWFALL,
    /* written */
    WSM5_STEP_PRECIPITATION,
    WSM5_STEP_SNOWFALL,
    WSM5_FROZEN_FRACTION,
    WSM5_REFLECTIVITY,
    WSM5_CLOUD_RADIUS,
    WSM5_ICE_RADIUS,
    WSM5_SNOW_RADIUS,
    /* read */
    WSM5_DENSITY,
    WSM5_PRESSURE,
    WSM5_EXNER,
    WSM5_THICKNESS,
    WSM5_ARRAYS
} wsm5_array;

typedef struct wsm5_call {
    float *array[WSM5_ARRAYS]; /* NULL where an optional one is absent */
    pileus_grid grid;
    int steps;    /* 0 only from wsm5_call_diagnostics() */
    int substeps; /* in each step */
    bool conserve;
    wsm5_coefficients co;
} wsm5_call;

/* A workspace holds, for each level, these lanes for the fall-out of one species... */
enum {
    WSM5_WORK_THICKNESS,
    WSM5_WORK_MASS,
    WSM5_WORK_SPEED,
    WSM5_WORK_INTERCEPT,
    WSM5_WORK_SIZE,
    WSM5_WORK_DROP = WSM5_WORK_SIZE, /* a size gives a speed, and then makes way for its drop */
    WSM5_WORK_DENSITY_FACTOR,
    WSM5_WORK_ARRIVED = WSM5_WORK_DENSITY_FACTOR, /* once the speeds are final */
    WSM5_WORK_ARRAYS
};

/* ...on this many more levels below the ground and above the top. */
enum { WSM5_WORK_MARGIN = 3 };

/* What the host's first look at a lane of cells found, as a bit for each. */
typedef struct wsm5_marks {
    uint16_t moist; /* has cloud, or may be saturated */
    uint16_t rain, snow, ice;
} wsm5_marks;

static inline bool wsm5_is_surface(int array) {
    return array >= WSM5_PRECIPITATION && array <= WSM5_FROZEN_FRACTION;
}

static inline bool wsm5_is_read(int array) {
    return array <= WSM5_SNOWFALL || array >= WSM5_DENSITY;
}

static inline bool wsm5_is_written(int array) {
    return array < WSM5_DENSITY;
}

static inline bool wsm5_is_diagnostic(int array) {
    return array >= WSM5_REFLECTIVITY && array <= WSM5_SNOW_RADIUS;
}

static inline bool wsm5_has_diagnostics(const wsm5_call *call) {
    return call->array[WSM5_REFLECTIVITY] || call->array[WSM5_CLOUD_RADIUS] ||
           call->array[WSM5_ICE_RADIUS] || call->array[WSM5_SNOW_RADIUS];
}

/* Lanes of workspace for a tile that is `groups` lanes wide. With sub-steps, each cell also keeps
 * the two quantities that are frozen for the step. */
static inline size_t wsm5_work_lanes(const wsm5_call *call, int groups) {
    const size_t levels = (size_t)call->grid.nz;
    const size_t frozen = call->substeps > 1 ? 2 * levels * (size_t)groups : 0;
    return (levels + (size_t)2 * WSM5_WORK_MARGIN) * WSM5_WORK_ARRAYS + frozen;
}

#endif
