/* The variables that the microphysics writes anew, and how each follows from the patch. */
#ifndef WRF_RESULTS_H
#define WRF_RESULTS_H

#include "src/wrf/file.h"

typedef enum result_form {
    FORM_PLAIN,
    FORM_DRY_THETA,   /* theta - 300 */
    FORM_MODEL_THETA, /* the same, or moist theta - 300 where USE_THETA_M is 1 */
    FORM_IN_BUCKET,   /* the precipitation that is not in full buckets */
    FORM_FULL_BUCKETS
} result_form;

typedef struct wrf_result {
    const char *name, *units, *description;
    int array;
    result_form form;
    bool only_if_in_input;
    bool is_surface, is_diagnostic;
} wrf_result;

/* In the order in which they are written. */
typedef struct wrf_results {
    int count;
    wrf_result row[MOST_MP_ARRAYS + 6]; /* theta has six forms, and RAINNC two */
} wrf_results;

wrf_results wrf_results_of(const microphysics_scheme *scheme);

/* The diagnostics are written if they are asked for, and whenever the input holds them, since its
 * values would be out of date. */
bool wrf_result_is_written(const wrf_result *result, const wrf_file *input, bool diagnostics);

const wrf_result *wrf_result_named(const wrf_results *results,
                                   const char *name); /* NULL if there is none */

/* The box's values with no gaps between levels. */
pileus_status wrf_result_values(const wrf_result *result, const wrf_file *input,
                                const model_patch *patch, float *values, pileus_error *error);

#endif
