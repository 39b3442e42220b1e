/* A WRF history, input or restart file, open at one time. Users cut, pack, reorder and convert
 * these files, so axes are known by their dimensions' names and no size attribute is believed. */
#ifndef WRF_FILE_H
#define WRF_FILE_H

#include <netcdf.h>

#include "pileus/wrf.h"
#include "src/fields/patch.h"

enum { NO_VARIABLE = -1, WRF_MAX_RANK = 8 };

/* In the order in which WRF nests them. */
typedef enum wrf_axis {
    DIM_TIME,
    DIM_OTHER,
    DIM_LEVEL,
    DIM_FACE,
    DIM_Y,
    DIM_Y_FACE,
    DIM_X,
    DIM_X_FACE,
    WRF_DIMS
} wrf_axis;

typedef struct wrf_dimension {
    char name[NC_MAX_NAME + 1];
    int id;
    size_t length;
    wrf_axis axis;
} wrf_dimension;

typedef struct wrf_variable {
    char name[NC_MAX_NAME + 1];
    int id, rank;
    nc_type type;
    size_t value_bytes;
    wrf_dimension dimension[WRF_MAX_RANK]; /* unset if the rank is larger than that */
} wrf_variable;

/* What a variable has one value for. */
typedef enum wrf_shape { SHAPE_CELL, SHAPE_FACE, SHAPE_COLUMN } wrf_shape;

typedef struct wrf_file {
    const char *path;
    int nc;
    const pileus_wrf_dataset *dataset; /* if set, it takes the place of `nc`, for reading fields */
    bool is_built_in;                  /* then the path is only a name */
    int variables, dimensions;         /* how many it has */
    bool has_groups;
    domain_size size;
    size_t time, times;
    bool reversed[WRF_DIMS];       /* levels or faces that are stored from the top down */
    int temperature, geopotential; /* the variables that hold the current theta and PH */
    bool temperature_is_moist;
    int spare_temperature; /* THM, where T is used */
    double theta_gap;      /* their greatest difference in K, once it is measured */
} wrf_file;

/* `time` counts from 0, or from -1 for the last. On failure nothing is left open. */
pileus_status wrf_open(wrf_file *file, const char *path, long time, pileus_error *error);

/* At its first time, whichever variables it has. An axis that it lacks has one cell. */
pileus_status wrf_open_any(wrf_file *file, const char *path, pileus_error *error);

/* The built-in storm as a WRF file in memory, so that it takes the same path as any other input.
 * It has the masses of that scheme. */
pileus_status wrf_open_sample(wrf_file *file, const microphysics_scheme *scheme, long time,
                              pileus_error *error);

/* As wrf_open(), for a dataset that is open already as `nc`, which it takes over. */
pileus_status wrf_adopt(wrf_file *file, const char *name, int nc, long time, pileus_error *error);

/* As wrf_open(), for a caller's dataset, which must outlive the file. It need not be closed. */
pileus_status wrf_open_dataset(wrf_file *file, const pileus_wrf_dataset *dataset, long time,
                               pileus_error *error);

void wrf_close(wrf_file *file);

int wrf_find(const wrf_file *file, const char *name); /* NO_VARIABLE if it is absent */

/* Or the name with _2, as a restart file has it. */
int wrf_find_current(const wrf_file *file, const char *name);

/* Reads all of the header, which the library would otherwise read piece by piece as it is asked,
 * and refuses any damage. What follows then only looks in memory. It sets the file's counts. */
pileus_status wrf_read_header(wrf_file *file, pileus_error *error);

/* One that the library does not know has no name. */
wrf_dimension wrf_dimension_of(const wrf_file *file, int id);
wrf_variable wrf_variable_of(const wrf_file *file, int id);

/* The name that WRF gives the axis. */
const char *wrf_axis_name(wrf_axis axis);
wrf_axis wrf_axis_named(const char *dimension);

bool wrf_has_attribute(const wrf_file *file, int variable, const char *name);

/* Puts an attribute's numbers in a list with that much room. Gives how many, or -1 if it is text or
 * has too many. */
int wrf_numbers(const wrf_file *file, int variable, const char *name, double *numbers, int room);

/* A numeric attribute of a variable or of NC_GLOBAL, or `otherwise`. */
double wrf_number(const wrf_file *file, int variable, const char *name, double otherwise);

/* A text attribute, cut to fit; empty if there is none. */
void wrf_text(const wrf_file *file, int variable, const char *name, char *text, size_t room);

/* A block of the variable's stored values. */
pileus_status wrf_read_values(const wrf_file *file, const wrf_variable *variable,
                              const size_t *start, const size_t *count, float *values,
                              pileus_error *error);

/* Advice to run a command, which is empty for a caller's dataset, since that is no file. */
const char *wrf_command_advice(const wrf_file *file, const char *advice);

/* For a read of the variable's values that the library answered with `result`. */
pileus_status wrf_refuse_read(const wrf_file *file, const wrf_variable *variable, int result,
                              pileus_error *error);

/* Refuses a variable that is not numeric, or does not lie on the file's grid as `shape` does. */
pileus_status wrf_check_shape(const wrf_file *file, const wrf_variable *variable, wrf_shape shape,
                              pileus_error *error);

/* A file whose frames are `count` of another's, from `first` on. */
typedef struct wrf_part {
    const char *path;
    size_t first, count;
} wrf_part;

/* Refuses a part with other variables, types or dimensions than the whole, with an attribute that
 * the whole lacks, or with other times or coordinates. Fields and PILEUS_ attributes may differ. */
pileus_status wrf_check_subset(wrf_part part, const char *whole, pileus_error *error);

#endif
