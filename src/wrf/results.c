#include "src/wrf/results.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/constants.h"
#include "src/wrf/field.h"
#include "src/wrf/read.h"
#include "src/wrf/theta.h"

static const char THETA[] = "perturbation potential temperature theta-t0";

static const struct {
    const char *name;
    result_form form;
    bool only_if_in_input;
} THETAS[] = {{"T", FORM_DRY_THETA, false},      {"T_1", FORM_DRY_THETA, true},
              {"T_2", FORM_DRY_THETA, true},     {"THM", FORM_MODEL_THETA, true},
              {"THM_1", FORM_MODEL_THETA, true}, {"THM_2", FORM_MODEL_THETA, true}};

static void add_array(wrf_results *results, const microphysics_scheme *scheme, int array) {
    const field_info *field = array_field(scheme, array);
    const char *wrfs = array >= MP_ROWS && scheme->wrf_descriptions
                           ? scheme->wrf_descriptions[array - MP_ROWS]
                           : NULL;
    const bool diagnostic = array_is_diagnostic(scheme, array),
               has_buckets = strcmp(field->wrf_name, "RAINNC") == 0;
    results->row[results->count++] = (wrf_result){.name = field->wrf_name,
                                                  .units = field->units,
                                                  .description = wrfs ? wrfs : field->description,
                                                  .array = array,
                                                  .form = has_buckets ? FORM_IN_BUCKET : FORM_PLAIN,
                                                  .only_if_in_input = diagnostic,
                                                  .is_surface = field->place == AT_COLUMNS,
                                                  .is_diagnostic = diagnostic};
    if (has_buckets)
        results->row[results->count++] = (wrf_result){"I_RAINNC",          "",
                                                      "BUCKET FOR RAINNC", array,
                                                      FORM_FULL_BUCKETS,   .only_if_in_input = true,
                                                      .is_surface = true};
}

wrf_results wrf_results_of(const microphysics_scheme *scheme) {
    wrf_results results = {0};
    for (int t = 0; t < COUNT_OF(THETAS); t++)
        results.row[results.count++] =
            (wrf_result){THETAS[t].name, "K",
                         THETA,          MP_THETA,
                         THETAS[t].form, .only_if_in_input = THETAS[t].only_if_in_input};
    add_array(&results, scheme, MP_QV);
    for (int a = MP_ROWS; a < MP_ROWS + scheme->field_count; a++)
        if (!array_is_diagnostic(scheme, a))
            add_array(&results, scheme, a);
    for (int a = 0; a < array_count(scheme); a++)
        if (array_is_diagnostic(scheme, a))
            add_array(&results, scheme, a);
    return results;
}

bool wrf_result_is_written(const wrf_result *result, const wrf_file *input, bool diagnostics) {
    if (result->form == FORM_MODEL_THETA && use_theta_m(input) != 0.0 && use_theta_m(input) != 1.0)
        return false; /* nothing says which of the two it should be */
    return !result->only_if_in_input || wrf_find(input, result->name) != NO_VARIABLE ||
           (diagnostics && result->is_diagnostic);
}

const wrf_result *wrf_result_named(const wrf_results *results, const char *name) {
    for (int r = 0; r < results->count; r++)
        if (strcmp(name, results->row[r].name) == 0)
            return &results->row[r];
    return NULL;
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
                       (wrf_target){SHAPE_COLUMN, patch->box, &patch->grid, counts}, error));
    const float bucket = bucket_mm(input);
    for (size_t c = 0; c < box_columns(patch->box) && bucket > 0.0f; c++)
        counts[c] += roundf((total[c] - left_in_bucket(total[c], bucket)) / bucket);
    return PILEUS_OK;
}

pileus_status wrf_result_values(const wrf_result *result, const wrf_file *input,
                                const model_patch *patch, float *values, pileus_error *error) {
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
