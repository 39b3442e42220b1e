/* What an output is made of: the variables that are copied from the input, and the results. */
#ifndef WRF_WRITE_PARTS_H
#define WRF_WRITE_PARTS_H

#include "src/wrf/write.h"

/* Carries a WRF file's dimensions, attributes and untouched variables over to the output: at the
 * chosen time alone, with their stored types, and in WRF's own order of axes and levels. */
typedef struct wrf_copier {
    const wrf_file *input;
    netcdf_output *output;
    int axis_dimension[WRF_DIMS]; /* the output's, for time, levels, y and x */
    bool is_added[WRF_DIMS];      /* the input had lost that dimension */
} wrf_copier;

/* Defines the dimensions. */
pileus_status wrf_copy_start(wrf_copier *copier, const wrf_file *input, netcdf_output *output,
                             pileus_error *error);

/* `repacked` leaves out those that describe the stored values, for a variable written anew. */
void wrf_copy_attributes(const wrf_copier *copier, int from, int to, bool repacked);

bool wrf_can_copy(const wrf_variable *variable);
void wrf_copy_definition(const wrf_copier *copier, const wrf_variable *variable);

/* Collective while the output is parallel, and each rank then copies a part. */
pileus_status wrf_copy_values(const wrf_copier *copier, const wrf_variable *variable,
                              pileus_error *error);

/* The bytes that the copy of a variable takes. */
double wrf_copy_bytes(const wrf_variable *variable);

/* The variables that the microphysics writes anew, and how each follows from the patch. */
typedef enum result_form {
    FORM_PLAIN,
    FORM_DRY_THETA,   /* theta - 300 */
    FORM_MODEL_THETA, /* the same, or moist theta - 300 where USE_THETA_M is 1 */
    FORM_IN_BUCKET,   /* the precipitation that is not in full buckets */
    FORM_FULL_BUCKETS,
    FORM_MEAN_RATE /* what the steps have added up, over their time */
} result_form;

typedef struct wrf_result {
    const char *name, *units, *description;
    int array;
    result_form form;
    bool is_surface, is_written;
} wrf_result;

/* In the order in which they are written. */
typedef struct wrf_results {
    int count;
    wrf_result row[MOST_MP_ARRAYS + 6]; /* theta has six forms, and RAINNC two */
} wrf_results;

/* All that the scheme could write, with the rates if they are asked for. The diagnostics are
 * written if they are asked for, and whenever the input holds them, since its values would be out
 * of date. */
wrf_results wrf_results_of(const wrf_output_request *request);

/* NULL if there is none. */
const wrf_result *wrf_result_named(const wrf_results *results, const char *name);

/* Whether an input's variable is neither written anew nor out of date. */
bool wrf_still_holds(const wrf_output_request *request, const wrf_results *results,
                     const char *name);

/* The box's values with no gaps between levels. */
pileus_status wrf_result_values(const wrf_result *result, const wrf_output_request *request,
                                const model_patch *patch, float *values, pileus_error *error);

#endif
