/* From a WRF file's variables to the fields that WSM5 takes. */
#ifndef IO_WRF_READ_H
#define IO_WRF_READ_H

#include "src/io/wrf_file.h"

#define WRF_BASE_THETA 300.0f /* T is theta minus this, whatever T00 says */
#define WRF_GRAVITY 9.81f

/* The names of qv, qc, qr, qi and qs, by wsm5_array. */
const char *wrf_species_name(int array);

/* Whether the variable describes a class that WSM5 lacks, and whose mass is added to the snow. */
bool wrf_is_merged_into_snow(const char *name);

/* Fills the patch's box, and refuses a state that no atmosphere has, naming the cell. */
pileus_status wrf_read_patch(const wrf_file *file, model_patch *patch, int threads,
                             pileus_error *error);

/* Tells the user how the file's water was fitted to WSM5's five classes. */
void wrf_give_notices(const wrf_file *file);

#endif
