/* A pending NetCDF-4 file that one rank writes alone. After a failed write HDF5 cannot close a
 * file, and crashes sooner or later. So it works in memory, and its bytes are copied to the disk
 * once it has closed the file. A failure waits for output_write_out(). */
#ifndef IO_NETCDF_ALONE_H
#define IO_NETCDF_ALONE_H

#include "src/io/netcdf_output.h"

/* Creates it in the output's pending file, and holds it in memory. */
void output_create_alone(netcdf_output *output);

/* For a pending file that HDF5 has just opened. It leaves the file on the disk empty. */
void output_hold_in_memory(netcdf_output *output);

/* Once it is closed. What was written straight to the disk meanwhile stays, if HDF5 left room. */
pileus_status output_write_out(netcdf_output *output, pileus_error *error);

#endif
