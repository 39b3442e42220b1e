/* The built-in storm as a WRF file in memory, so that it takes the same path as any other input. */
#ifndef WRF_SAMPLE_H
#define WRF_SAMPLE_H

#include "src/wrf/file.h"

pileus_status wrf_open_sample(wrf_file *file, long time, pileus_error *error);

#endif
