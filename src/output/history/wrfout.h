/* The NetCDF side of a history file: WRF's dimensions and attributes, the times and the axes. */
#ifndef HISTORY_WRFOUT_H
#define HISTORY_WRFOUT_H

#include "src/io/netcdf_output.h"
#include "src/output/history/history.h"

typedef struct frame_range {
    int64_t first, count;
} frame_range;

/* By one rank. Makes the output's temporary file, with all but the variables' chunks. */
pileus_status wrfout_create(netcdf_output *output, const run_history *history, frame_range frames,
                            pileus_error *error);

/* An upper bound on the bytes of a file with that many chunks, not counting the chunks' data. */
double wrfout_overhead(const variable_list *variables, double chunks);

#endif
