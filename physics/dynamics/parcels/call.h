/* One kernel on a rank's parcels, as the host and the GPU both receive it. */
#ifndef PARCELS_CALL_H
#define PARCELS_CALL_H

#include <stdint.h>

#include "physics/dynamics/call.h"

/* A place is in fixed point, in cells from the domain's corner. So it is as fine at the far side of
 * the grid as at the near one, and finding its cell takes no search. Over terrain the
 * cells bend with the ground, which a parcel thus cannot enter. All zeros are an empty slot. */
typedef struct air_parcel {
    int32_t number;
    uint32_t at[AXES];
} air_parcel;

typedef enum parcel_side { SIDE_REFLECTS, SIDE_ENDS, SIDE_WRAPS } parcel_side;

typedef struct parcel_axis {
    int cells, first, count; /* of the domain; and the rank's box */
    int fraction_bits;
    parcel_side low, high;
    int is_even; /* all of the domain's cells have one width */
} parcel_axis;

/* The slots come in whole lanes of any width. */
enum { PARCEL_BLOCK = 16 };

/* What the host and the kernels tell each other. It is in pinned memory, so that a GPU's graph
 * stays the same. */
typedef struct parcel_traffic {
    int first_slot, arriving; /* the first `arriving` of `crossing` go into the slots from there */
    int leaving;              /* after a step, so many of `crossing` have left the box */
} parcel_traffic;

/* A sample's columns. Those of the call's `plain` fields follow these. */
enum { SAMPLE_U, SAMPLE_V, SAMPLE_W, SAMPLE_THETA, SAMPLE_PRESSURE, SAMPLE_EXCESS, SAMPLE_PLAIN };
enum { MOST_PLAIN_FIELDS = 1 + MOST_LOADS + AXES + 1 };

typedef enum parcel_kernel {
    ADMIT_PARCELS,
    PREDICT_PARCELS, /* with the winds at the step's start */
    MOVE_PARCELS,    /* and at its end */
    SAMPLE_PARCELS
} parcel_kernel;

typedef struct parcel_call {
    parcel_kernel kernel;
    int count, room; /* of the slots to visit, and of all. A column of floats has `room` */
    float step;
    parcel_axis axis[AXES];
    int plain_count;
    dynamics_grid grid;
    const float *wind[AXES]; /* to move over terrain, the last is that of find_level_wind() */

    air_parcel *slots;
    float *first_winds; /* a column for each axis */
    parcel_traffic *traffic;
    air_parcel *crossing; /* pinned */
    int *left;            /* counts those that leave, where the kernels run; NULL on a lone rank */

    /* For a sample, which goes to pinned memory. With `base_theta`, which is for terrain, the
     * sample leaves the sounding to the host: it has theta's departure, and the excess of pressure
     * for each unit of density. */
    const float *theta, *base_theta, *pressure, *plain[MOST_PLAIN_FIELDS];
    air_parcel *sampled;
    float *samples;
} parcel_call;

#endif
