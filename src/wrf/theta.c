/* Chooses between T and THM. */
#include <math.h>

#include "base/constants.h"
#include "base/memory.h"
#include "base/text.h"
#include "src/wrf/field.h"
#include "src/wrf/read.h"

double use_theta_m(const wrf_file *file) {
    return wrf_number(file, NC_GLOBAL, "USE_THETA_M", -1.0);
}

static pileus_status take_spare(wrf_file *file, const char *why, pileus_error *error) {
    if (use_theta_m(file) != 0.0 && use_theta_m(file) != 1.0)
        return BAD_INPUT(error,
                         "%s has THM and %s, and no attribute USE_THETA_M to say whether THM is "
                         "moist; add it%s",
                         file->path, why,
                         wrf_command_advice(file, ", as in ncatted -a USE_THETA_M,global,o,l,1"));
    file->temperature = file->spare_temperature;
    file->spare_temperature = NO_VARIABLE;
    file->temperature_is_moist = use_theta_m(file) == 1.0;
    return PILEUS_OK;
}

pileus_status wrf_theta_find(wrf_file *file, pileus_error *error) {
    file->temperature = wrf_find_current(file, "T");
    file->spare_temperature = wrf_find_current(file, "THM");
    return file->temperature == NO_VARIABLE && file->spare_temperature != NO_VARIABLE
               ? take_spare(file, "no T", error)
               : PILEUS_OK;
}

/* Between a dry theta and a value of THM. Where nothing says what THM is, either form will do. */
static double cell_gap(double moist, float theta, float qv, float thm) {
    const float stored = thm + WRF_BASE_THETA;
    const float if_dry = fabsf(stored - theta),
                if_moist = fabsf(stored / (1.0f + R_VAPOUR / R_DRY * qv) - theta);
    return (double)(moist == 1.0 ? if_moist : moist == 0.0 ? if_dry : fminf(if_dry, if_moist));
}

/* Values that cannot be read are named later, with the rest of their field. */
static bool is_left_at_zero(const wrf_file *file, float *values) {
    const int levels = file->size.nz;
    float *const qv = values, *const thm = values + levels;
    if (!wrf_read_first_column(file, file->temperature, SHAPE_CELL, values))
        return false;
    for (int k = 0; k < levels; k++)
        if (values[k] != 0.0f)
            return false;
    if (!wrf_read_first_column(file, wrf_find(file, "QVAPOR"), SHAPE_CELL, qv) ||
        !wrf_read_first_column(file, file->spare_temperature, SHAPE_CELL, thm))
        return false;
    const double moist = use_theta_m(file);
    bool differs = false, has_values = false;
    for (int k = 0; k < levels; k++) {
        differs |= cell_gap(moist, WRF_BASE_THETA, qv[k], thm[k]) > WRF_THETA_TOLERANCE;
        has_values |= thm[k] != 0.0f;
    }
    return differs && has_values;
}

pileus_status wrf_theta_choose(wrf_file *file, pileus_error *error) {
    if (file->spare_temperature == NO_VARIABLE)
        return PILEUS_OK;
    AUTO_FREE float *values = NULL;
    TRY(ALLOCATE(values, 2 * file->size.nz, error));
    return is_left_at_zero(file, values) ? take_spare(file, "a T of 0", error) : PILEUS_OK;
}

pileus_status wrf_theta_gap(const wrf_file *file, const model_patch *patch, double *gap,
                            pileus_error *error) {
    *gap = 0.0;
    if (file->spare_temperature == NO_VARIABLE)
        return PILEUS_OK;
    AUTO_FREE float *thm = NULL;
    TRY(ALLOCATE_UNSET(thm, patch_array_floats(patch, MP_THETA), error));
    const wrf_target target = {SHAPE_CELL, patch->box, &patch->grid, thm, true};
    TRY(wrf_read_field(file, file->spare_temperature, target, error));
    const double moist = use_theta_m(file);
    FOR_EACH_CELL (at, patch)
        *gap = fmax(*gap,
                    cell_gap(moist, patch->array[MP_THETA][at], patch->array[MP_QV][at], thm[at]));
    return PILEUS_OK;
}

void wrf_theta_give_notices(const wrf_file *file, const messenger *messages) {
    const int dry = wrf_find_current(file, "T");
    const wrf_variable used = wrf_variable_of(file, file->temperature);
    if (dry != NO_VARIABLE && dry != file->temperature)
        tell_notice(messages,
                    "%s: T is 0 where %s is not, as WRF 4.0 wrote it for nests and restarts; %s "
                    "is used",
                    file->path, used.name, used.name);
    if (file->theta_gap > WRF_THETA_TOLERANCE) {
        const wrf_variable spare = wrf_variable_of(file, file->spare_temperature);
        tell_warning(messages,
                     "%s: %s and %s disagree by up to %.3g K, and %s is used; to use %s, leave "
                     "%s out%s",
                     file->path, used.name, spare.name, file->theta_gap, used.name, spare.name,
                     used.name,
                     wrf_command_advice(file, formatted(", as in ncks -x -v %s", used.name).text));
    }
}
