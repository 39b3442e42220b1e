/* A microphysics scheme, as the rest of the program sees it. A scheme is a folder, which a line of
 * physics/CMakeLists.txt names. The folder NAME holds:
 *
 *   scheme.c  its record, NAME_scheme;
 *   kernel.h  work_lanes(), step_tile() and write_diagnostics(), on the lane type, and
 *             GPU_THREADS, the threads among which a GPU's multiprocessor shares its registers. The
 *             build makes the host's kernels of them (common/kernel.c) and the GPU's (gpu/cuda). */
#ifndef MICROPHYSICS_SCHEME_H
#define MICROPHYSICS_SCHEME_H

#include "base/field.h"

enum {
    MOST_SCHEMES = 8,
    MOST_SCHEME_FIELDS = 24,
    MOST_SCHEME_RATES = 120,
    MOST_SCHEME_PARAMETERS = 40
};

/* The arrays that every scheme works on. Row r of a scheme's fields is array MP_ROWS + r, and its
 * rates follow its fields. Theta and vapour come last, so that a kernel can loop from them on
 * through its own species. */
enum {
    MP_DENSITY, /* of dry air */
    MP_PRESSURE,
    MP_EXNER,
    MP_THICKNESS,
    MP_REFLECTIVITY,
    MP_THETA,
    MP_QV,
    MP_ROWS,
    MOST_MP_FIELDS = MP_ROWS + MOST_SCHEME_FIELDS,
    MOST_MP_ARRAYS = MOST_MP_FIELDS + MOST_SCHEME_RATES,
    NO_ARRAY = -1
};

/* A physical constant that a caller may set. Schemes use one name for one quantity. */
typedef struct scheme_parameter {
    const char *name, *units;
    float usual, low, high; /* low is above 0 */
    float with_hail;        /* the usual value where the graupel is hail; 0 if it is the same */
    bool is_key;            /* false for one that belongs to the model around the scheme */
} scheme_parameter;

/* What a process takes from one array and gives to another, either of which may be NO_ARRAY. Latent
 * heating gives to MP_THETA. So an array's change is the sum of the rates to it, less the sum of
 * those from it. Each step adds its amount, in the units of the arrays. The field's units are those
 * of the mean rate, which is that sum over the time that has passed. */
typedef struct scheme_rate {
    field_info field;
    int from, to;
} scheme_rate;

/* The arrays of a species that has two moments. */
typedef struct scheme_number {
    int number, mass;
} scheme_number;

typedef struct host_kernel host_kernel;

typedef struct microphysics_scheme {
    const char *name;  /* of its folder, and in commands */
    const char *title; /* in messages */
    int mp_physics;    /* its number in WRF */

    /* The fields beyond theta and vapour: carried ones, totals and outputs. An output by column
     * describes the last step, and an output by cell is a diagnostic of the final state. */
    const field_info *fields;
    int field_count;
    const char *const *wrf_descriptions; /* by row, where WRF has other words; may be NULL */

    /* By cell, for a caller who passes arrays. */
    const scheme_rate *rates;
    int rate_count;

    const scheme_parameter *parameters;
    int parameter_count;

    /* WRF's name for the switch that makes the graupel hail, or NULL, and its default. */
    const char *hail_key;
    bool usually_hail;

    const scheme_number *numbers;
    int number_count;
    /* A likely number of particles in a kg of air of that density, for q of the array `mass`. */
    float (*likely_number)(const float *coefficients, int mass, float q, float density);

    /* A step is cut into equal sub-steps of about this many seconds. */
    float substep;

    /* Fills a call's coefficients for a sub-step of h seconds. The parameters are in range. */
    void (*set_coefficients)(const float *parameters, float h, float *coefficients);

    /* HOST_KERNELS(name). The GPU's kernels are in the CUDA module, which is loaded at run time,
     * and knows them by the scheme's name. */
    const host_kernel *portable, *avx2, *avx512, *avx2_with_rates;
} microphysics_scheme;

#define DECLARE_HOST_KERNELS(name)                                                                 \
    extern const host_kernel name##_kernel_portable, name##_kernel_avx2, name##_kernel_avx512,     \
        name##_kernel_rates_avx2
#ifdef __x86_64__
#define HOST_KERNELS(name)                                                                         \
    .portable = &name##_kernel_portable, .avx2 = &name##_kernel_avx2,                              \
    .avx512 = &name##_kernel_avx512, .avx2_with_rates = &name##_kernel_rates_avx2
#else
#define HOST_KERNELS(name) .portable = &name##_kernel_portable
#endif

/* In the order of physics/CMakeLists.txt, and then NULL. The first is the default. */
const microphysics_scheme *scheme_at(int index);

/* NULL if there is none. */
const microphysics_scheme *scheme_named(const char *name);
const microphysics_scheme *scheme_numbered(int mp_physics);

static inline int array_count(const microphysics_scheme *scheme) {
    return MP_ROWS + scheme->field_count + scheme->rate_count;
}

static inline bool array_is_rate(const microphysics_scheme *scheme, int array) {
    return array >= MP_ROWS + scheme->field_count;
}

/* Of an array that is a rate. */
static inline const scheme_rate *array_rate(const microphysics_scheme *scheme, int array) {
    return &scheme->rates[array - MP_ROWS - scheme->field_count];
}

extern const field_info COMMON_MP_FIELDS[MP_ROWS];

static inline const field_info *array_field(const microphysics_scheme *scheme, int array) {
    if (array_is_rate(scheme, array))
        return &array_rate(scheme, array)->field;
    return array < MP_ROWS ? &COMMON_MP_FIELDS[array] : &scheme->fields[array - MP_ROWS];
}

static inline bool array_has(const microphysics_scheme *scheme, int array, int traits) {
    return field_has(array_field(scheme, array), traits);
}

static inline bool array_is_surface(const microphysics_scheme *scheme, int array) {
    return array_field(scheme, array)->place == AT_COLUMNS;
}

static inline bool array_is_read(const microphysics_scheme *scheme, int array) {
    return !array_has(scheme, array, IS_OUTPUT);
}

static inline bool array_is_written(const microphysics_scheme *scheme, int array) {
    return !array_has(scheme, array, IS_FIXED);
}

static inline bool array_is_state(const microphysics_scheme *scheme, int array) {
    return array_is_read(scheme, array) && array_is_written(scheme, array) &&
           !array_is_rate(scheme, array);
}

/* A call may lack any other array. */
static inline bool array_is_required(const microphysics_scheme *scheme, int array) {
    return array_is_read(scheme, array) && !array_is_surface(scheme, array) &&
           !array_is_rate(scheme, array);
}

static inline bool array_is_diagnostic(const microphysics_scheme *scheme, int array) {
    if (array < MP_ROWS || array_is_rate(scheme, array))
        return array == MP_REFLECTIVITY;
    const field_info *row = &scheme->fields[array - MP_ROWS];
    return field_has(row, IS_OUTPUT) && row->place == AT_CELLS;
}

/* The parameter's index, or -1. */
int parameter_named(const microphysics_scheme *scheme, const char *name);

static inline float parameter_default(const scheme_parameter *parameter, bool hail) {
    return hail && parameter->with_hail > 0.0f ? parameter->with_hail : parameter->usual;
}

/* The four kinds of condensate, by which code can pick a species without knowing the scheme. */
enum {
    LIQUID_CLOUD = IS_CLOUD,
    FROZEN_CLOUD = IS_CLOUD | IS_FROZEN,
    LIQUID_PRECIPITATION = 0,
    FROZEN_PRECIPITATION = IS_FROZEN
};

static inline int condensate_kind(const field_info *field) {
    return field->traits & (IS_CLOUD | IS_FROZEN);
}

/* The scheme's first array of that kind, or NO_ARRAY. */
int array_of_kind(const microphysics_scheme *scheme, int kind);

#endif
