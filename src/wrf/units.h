/* The units of the WRF variables whose meaning Pileus relies on. */
#ifndef WRF_UNITS_H
#define WRF_UNITS_H

#include "src/wrf/file.h"

typedef struct wrf_units {
    char stated[64];   /* by the attribute `units` */
    const char *usual; /* WRF's; NULL for a variable that is not among those */
    double factor;     /* from the stated to the usual; NaN if they cannot be converted */
} wrf_units;

/* A variable that states none has WRF's. */
wrf_units wrf_units_of(const wrf_file *file, const wrf_variable *variable);

#endif
