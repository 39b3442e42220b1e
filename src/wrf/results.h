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
    wsm5_array array;
    result_form form;
    bool only_if_in_input;
} wrf_result;

enum { WRF_RESULTS = 21 };
extern const wrf_result wrf_results[WRF_RESULTS];

/* The diagnostics are written if they are asked for, and whenever the input holds them, since its
 * values would be out of date. */
bool wrf_result_is_written(const wrf_result *result, const wrf_file *input, bool diagnostics);

const wrf_result *wrf_result_named(const char *name); /* NULL if there is none */

/* Whether an input variable is left out of the copy, as it is written anew or no longer holds. */
bool wrf_is_superseded(const char *name);

/* The box's values with no gaps between levels. */
pileus_status wrf_result_values(const wrf_result *result, const wrf_file *input,
                                const model_patch *patch, float *values, pileus_error *error);

#endif
