/* Where the cells of a rectangle of columns lie in the caller's arrays. */
#ifndef PILEUS_GRID_H
#define PILEUS_GRID_H

#include <stddef.h>

#include "pileus/status.h"

/* Cell (x, y, z), counted from 0 with z = 0 the lowest layer, is element
 *     offset + x stride_x + y stride_y + z stride_z
 * of every three-dimensional array, and its column is element
 *     surface_offset + x surface_stride_x + y surface_stride_y
 * of every surface array. Other elements (halos) are neither read nor written. Any strides that
 * keep the cells apart will do, negative ones too; 1 along x is the fastest. */
typedef struct pileus_grid {
    int nx, ny, nz;
    ptrdiff_t offset, stride_x, stride_y, stride_z;
    ptrdiff_t surface_offset, surface_stride_x, surface_stride_y;
} pileus_grid;

/* Inclusive index ranges in WRF's order, such as {ims, ime, kms, kme, jms, jme}. */
typedef struct pileus_bounds {
    int i_first, i_last, k_first, k_last, j_first, j_last;
} pileus_bounds;

/* The part `tile` of Fortran arrays (i, k, j) and (i, j) that are declared with bounds `memory`.
 * A tile that is not inside `memory` gives a grid that every call refuses. */
PILEUS_API pileus_grid pileus_grid_wrf(pileus_bounds memory, pileus_bounds tile);

/* C arrays [z][y][x] and [y][x], as NetCDF files hold them, with `halo` more columns on each of
 * the four sides. */
PILEUS_API pileus_grid pileus_grid_netcdf(int nx, int ny, int nz, int halo);

#endif
