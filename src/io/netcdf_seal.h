/* Whether a NetCDF file is still as Pileus wrote it. Tools that make a file from another keep its
 * attributes, so one of them is a hash of the header that they would change. */
#ifndef IO_NETCDF_SEAL_H
#define IO_NETCDF_SEAL_H

#include <stdbool.h>

/* A text attribute of a variable or of NC_GLOBAL, or NULL. The caller frees it. */
char *netcdf_text(int nc, int variable, const char *name);

/* After the last variable and global attribute are defined. Gives the library's result. */
int netcdf_seal(int nc);

/* Of a file with Pileus's attributes. A change to values alone, which leaves no line in the
 * attribute `history`, cannot be told. */
bool netcdf_is_edited(int nc, const char *path);

#endif
