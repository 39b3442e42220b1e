/* Reading, making and spoiling NetCDF files in tests. */
#ifndef TESTS_DATASET_H
#define TESTS_DATASET_H

#include <netcdf.h>

#include "tests/support/suite.h"

typedef struct field {
    double *values; /* NULL if the variable is absent; the caller frees them */
    size_t count, columns;
} field;

/* At the file's last time. */
field field_read(const char *path, const char *name);
double field_value(const char *path, const char *name, size_t index);
double attribute_number(const char *path, const char *name);

/* The same as field_read(), in a file that is open. */
field field_in(int nc, const char *name);

/* Checks that all the results of the microphysics in `a` are in `b`, with the same values. */
bool check_same_results(const char *a, const char *b);

/* The same for every variable of numbers in `a`. */
bool check_same_variables(const char *a, const char *b);

/* A copy of tests/data/sweep7.nc, cut to nx x ny columns, in the format `mode` of nc_create(). With
 * `declared_only`, the size may be anything, and no value is written. */
void dataset_make(const char *path, int mode, size_t nx, size_t ny, bool declared_only);

/* These change a file in place. */
void dataset_poke(const char *path, const char *name, size_t z, size_t y, size_t x, float value);
void dataset_rename(const char *path, const char *from, const char *to);
void dataset_set_attribute(const char *path, const char *variable, const char *name, float value);

void dataset_set_text(const char *path, const char *variable, const char *name, const char *text);

/* Gives a variable these values, which it takes over, at the last time. */
void dataset_write(const char *path, const char *name, field values);

/* A variable with that value everywhere, for each cell or (if `surface`) for each column. */
void dataset_add(const char *path, const char *name, bool surface, float value);

#endif
