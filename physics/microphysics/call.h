/* One piece of a scheme's work, as the host's and the GPU's kernels both receive it. */
#ifndef MICROPHYSICS_CALL_H
#define MICROPHYSICS_CALL_H

#include "base/strided.h"
#include "physics/microphysics/scheme.h"

/* Raise it when the default scheme's speed changes, so that stored rates are measured again. */
enum { MICROPHYSICS_KERNEL_VERSION = 2 };

enum { MP_MAX_LEVELS = 100000, MOST_COEFFICIENTS = 96 };
#define MP_MAX_DT 86400.0f

typedef enum hail_choice { HAIL_AS_USUAL, HAIL_ON, HAIL_OFF } hail_choice;

typedef struct microphysics_settings {
    float dt;      /* seconds */
    bool conserve; /* keep each column's water, which WRF does not */
    hail_choice hail;
    float parameter[MOST_SCHEME_PARAMETERS]; /* in the scheme's order; 0 takes the usual value */
} microphysics_settings;

static inline bool microphysics_has_hail(const microphysics_scheme *scheme, hail_choice hail) {
    return hail == HAIL_AS_USUAL ? scheme->usually_hail : hail == HAIL_ON;
}

typedef struct microphysics_call {
    const microphysics_scheme *scheme; /* on the host, so a GPU's kernel cannot read it */
    float *array[MOST_MP_ARRAYS];      /* a total, an output or a rate may be NULL */
    pileus_grid grid;
    int steps;    /* 0 only from microphysics_diagnostics() */
    int substeps; /* in each step */
    float h;      /* a sub-step, in seconds */
    bool conserve;
    float coefficients[MOST_COEFFICIENTS]; /* the scheme's own */
} microphysics_call;

/* Completes a call whose scheme, arrays and grid are set, so that it takes one step. Refuses a grid
 * or settings that the scheme cannot take. */
pileus_status microphysics_prepare(microphysics_call *call, const microphysics_settings *settings,
                                   pileus_error *error);

static inline bool microphysics_has_diagnostics(const microphysics_call *call) {
    for (int a = 0; a < MP_ROWS + call->scheme->field_count; a++)
        if (call->array[a] && array_is_diagnostic(call->scheme, a))
            return true;
    return false;
}

static inline bool microphysics_has_rates(const microphysics_call *call) {
    for (int a = MP_ROWS + call->scheme->field_count; a < array_count(call->scheme); a++)
        if (call->array[a])
            return true;
    return false;
}

/* Sets one of the scheme's numbers from its mass, in the host arrays of a prepared call. */
void microphysics_supply_number(const microphysics_call *call, scheme_number arrays);

/* No step: only the diagnostics, which leave the surface arrays and the rates alone. */
microphysics_call microphysics_diagnostics(const microphysics_call *call);

/* The same work, on the columns of `box` alone. */
microphysics_call microphysics_part(const microphysics_call *call, column_box box);

/* The same work on compact arrays, which take microphysics_compact_floats() of `memory`. */
microphysics_call microphysics_compact(const microphysics_call *call, float *memory);
size_t microphysics_compact_floats(const microphysics_call *call);

/* Plans the copy of one array between two calls with grids of the same size. */
strided_copy microphysics_array_copy(const microphysics_call *to, const microphysics_call *from,
                                     int array);

#endif
