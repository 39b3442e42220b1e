/* Reads one variable of a WRF file as floats in WRF's units, however it is ordered and packed. */
#ifndef WRF_FIELD_H
#define WRF_FIELD_H

#include "src/wrf/file.h"

/* Known only for the variables whose meaning Pileus relies on. */
typedef struct wrf_units {
    char stated[64];   /* by the attribute `units` */
    const char *usual; /* WRF's; NULL for a variable that is not among those */
    double factor;     /* from the stated to the usual; NaN if they cannot be converted */
} wrf_units;

/* A variable that states none has WRF's. */
wrf_units wrf_units_of(const wrf_file *file, const wrf_variable *variable);

/* From the units stated, which may be none, to those of a field or "m". NaN if there is no way. */
double wrf_units_factor(const char *stated, const char *usual);

/* The columns to read, and the array that receives them. */
typedef struct wrf_target {
    wrf_shape shape;
    column_box box;
    const pileus_grid *grid;
    float *values;
    bool may_have_gaps; /* a value that would be refused becomes NaN */
} wrf_target;

/* Refuses NaN, infinities and fill values, naming the cell. A variable that lacks the time or a
 * horizontal dimension is the same all along it. */
pileus_status wrf_read_field(const wrf_file *file, int id, wrf_target target, pileus_error *error);

/* False if wrf_read_field() refuses it. */
bool wrf_read_first_column(const wrf_file *file, int id, wrf_shape shape, float *values);

/* All `levels` of a box of the variable's own points, which may be faces, go to values[z][y][x].
 * It refuses values as wrf_read_field() does, but the caller checks the dimensions, and units that
 * cannot be converted stay as they are. */
pileus_status wrf_read_box(const wrf_file *file, const wrf_variable *variable, column_box box,
                           int levels, float *values, pileus_error *error);

#endif
