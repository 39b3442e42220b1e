/* The solver's rates with their defaults, and the times that they predict. */
#ifndef GPU_LU_RATES_H
#define GPU_LU_RATES_H

#include <stdbool.h>

#include "pileus/lu_rates.h"

/* Replaces each rate that is not positive by its default, for a host with that many threads. */
pileus_lu_rates rates_resolved(pileus_lu_rates given, int threads);

/* How many kernels a front needs one after another, before its parent can start. */
int front_launches(int order, int pivots);

/* The rest take resolved rates. */

/* From this class on cuBLAS beats our kernel. PILEUS_LU_RATE_CLASSES if it never does. */
int rates_first_cublas_class(const pileus_lu_rates *rates);

/* The seconds that the GPU saves on one of many fronts, less the download of its factors. */
double rates_front_gain(const pileus_lu_rates *rates, int order, int pivots);

/* Whether the GPU should update a front whose panels the host factors. */
bool rates_favour_holding(const pileus_lu_rates *rates, int order, int pivots);

typedef struct sweep_cost {
    double factor_bytes, upload_bytes; /* all, and those that are not on the device */
    double vector_bytes;
    int levels;
} sweep_cost;

bool rates_favour_sweeping(const pileus_lu_rates *rates, sweep_cost cost);

#endif
