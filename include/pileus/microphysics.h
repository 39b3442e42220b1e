/* Cloud microphysics on a program's own arrays: WSM5, WSM6 and Morrison's two-moment scheme, as WRF
 * computes them. Schemes, arrays and parameters go by name, and each scheme lists its own. Names
 * must match in case. Units are SI, except that precipitation is in mm. */
#ifndef PILEUS_MICROPHYSICS_H
#define PILEUS_MICROPHYSICS_H

#include <stdbool.h>

#include "pileus/context.h"
#include "pileus/grid.h"
#include "pileus/status.h"

#define PILEUS_MICROPHYSICS_MAX_LEVELS 100000
#define PILEUS_MICROPHYSICS_MAX_DT 86400.0f

/* NULL values are the same as leaving the array out. A fixed array is only read. */
typedef struct pileus_array {
    const char *name;
    float *values;
} pileus_array;

/* Separate arrays in any order, all laid out by one pileus_grid. Their values are not checked: they
 * must be finite, and theta and the fixed arrays positive. A NaN in an advanced array stays. */
typedef struct pileus_microphysics_fields {
    const pileus_array *arrays;
    int count;
    pileus_memory memory;
} pileus_microphysics_fields;

typedef struct pileus_parameter {
    const char *name;
    float value; /* one that is out of its range is refused */
} pileus_parameter;

/* Whether the scheme's graupel is hail. */
typedef enum pileus_hail {
    PILEUS_HAIL_AS_USUAL = 0, /* as in WRF: for Morrison, and not for WSM6 */
    PILEUS_HAIL_ON = 1,
    PILEUS_HAIL_OFF = 2
} pileus_hail;

/* After the scheme and dt, zeros are the defaults. */
typedef struct pileus_microphysics_settings {
    const char *scheme; /* "wsm5", "wsm6" or "morrison" */
    float dt;           /* seconds */
    bool no_conserve;   /* make and lose water as WRF does, where Pileus keeps each column's */
    pileus_hail hail;
    const pileus_parameter *parameters; /* the others have WRF's values; the hail key is one too */
    int parameter_count;
} pileus_microphysics_settings;

/* One step, finished on return. Threads may call it at once on different columns.
 *
 * Host arrays pass through a GPU in chunks, so they may be larger than its memory. Work on device
 * arrays follows what is queued on CUDA's default stream, and never falls back to the host. A
 * call that uses the GPU makes it the thread's current CUDA device. After PILEUS_ERROR_DEVICE the
 * arrays may be partly advanced; after any other error they are unchanged, except when the host
 * runs out of memory while it takes over from a failed GPU. */
PILEUS_API pileus_status pileus_microphysics(pileus_context *context, const pileus_grid *grid,
                                             const pileus_microphysics_fields *fields,
                                             const pileus_microphysics_settings *settings,
                                             pileus_error *error);

/* With no step: fills only the outputs by cell among host arrays, such as the reflectivity. */
PILEUS_API pileus_status pileus_microphysics_diagnose(pileus_context *context,
                                                      const pileus_grid *grid,
                                                      const pileus_microphysics_fields *fields,
                                                      const pileus_microphysics_settings *settings,
                                                      pileus_error *error);

/* Refuses values that no atmosphere has, NaN among them, and columns that are upside down. It looks
 * at whichever host arrays are given, and names the cell. */
PILEUS_API pileus_status pileus_microphysics_check(const pileus_grid *grid,
                                                   const pileus_microphysics_fields *fields,
                                                   const pileus_microphysics_settings *settings,
                                                   pileus_error *error);

/* For a start that lacks the host array `name`: sets it from the others among `fields`. The Exner
 * function follows from the pressure; the density from those two, theta and qv; and a number of
 * particles from its mass and the density. */
PILEUS_API pileus_status pileus_microphysics_supply(const pileus_grid *grid,
                                                    const pileus_microphysics_fields *fields,
                                                    const pileus_microphysics_settings *settings,
                                                    const char *name, pileus_error *error);

/* For a start that lacks numbers of particles: sets each number among `fields` to a likely one for
 * its mass. It needs only those masses and the density, on the host, and writes nothing else. */
PILEUS_API pileus_status pileus_microphysics_numbers(const pileus_grid *grid,
                                                     const pileus_microphysics_fields *fields,
                                                     const pileus_microphysics_settings *settings,
                                                     pileus_error *error);

/* Host arrays whose contents stay on the GPU from step to step, if they fit there. The arrays
 * belong to the state until it is destroyed: read them only after a fetch, and never write them.
 * The names and lists are not kept. If the GPU fails under PILEUS_DEVICE_AUTO, the host repeats the
 * steps since the arrays were last whole. One thread at a time may use a state. After an error,
 * destroy it. */
typedef struct pileus_microphysics_state pileus_microphysics_state;

PILEUS_API pileus_status pileus_microphysics_state_create(
    pileus_context *context, const pileus_grid *grid, const pileus_microphysics_fields *fields,
    const pileus_microphysics_settings *settings, pileus_microphysics_state **state,
    pileus_error *error);

/* The same bits as `steps` calls of pileus_microphysics. */
PILEUS_API pileus_status pileus_microphysics_state_advance(pileus_microphysics_state *state,
                                                           int steps, pileus_error *error);

/* Brings the host arrays up to date. */
PILEUS_API pileus_status pileus_microphysics_state_fetch(pileus_microphysics_state *state,
                                                         pileus_error *error);

/* Accepts NULL. It does not fetch. */
PILEUS_API void pileus_microphysics_state_destroy(pileus_microphysics_state *state);

/* What the schemes have. Their strings are static. */

typedef struct pileus_scheme_info {
    const char *name, *title;
    int mp_physics;       /* its number in WRF */
    const char *hail_key; /* WRF's name for its hail switch; NULL if it has no graupel */
    bool usually_hail;
} pileus_scheme_info;

/* The first two are required. */
typedef enum pileus_array_role {
    PILEUS_ARRAY_FIXED = 0,
    PILEUS_ARRAY_ADVANCED = 1,
    PILEUS_ARRAY_TOTAL = 2,  /* on the ground: each step adds to it */
    PILEUS_ARRAY_OUTPUT = 3, /* of the last step, or of the state after it */
    PILEUS_ARRAY_RATE = 4    /* each step adds what one process moved: start it at 0, and divide it
                                by the time that has passed */
} pileus_array_role;

typedef struct pileus_array_info {
    const char *name, *units, *description;
    const char *wrf_name; /* in WRF's files, or NULL; their T is theta - 300 K */
    pileus_array_role role;
    bool by_column;
    const char *mass;      /* of a number of particles; otherwise NULL */
    const char *from, *to; /* the arrays that a rate takes from and gives to; either may be NULL */
} pileus_array_info;

typedef struct pileus_parameter_info {
    const char *name, *units;
    float usual, usual_with_hail, low, high;
} pileus_parameter_info;

/* Each counts from 0, and is false past the last entry or for a scheme that does not exist. */
PILEUS_API bool pileus_scheme_at(int index, pileus_scheme_info *info);
PILEUS_API bool pileus_scheme_array(const char *scheme, int index, pileus_array_info *info);
PILEUS_API bool pileus_scheme_parameter(const char *scheme, int index, pileus_parameter_info *info);

#endif
