#include "src/plot/echo.h"

#include <string.h>

#include "gpu/microphysics/run.h"

#include "base/memory.h"
#include "src/io/netcdf_file.h"
#include "src/wrf/read.h"
#include "src/wrf/scheme.h"

/* The scheme refuses a value that is out of its range. */
static void read_parameters(echo_source *echo) {
    AUTO_FREE char *list = netcdf_text(echo->file.nc, NC_GLOBAL, PARAMETERS_ATTRIBUTE);
    for (char *rest = list, *value; (value = strsep(&rest, " "));) {
        const int p = parameter_named(echo->scheme, strsep(&value, "="));
        if (p >= 0 && value)
            echo->settings.parameter[p] = strtof(value, NULL);
    }
}

pileus_status echo_open(echo_source *echo, const wrf_file *file, pileus_error *error) {
    *echo = (echo_source){.settings.dt = 1.0f};
    pileus_error cause = {""};
    const pileus_status status = wrf_open(&echo->file, file->path, (long)file->time, &cause);
    if (status != PILEUS_OK)
        return FAIL(error, status,
                    "there is no REFL_10CM, and the reflectivity cannot be worked out: %s",
                    cause.message);
    echo->scheme = wrf_own_scheme(file) ? wrf_own_scheme(file) : scheme_at(0);
    TRY(wrf_read_hail(file, echo->scheme, &echo->settings.hail, error));
    read_parameters(echo);
    return pileus_context_create(&(pileus_options){.device = PILEUS_DEVICE_CPU, .threads = 1},
                                 &echo->context, error);
}

void echo_close(echo_source *echo) {
    patch_free(&echo->patch);
    pileus_context_destroy(echo->context);
    wrf_close(&echo->file);
}

static pileus_status work_out(echo_source *echo, column_box box, pileus_error *error) {
    model_patch *patch = &echo->patch;
    patch_free(patch);
    TRY(patch_create(patch, echo->scheme, echo->file.size, box, error));
    TRY(patch_add_array(patch, MP_REFLECTIVITY, error));
    TRY(wrf_read_patch(&echo->file, patch, 1, error));
    TRY(wrf_supply_numbers(&echo->file, patch, &echo->settings, error));
    microphysics_call call;
    TRY(patch_call(patch, &echo->settings, &call, error));
    call = microphysics_diagnostics(&call);
    double seconds = 0.0;
    return microphysics_run(echo->context, &call, &seconds, error);
}

pileus_status echo_read_level(echo_source *echo, column_box box, int level, float *values,
                              pileus_error *error) {
    if (memcmp(&box, &echo->patch.box, sizeof box) != 0)
        TRY(work_out(echo, box, error));
    memcpy(values, echo->patch.array[MP_REFLECTIVITY] + level * echo->patch.grid.stride_z,
           box_columns(box) * sizeof *values);
    return PILEUS_OK;
}
