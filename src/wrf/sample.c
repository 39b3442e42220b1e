#include "src/wrf/sample.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/constants.h"
#include "base/memory.h"
#include "src/fields/sample_storm.h"
#include "src/wrf/read.h"

enum {
    SIDE = 96,
    LEVELS = 40,
    COLUMNS = SIDE * SIDE,
    FACES = COLUMNS * (LEVELS + 1),
    DATE_LENGTH = 19
};

typedef struct sample_writer {
    int nc, result; /* the first error */
    int dimension[WRF_DIMS];
    float *values;
} sample_writer;

static void note(sample_writer *w, int result) {
    w->result = w->result != NC_NOERR ? w->result : result;
}

static void put_text(sample_writer *w, int variable, const char *name, const char *text) {
    note(w, nc_put_att_text(w->nc, variable, name, strlen(text), text));
}

static void put_values(sample_writer *w, const char *name, const char *units, wrf_axis vertical) {
    const int dimensions[] = {w->dimension[DIM_TIME], w->dimension[vertical], w->dimension[DIM_Y],
                              w->dimension[DIM_X]};
    int id = 0;
    note(w, nc_def_var(w->nc, name, NC_FLOAT, COUNT_OF(dimensions), dimensions, &id));
    put_text(w, id, "units", units);
    note(w, nc_put_var_float(w->nc, id, w->values));
}

static void take_array(sample_writer *w, const model_patch *storm, int array, float base) {
    for (int cell = 0; cell < COLUMNS * LEVELS; cell++)
        w->values[cell] =
            storm->array[array][cell % COLUMNS + cell / COLUMNS * storm->grid.stride_z] - base;
}

static void put_frame(sample_writer *w) {
    const size_t lengths[WRF_DIMS] = {[DIM_TIME] = 1,
                                      [DIM_LEVEL] = LEVELS,
                                      [DIM_FACE] = LEVELS + 1,
                                      [DIM_Y] = SIDE,
                                      [DIM_X] = SIDE};
    for (int axis = 0; axis < WRF_DIMS; axis++)
        if (lengths[axis])
            note(w, nc_def_dim(w->nc, wrf_axis_name((wrf_axis)axis), lengths[axis],
                               &w->dimension[axis]));
    int date[] = {w->dimension[DIM_TIME], 0}, times = 0;
    note(w, nc_def_dim(w->nc, "DateStrLen", DATE_LENGTH, &date[1]));
    note(w, nc_def_var(w->nc, "Times", NC_CHAR, COUNT_OF(date), date, &times));
    note(w, nc_put_var_text(w->nc, times, "2000-06-01_18:00:00"));
    const float spacing = 1000.0f;
    note(w, nc_put_att_float(w->nc, NC_GLOBAL, "DX", NC_FLOAT, 1, &spacing));
    note(w, nc_put_att_float(w->nc, NC_GLOBAL, "DY", NC_FLOAT, 1, &spacing));
    put_text(w, NC_GLOBAL, "TITLE", "The built-in storm of Pileus, drawn from formulas");
}

static void put_storm(sample_writer *w, const model_patch *storm) {
    put_frame(w);
    memset(w->values, 0, FACES * sizeof *w->values);
    put_values(w, "P", "Pa", DIM_LEVEL);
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
        if (field_has(field, CARRIED_AMOUNT)) {
            take_array(w, storm, a, 0.0f);
            put_values(w, field->wrf_name, field->units, DIM_LEVEL);
        }
    }
}

pileus_status wrf_open_sample(wrf_file *file, long time, pileus_error *error) {
    sample_writer writer = {.result = NC_NOERR};
    model_patch storm;
    *file = (wrf_file){.path = NULL};
    pileus_status status = patch_create(&storm, scheme_at(0), (domain_size){SIDE, SIDE, LEVELS},
                                        (column_box){0, 0, SIDE, SIDE}, error);
    if (status == PILEUS_OK)
        status = ALLOCATE(writer.values, FACES, error);
    if (status == PILEUS_OK) {
        sample_storm_fill(&storm);
        note(&writer, nc_create("pileus-built-in-storm", NC_NETCDF4 | NC_DISKLESS, &writer.nc));
        put_storm(&writer, &storm);
    }
    free(writer.values);
    patch_free(&storm);
    TRY(status);
    if (writer.result != NC_NOERR)
        return FAIL(error, PILEUS_ERROR_MEMORY, "the built-in storm could not be made: %s",
                    nc_strerror(writer.result));
    TRY(wrf_adopt(file, "the built-in storm", writer.nc, time, error));
    file->is_built_in = true;
    return PILEUS_OK;
}
