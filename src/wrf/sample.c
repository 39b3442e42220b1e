/* Makes the built-in storm into a WRF file in memory. */

#include "base/common.h"
#include "base/constants.h"
#include "base/memory.h"
#include "src/fields/patch.h"
#include "src/io/netcdf_output.h"
#include "src/wrf/read.h"

enum { SIDE = 96, LEVELS = 40, COLUMNS = SIDE * SIDE, FACES = COLUMNS * (LEVELS + 1) };

static const char DATE[] = "2000-06-01_18:00:00";

typedef struct sample_writer {
    netcdf_output output;
    int dimension[WRF_DIMS];
    float *values;
} sample_writer;

static void put_values(sample_writer *w, const char *name, const char *units, wrf_axis vertical) {
    const int dimensions[] = {w->dimension[DIM_TIME], w->dimension[vertical], w->dimension[DIM_Y],
                              w->dimension[DIM_X]};
    const int id = output_variable(&w->output, name, NC_FLOAT, COUNT_OF(dimensions), dimensions);
    output_text(&w->output, id, "units", units);
    output_must(&w->output, nc_put_var_float(w->output.nc, id, w->values));
}

static void take_array(sample_writer *w, const model_patch *storm, int array, float base) {
    for (int cell = 0; cell < COLUMNS * LEVELS; cell++)
        w->values[cell] =
            storm->array[array][cell % COLUMNS + cell / COLUMNS * storm->grid.stride_z] - base;
}

static void put_frame(sample_writer *w) {
    const netcdf_output *output = &w->output;
    const size_t lengths[WRF_DIMS] = {[DIM_TIME] = 1,
                                      [DIM_LEVEL] = LEVELS,
                                      [DIM_FACE] = LEVELS + 1,
                                      [DIM_Y] = SIDE,
                                      [DIM_X] = SIDE};
    for (wrf_axis axis = DIM_TIME; axis < WRF_DIMS; axis++)
        if (lengths[axis])
            w->dimension[axis] = output_dimension(output, wrf_axis_name(axis), lengths[axis]);
    const int date[] = {w->dimension[DIM_TIME],
                        output_dimension(output, "DateStrLen", sizeof DATE - 1)};
    const int times = output_variable(output, "Times", NC_CHAR, COUNT_OF(date), date);
    output_must(output, nc_put_var_text(output->nc, times, DATE));
    output_number(output, NC_GLOBAL, "DX", NC_FLOAT, 1000.0);
    output_number(output, NC_GLOBAL, "DY", NC_FLOAT, 1000.0);
    output_text(output, NC_GLOBAL, "TITLE", "The built-in storm of Pileus, drawn from formulas");
}

static void put_storm(sample_writer *w, const model_patch *storm) {
    put_frame(w);
    put_values(w, "P", "Pa", DIM_LEVEL); /* the values start as zeros */
    put_values(w, "PH", "m2 s-2", DIM_FACE);
    for (int face = 0; face <= LEVELS; face++)
        for (int column = 0; column < COLUMNS; column++)
            w->values[face * COLUMNS + column] =
                GRAVITY * (float)(face * SAMPLE_STORM_TOP / LEVELS);
    put_values(w, "PHB", "m2 s-2", DIM_FACE);
    take_array(w, storm, MP_PRESSURE, 0.0f);
    put_values(w, "PB", "Pa", DIM_LEVEL);
    take_array(w, storm, MP_THETA, WRF_BASE_THETA);
    put_values(w, "T", "K", DIM_LEVEL);
    for (int a = 0; a < array_count(storm->scheme); a++) {
        const field_info *field = array_field(storm->scheme, a);
        if (field_has(field, CARRIED_AMOUNT) && !field_has(field, IS_NUMBER)) {
            take_array(w, storm, a, 0.0f);
            put_values(w, field->wrf_name, field->units, DIM_LEVEL);
        }
    }
}

pileus_status wrf_open_sample(wrf_file *file, const microphysics_scheme *scheme, long time,
                              pileus_error *error) {
    int result = NC_NOERR;
    AUTO(patch_free) model_patch storm = {0};
    AUTO_FREE float *values = NULL;
    *file = (wrf_file){.path = NULL};
    TRY(patch_create(&storm, scheme, (domain_size){SIDE, SIDE, LEVELS},
                     (column_box){0, 0, SIDE, SIDE}, error));
    TRY(ALLOCATE(values, FACES, error));
    sample_storm_fill(&storm, SAMPLE_IN_SOUTH_WEST);
    sample_writer writer = {.output.first_failure = &result, .values = values};
    result = nc_create("pileus-built-in-storm", NC_NETCDF4 | NC_DISKLESS, &writer.output.nc);
    put_storm(&writer, &storm);
    if (result != NC_NOERR)
        return FAIL(error, PILEUS_ERROR_MEMORY, "the built-in storm could not be made: %s",
                    nc_strerror(result));
    TRY(wrf_adopt(file, "the built-in storm", writer.output.nc, time, error));
    file->is_built_in = true;
    return PILEUS_OK;
}
