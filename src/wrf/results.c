#include "src/wrf/results.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/constants.h"
#include "src/wrf/field.h"
#include "src/wrf/read.h"
#include "src/wrf/water.h"

static const char THETA[] = "perturbation potential temperature theta-t0";

const wrf_result wrf_results[WRF_RESULTS] = {
    {"T", "K", THETA, WSM5_THETA, FORM_DRY_THETA, false},
    {"T_1", "K", THETA, WSM5_THETA, FORM_DRY_THETA, true},
    {"T_2", "K", THETA, WSM5_THETA, FORM_DRY_THETA, true},
    {"THM", "K", THETA, WSM5_THETA, FORM_MODEL_THETA, true},
    {"THM_1", "K", THETA, WSM5_THETA, FORM_MODEL_THETA, true},
    {"THM_2", "K", THETA, WSM5_THETA, FORM_MODEL_THETA, true},
    {"QVAPOR", "kg kg-1", "Water vapor mixing ratio", WSM5_QV, FORM_PLAIN, false},
    {"QCLOUD", "kg kg-1", "Cloud water mixing ratio", WSM5_QC, FORM_PLAIN, false},
    {"QRAIN", "kg kg-1", "Rain water mixing ratio", WSM5_QR, FORM_PLAIN, false},
    {"QICE", "kg kg-1", "Ice mixing ratio", WSM5_QI, FORM_PLAIN, false},
    {"QSNOW", "kg kg-1", "Snow mixing ratio", WSM5_QS, FORM_PLAIN, false},
    {"RAINNC", "mm", "ACCUMULATED TOTAL GRID SCALE PRECIPITATION", WSM5_PRECIPITATION,
     FORM_IN_BUCKET, false},
    {"I_RAINNC", "", "BUCKET FOR RAINNC", WSM5_PRECIPITATION, FORM_FULL_BUCKETS, true},
    {"SNOWNC", "mm", "ACCUMULATED TOTAL GRID SCALE SNOW AND ICE", WSM5_SNOWFALL, FORM_PLAIN, false},
    {"RAINNCV", "mm", "TIME-STEP NONCONVECTIVE PRECIPITATION", WSM5_STEP_PRECIPITATION, FORM_PLAIN,
     false},
    {"SNOWNCV", "mm", "TIME-STEP NONCONVECTIVE SNOW AND ICE", WSM5_STEP_SNOWFALL, FORM_PLAIN,
     false},
    {"SR", "-", "fraction of frozen precipitation", WSM5_FROZEN_FRACTION, FORM_PLAIN, false},
    {"REFL_10CM", "dBZ", "Radar reflectivity (lamda = 10 cm)", WSM5_REFLECTIVITY, FORM_PLAIN, true},
    {"RE_CLOUD", "m", "Effective radius cloud water", WSM5_CLOUD_RADIUS, FORM_PLAIN, true},
    {"RE_ICE", "m", "Effective radius cloud ice", WSM5_ICE_RADIUS, FORM_PLAIN, true},
    {"RE_SNOW", "m", "Effective radius snow", WSM5_SNOW_RADIUS, FORM_PLAIN, true},
};

static double use_theta_m(const wrf_file *input) {
    return wrf_number(input, NC_GLOBAL, "USE_THETA_M", -1.0);
}

bool wrf_result_is_written(const wrf_result *result, const wrf_file *input, bool diagnostics) {
    if (result->form == FORM_MODEL_THETA && use_theta_m(input) != 0.0 && use_theta_m(input) != 1.0)
        return false; /* nothing says which of the two it should be */
    return !result->only_if_in_input || wrf_find(input, result->name) != NO_VARIABLE ||
           (diagnostics && wsm5_is_diagnostic((int)result->array));
}

const wrf_result *wrf_result_named(const char *name) {
    for (int r = 0; r < WRF_RESULTS; r++)
        if (strcmp(name, wrf_results[r].name) == 0)
            return &wrf_results[r];
    return NULL;
}

bool wrf_is_superseded(const char *name) {
    return wrf_result_named(name) || wrf_is_merged_into_snow(name);
}

/* 0 where the file keeps no count of buckets, so that RAINNC just grows. */
static float bucket_mm(const wrf_file *input) {
    const double size = wrf_number(input, NC_GLOBAL, "BUCKET_MM", 0.0);
    return size > 0.0 && wrf_find(input, "I_RAINNC") != NO_VARIABLE ? (float)size : 0.0f;
}

static float left_in_bucket(float total, float bucket) {
    return bucket > 0.0f && total > 0.0f ? fmodf(total, bucket) : total;
}

static pileus_status count_buckets(const wrf_file *input, const model_patch *patch, float *counts,
                                   pileus_error *error) {
    TRY(wrf_read_field(input, wrf_find(input, "I_RAINNC"),
                       (wrf_target){SHAPE_COLUMN, patch->box, &patch->grid, counts}, error));
    const float bucket = bucket_mm(input), *total = patch->array[WSM5_PRECIPITATION];
    for (size_t c = 0; c < box_columns(patch->box) && bucket > 0.0f; c++)
        counts[c] += roundf((total[c] - left_in_bucket(total[c], bucket)) / bucket);
    return PILEUS_OK;
}

pileus_status wrf_result_values(const wrf_result *result, const wrf_file *input,
                                const model_patch *patch, float *values, pileus_error *error) {
    if (result->form == FORM_FULL_BUCKETS)
        return count_buckets(input, patch, values, error);
    const size_t columns = box_columns(patch->box);
    const bool is_theta = result->array == WSM5_THETA;
    const float moisture =
        result->form == FORM_MODEL_THETA && use_theta_m(input) == 1.0 ? R_VAPOUR / R_DRY : 0.0f;
    const float bucket = result->form == FORM_IN_BUCKET ? bucket_mm(input) : 0.0f;
    for (int k = 0; k < (wsm5_is_surface((int)result->array) ? 1 : patch->grid.nz); k++) {
        const float *from = patch->array[result->array] + k * patch->grid.stride_z;
        const float *qv = patch->array[WSM5_QV] + k * patch->grid.stride_z;
        for (size_t c = 0; c < columns; c++)
            *values++ = is_theta ? from[c] * (1.0f + moisture * qv[c]) - WRF_BASE_THETA
                                 : left_in_bucket(from[c], bucket);
    }
    return PILEUS_OK;
}
