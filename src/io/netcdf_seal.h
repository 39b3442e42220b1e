/* Whether a NetCDF file is still as Pileus wrote it. Tools such as NCO copy the attributes that
 * say who wrote a file, so Pileus adds a seal: an attribute with a hash of the header. */
#ifndef IO_NETCDF_SEAL_H
#define IO_NETCDF_SEAL_H

#include <stdbool.h>

/* A text attribute of a variable or of NC_GLOBAL, or NULL. The caller frees it. */
char *netcdf_text(int nc, int variable, const char *name);

/* Call it once all variables and global attributes are defined. Returns NetCDF's status. */
int netcdf_seal(int nc);

/* For a file with Pileus's attributes. A change to values alone is missed, unless it left a line in
 * the attribute `history`. */
bool netcdf_is_edited(int nc, const char *path);

#endif
