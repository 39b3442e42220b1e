/* A caller's dataset in place of a NetCDF file. The functions of file.h turn to these. */
#ifndef WRF_DATASET_H
#define WRF_DATASET_H

#include "src/wrf/file.h"

/* Refuses a description that cannot be followed. The rest rely on it. */
pileus_status dataset_check(const pileus_wrf_dataset *dataset, pileus_error *error);

int dataset_find(const pileus_wrf_dataset *dataset, const char *name);
wrf_variable dataset_variable(const pileus_wrf_dataset *dataset, int id);

/* Of a variable or of NC_GLOBAL. NULL if there is none. */
const pileus_wrf_attribute *dataset_attribute(const pileus_wrf_dataset *dataset, int variable,
                                              const char *name);

#endif
