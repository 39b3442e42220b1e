/* Whether one history file says nothing that another does not, apart from the fields' values. */
#ifndef WRF_SUBSET_H
#define WRF_SUBSET_H

#include <stddef.h>

#include "base/status.h"

/* A file whose frames are `count` of another's, from `first` on. */
typedef struct wrf_part {
    const char *path;
    size_t first, count;
} wrf_part;

/* Refuses a part with other variables, types or dimensions than the whole, with an attribute that
 * the whole lacks, or with other times or coordinates. PILEUS_ attributes may differ. */
pileus_status wrf_check_subset(wrf_part part, const char *whole, pileus_error *error);

#endif
