/* Lists the results, and makes their values. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/constants.h"
#include "src/wrf/field.h"
#include "src/wrf/read.h"
#include "src/wrf/write_parts.h"

static bool input_has(const wrf_output_request *request, const char *name) {
    return wrf_find(request->input, name) != NO_VARIABLE;
}

/* T is always written, and the others if the input has them and says which form THM takes. */
static void add_thetas(wrf_results *results, const wrf_output_request *request) {
    static const char *const NAMES[] = {"T", "T_1", "T_2", "THM", "THM_1", "THM_2"};
    const double moist = use_theta_m(request->input);
    for (int t = 0; t < COUNT_OF(NAMES); t++) {
        const bool is_thm = strncmp(NAMES[t], "THM", 3) == 0,
                   is_known = !is_thm || moist == 0.0 || moist == 1.0;
        results->row[results->count++] =
            (wrf_result){NAMES[t],
                         "K",
                         "perturbation potential temperature theta-t0",
                         MP_THETA,
                         is_thm ? FORM_MODEL_THETA : FORM_DRY_THETA,
                         .is_written = t == 0 || (is_known && input_has(request, NAMES[t]))};
    }
}

static void add_array(wrf_results *results, const wrf_output_request *request, int array) {
    const microphysics_scheme *scheme = request->scheme;
    const field_info *field = array_field(scheme, array);
    const char *wrfs = array >= MP_ROWS && !array_is_rate(scheme, array) && scheme->wrf_descriptions
                           ? scheme->wrf_descriptions[array - MP_ROWS]
                           : NULL;
    wrf_result *result = &results->row[results->count++];
    *result = (wrf_result){field->wrf_name, field->units, wrfs ? wrfs : field->description, array,
                           .is_surface = field->place == AT_COLUMNS};
    result->is_written = !array_is_diagnostic(scheme, array) || request->diagnostics ||
                         input_has(request, result->name);
    if (array_is_rate(scheme, array))
        result->form = FORM_MEAN_RATE;
    if (strcmp(result->name, "RAINNC") != 0)
        return;
    result->form = FORM_IN_BUCKET;
    results->row[results->count++] = (wrf_result){"I_RAINNC",
                                                  "",
                                                  "BUCKET FOR RAINNC",
                                                  array,
                                                  FORM_FULL_BUCKETS,
                                                  .is_surface = true,
                                                  .is_written = input_has(request, "I_RAINNC")};
}

wrf_results wrf_results_of(const wrf_output_request *request) {
    const microphysics_scheme *scheme = request->scheme;
    wrf_results results = {0};
    add_thetas(&results, request);
    add_array(&results, request, MP_QV);
    for (int a = MP_ROWS; a < MP_ROWS + scheme->field_count; a++)
        if (!array_is_diagnostic(scheme, a))
            add_array(&results, request, a);
    for (int a = 0; a < array_count(scheme); a++)
        if (array_is_diagnostic(scheme, a))
            add_array(&results, request, a);
    for (int a = MP_ROWS + scheme->field_count; a < array_count(scheme) && request->rates; a++)
        add_array(&results, request, a);
    return results;
}

const wrf_result *wrf_result_named(const wrf_results *results, const char *name) {
    for (int r = 0; r < results->count; r++)
        if (strcmp(name, results->row[r].name) == 0)
            return &results->row[r];
    return NULL;
}

bool wrf_still_holds(const wrf_output_request *request, const wrf_results *results,
                     const char *name) {
    return !wrf_result_named(results, name) && wrf_merged_into(request->scheme, name) == NO_ARRAY &&
           !wrf_is_outdated(request->input, request->scheme, name);
}

int wrf_output_extras(const wrf_output_request *request, bool is_needed[MOST_MP_ARRAYS]) {
    const wrf_results results = wrf_results_of(request);
    int count = 0;
    memset(is_needed, 0, MOST_MP_ARRAYS * sizeof *is_needed);
    for (const wrf_result *result = results.row; result < results.row + results.count; result++) {
        is_needed[result->array] =
            result->is_written &&
            (result->form == FORM_MEAN_RATE || array_is_diagnostic(request->scheme, result->array));
        count += is_needed[result->array];
    }
    return count;
}

/* 0 where the file keeps no count of buckets, so that RAINNC just grows. */
static float bucket_mm(const wrf_file *input) {
    const double size = wrf_number(input, NC_GLOBAL, "BUCKET_MM", 0.0);
    return size > 0.0 && wrf_find(input, "I_RAINNC") != NO_VARIABLE ? (float)size : 0.0f;
}

static float left_in_bucket(float total, float bucket) {
    return bucket > 0.0f && total > 0.0f ? fmodf(total, bucket) : total;
}

static pileus_status count_buckets(const wrf_file *input, const model_patch *patch,
                                   const float *total, float *counts, pileus_error *error) {
    TRY(wrf_read_field(input, wrf_find(input, "I_RAINNC"),
                       (wrf_target){SHAPE_COLUMN, patch->box, &patch->grid, counts, false}, error));
    const float bucket = bucket_mm(input);
    for (size_t c = 0; c < box_columns(patch->box) && bucket > 0.0f; c++)
        counts[c] += roundf((total[c] - left_in_bucket(total[c], bucket)) / bucket);
    return PILEUS_OK;
}

/* With no step, the amounts are zero and so are the rates. */
static void take_means(const wrf_output_request *request, const model_patch *patch, int array,
                       float *values) {
    const double seconds = (double)request->settings.dt * GREATER(request->steps, 1);
    FOR_EACH_CELL (at, patch)
        *values++ = (float)((double)patch->array[array][at] / seconds);
}

pileus_status wrf_result_values(const wrf_result *result, const wrf_output_request *request,
                                const model_patch *patch, float *values, pileus_error *error) {
    const wrf_file *input = request->input;
    if (result->form == FORM_MEAN_RATE) {
        take_means(request, patch, result->array, values);
        return PILEUS_OK;
    }
    if (result->form == FORM_FULL_BUCKETS)
        return count_buckets(input, patch, patch->array[result->array], values, error);
    const size_t columns = box_columns(patch->box);
    const bool is_theta = result->array == MP_THETA;
    const float moisture =
        result->form == FORM_MODEL_THETA && use_theta_m(input) == 1.0 ? R_VAPOUR / R_DRY : 0.0f;
    const float bucket = result->form == FORM_IN_BUCKET ? bucket_mm(input) : 0.0f;
    for (int k = 0; k < (result->is_surface ? 1 : patch->grid.nz); k++) {
        const float *from = patch->array[result->array] + k * patch->grid.stride_z;
        const float *qv = patch->array[MP_QV] + k * patch->grid.stride_z;
        for (size_t c = 0; c < columns; c++)
            *values++ = is_theta ? from[c] * (1.0f + moisture * qv[c]) - WRF_BASE_THETA
                                 : left_in_bucket(from[c], bucket);
    }
    return PILEUS_OK;
}
