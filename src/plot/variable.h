/* One of a file's variables, read a level at a time at the cells' middles. */
#ifndef PLOT_VARIABLE_H
#define PLOT_VARIABLE_H

#include "src/wrf/file.h"

typedef struct grid_variable {
    const wrf_file *file;
    wrf_variable stored;
    bool has[WRF_DIMS];         /* with more than one point */
    size_t chunk[WRF_MAX_RANK]; /* zeros if it is stored in one piece */
    size_t cache_bytes;
} grid_variable;

/* Refuses a variable that does not lie on the grid's cells or faces. */
pileus_status variable_open(grid_variable *variable, const wrf_file *file, int id,
                            pileus_error *error);

/* Frees its cache. */
void variable_close(grid_variable *variable);

/* The columns that are compressed together, or all of them. */
column_box variable_chunk(const grid_variable *variable);

/* Adds `weight` times the variable to sums[y][x]. `level` is one of its own, so it may be a face.
 */
pileus_status variable_add_level(grid_variable *variable, column_box box, int level, double weight,
                                 float *sums, pileus_error *error);

#endif
