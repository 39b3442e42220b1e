/* A microphysics scheme, as the rest of the program sees it. A scheme is a folder, which a line of
 * physics/CMakeLists.txt names. The folder NAME holds:
 *
 *   scheme.c  its record, NAME_scheme;
 *   kernel.h  work_lanes(), step_tile() and write_diagnostics(), on the lane type. The build makes
 *             the host's kernels of them (common/kernel.c) and the GPU's (gpu/cuda). */
#ifndef MICROPHYSICS_SCHEME_H
#define MICROPHYSICS_SCHEME_H

#include "base/field.h"

enum { MOST_SCHEMES = 8, MOST_SCHEME_FIELDS = 24, MOST_SCHEME_PARAMETERS = 32 };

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
    MOST_MP_ARRAYS = MP_ROWS + MOST_SCHEME_FIELDS,
    NO_ARRAY = -1
};

/* A physical constant that a caller may set. */
typedef struct scheme_parameter {
    const char *name;
    float usual, low, high;
} scheme_parameter;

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

    /* Its processes' rates in the last step: outputs by cell, for a caller who passes arrays. */
    const field_info *rates;
    int rate_count;

    const scheme_parameter *parameters;
    int parameter_count;

    /* A step is cut into equal sub-steps of about this many seconds. */
    float substep;

    /* Fills a call's coefficients for a sub-step of h seconds. The parameters are in range. */
    void (*set_coefficients)(const float *parameters, float h, float *coefficients);

    /* HOST_KERNELS(name). The GPU's kernels are in the CUDA module, which is loaded at run time,
     * and knows them by the scheme's name. */
    const host_kernel *portable, *avx2, *avx512;
} microphysics_scheme;

#define DECLARE_HOST_KERNELS(name)                                                                 \
    extern const host_kernel name##_kernel_portable, name##_kernel_avx2, name##_kernel_avx512
#ifdef __x86_64__
#define HOST_KERNELS(name)                                                                         \
    .portable = &name##_kernel_portable, .avx2 = &name##_kernel_avx2,                              \
    .avx512 = &name##_kernel_avx512
#else
#define HOST_KERNELS(name) .portable = &name##_kernel_portable
#endif

/* In the order of physics/CMakeLists.txt, and then NULL. The first is the default. */
const microphysics_scheme *scheme_at(int index);

/* NULL if there is none. */
const microphysics_scheme *scheme_numbered(int mp_physics);

static inline int array_count(const microphysics_scheme *scheme) {
    return MP_ROWS + scheme->field_count + scheme->rate_count;
}

static inline bool array_is_rate(const microphysics_scheme *scheme, int array) {
    return array >= MP_ROWS + scheme->field_count;
}

extern const field_info COMMON_MP_FIELDS[MP_ROWS];

static inline const field_info *array_field(const microphysics_scheme *scheme, int array) {
    if (array_is_rate(scheme, array))
        return &scheme->rates[array - MP_ROWS - scheme->field_count];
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
    return array_is_read(scheme, array) && array_is_written(scheme, array);
}

static inline bool array_is_diagnostic(const microphysics_scheme *scheme, int array) {
    if (array < MP_ROWS || array_is_rate(scheme, array))
        return array == MP_REFLECTIVITY;
    const field_info *row = &scheme->fields[array - MP_ROWS];
    return field_has(row, IS_OUTPUT) && row->place == AT_CELLS;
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
