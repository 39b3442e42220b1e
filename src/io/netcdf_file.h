/* Opening NetCDF files safely, and telling whether they are whole and as Pileus wrote them. */
#ifndef IO_NETCDF_FILE_H
#define IO_NETCDF_FILE_H

#include <stdbool.h>

#include "base/status.h"

/* Use this in place of nc_open(). NetCDF takes some paths for URLs, and its release 4.9.3 passes
 * the path of an existing NetCDF-4 file to a shell. So it gets only a descriptor's path. */
int netcdf_open(const char *path, int mode, int *nc);

/* For a file that is to be made. The library turns backslashes into slashes, so this refuses a path
 * that has one, also in the current folder or behind a link. */
pileus_status netcdf_check_path(const char *path, pileus_error *error);

/* Refuses a file that cannot be read, is empty or zipped, or is a classic one (CDF-1, 2 or 5) that
 * ends before its data do. HDF5 checks the length of a NetCDF-4 file by itself. */
pileus_status netcdf_check_whole(const char *path, pileus_error *error);

/* A text attribute of a variable or of NC_GLOBAL, or NULL. The caller frees it. */
char *netcdf_text(int nc, int variable, const char *name);

/* Reads such an attribute's numbers. Gives their count, which is 0 if it is absent, or -1 if it is
 * text or has more than `room`. */
int netcdf_numbers(int nc, int variable, const char *name, double *numbers, int room);

/* Tools such as NCO copy the attributes that say who wrote a file, so Pileus adds a seal: an
 * attribute with a hash of the header. Call it once all variables and global attributes are
 * defined. Returns NetCDF's status. */
int netcdf_seal(int nc);

/* For a file with Pileus's attributes. A change to values alone is missed, unless it left a line in
 * the attribute `history`. */
bool netcdf_is_edited(int nc, const char *path);

#endif
