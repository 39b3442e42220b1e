/* What `pileus microphysics` does to a WRF file, done to a dataset that the caller holds. It is in
 * libpileus_storm, but neither starts MPI nor calls NetCDF. The variables have WRF's names, and are
 * converted, completed and checked as a file's are, so the results have the command's bits. */
#ifndef PILEUS_WRF_H
#define PILEUS_WRF_H

#include "pileus/message.h"
#include "pileus/microphysics.h"

/* It is text, or else `count` numbers. */
typedef struct pileus_wrf_attribute {
    const char *name, *text;
    const double *numbers;
    int count;
} pileus_wrf_attribute;

typedef struct pileus_wrf_dimension {
    const char *name;
    size_t length;
} pileus_wrf_dimension;

typedef struct pileus_wrf_variable {
    const char *name;
    const pileus_wrf_dimension *dimensions; /* in any order, slowest first */
    int rank;
    const pileus_wrf_attribute *attributes;
    int attribute_count;
    int integer_bytes; /* of signed integers; 0 for other numbers, and -1 for what is no number */
} pileus_wrf_variable;

/* Copies a block of a variable to `values`, as nc_get_vara_float() does. False is a failure. */
typedef bool pileus_wrf_reader(int variable, const size_t *start, const size_t *count,
                               float *values, void *data);

/* Only the variables that are needed are read, on the calling thread. */
typedef struct pileus_wrf_dataset {
    const char *name; /* for messages */
    const pileus_wrf_variable *variables;
    int variable_count;
    const pileus_wrf_attribute *attributes; /* the global ones, such as MP_PHYSICS */
    int attribute_count;
    pileus_wrf_reader *read;
    pileus_listener *listener; /* is told what was converted or supplied; it may be NULL */
    void *data;                /* for both */
} pileus_wrf_dataset;

typedef enum pileus_wrf_axis {
    PILEUS_WRF_OTHER = 0,
    PILEUS_WRF_TIME = 1,
    PILEUS_WRF_Z = 2,
    PILEUS_WRF_Y = 3,
    PILEUS_WRF_X = 4
} pileus_wrf_axis;

/* The axis of the cells that a dimension of that name lies along. One of faces is none. */
PILEUS_API pileus_wrf_axis pileus_wrf_axis_named(const char *dimension);

/* What turns the units that a variable states, which may be "", into those that WRF gives it, such
 * as "Pa" or "kg kg-1". It is NaN if there is no way, or if either is NULL. */
PILEUS_API double pileus_wrf_units_factor(const char *stated, const char *usual);

typedef struct pileus_wrf_request {
    /* A NULL scheme and PILEUS_HAIL_AS_USUAL take the dataset's own, as the command does. */
    pileus_microphysics_settings settings;
    long time;        /* from 0, or from -1 for the last */
    bool diagnostics; /* all of them, and not only those that the dataset holds */
    bool rates;
} pileus_wrf_request;

/* One time of a dataset, as it is stepped. The context and the dataset must outlive it. One thread
 * at a time may use it. After an error, destroy it. */
typedef struct pileus_wrf_state pileus_wrf_state;

/* On failure *state is NULL. */
PILEUS_API pileus_status pileus_wrf_create(pileus_context *context,
                                           const pileus_wrf_dataset *dataset,
                                           const pileus_wrf_request *request,
                                           pileus_wrf_state **state, pileus_error *error);

/* Accepts NULL. */
PILEUS_API void pileus_wrf_destroy(pileus_wrf_state *state);

/* The size of the grid, and what became of the request's settings. */
typedef struct pileus_wrf_info {
    int nx, ny, nz;
    pileus_scheme_info scheme;
    bool hail;
    const char *parameters; /* those that are not their defaults, as "KEY=VALUE KEY=VALUE" */
} pileus_wrf_info;

/* Valid until the state is destroyed. */
PILEUS_API const pileus_wrf_info *pileus_wrf_get_info(const pileus_wrf_state *state);

PILEUS_API pileus_status pileus_wrf_advance(pileus_wrf_state *state, int steps,
                                            pileus_error *error);

/* A variable that the microphysics gives new values. Its strings are static. */
typedef struct pileus_wrf_result {
    const char *name, *units, *description;
    bool by_column;
    bool is_count;         /* its values are whole numbers */
    const char *from, *to; /* of a rate, the variables or ""; otherwise NULL */
} pileus_wrf_result;

/* It counts from 0, and is false past the last. */
PILEUS_API bool pileus_wrf_result_at(const pileus_wrf_state *state, int index,
                                     pileus_wrf_result *result);

/* Fills values[z][y][x] or values[y][x], with the levels in the dataset's own order. A rate is the
 * mean over all the steps. NaN or an infinity in the state is PILEUS_ERROR_RESULT. */
PILEUS_API pileus_status pileus_wrf_read_result(pileus_wrf_state *state, int index, float *values,
                                                pileus_error *error);

/* Whether a variable of the dataset still holds beside the results. One that they replace does not,
 * nor a class of ice that was merged into another, nor another scheme's diagnostic. */
PILEUS_API bool pileus_wrf_keeps(const pileus_wrf_state *state, const char *variable);

#endif
