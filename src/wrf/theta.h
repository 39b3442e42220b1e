/* Since version 4, WRF stores theta twice. T is dry. THM is what the model steps, and is moist if
 * the attribute USE_THETA_M is 1. Either may be stale, or have been edited alone. */
#ifndef WRF_THETA_H
#define WRF_THETA_H

#include "base/messenger.h"
#include "src/wrf/file.h"

/* In K. It allows for rounding, and for packing into 16 bits. */
#define WRF_THETA_TOLERANCE 0.02

/* The attribute USE_THETA_M, or -1 if the file has none. */
double use_theta_m(const wrf_file *file);

/* Sets the file's `temperature`, which is T unless that is absent, and its `spare_temperature`. */
pileus_status wrf_theta_find(wrf_file *file, pileus_error *error);

/* Once the grid is known. WRF 4.0 left T at zero for nests and restarts, and then THM is taken. The
 * first column decides, so that all ranks agree. */
pileus_status wrf_theta_choose(wrf_file *file, pileus_error *error);

/* The greatest difference in K between the patch's theta, as it was read, and the spare one. */
pileus_status wrf_theta_gap(const wrf_file *file, const model_patch *patch, double *gap,
                            pileus_error *error);

void wrf_theta_give_notices(const wrf_file *file, const messenger *messages);

#endif
