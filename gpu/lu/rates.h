/* The solver's rates with their defaults, and the times that they predict. */
#ifndef GPU_LU_RATES_H
#define GPU_LU_RATES_H

#include <stdbool.h>

#include "pileus/lu_rates.h"

/* Puts the default, for a host with that many threads, in place of each rate that is not positive.
 */
pileus_lu_rates rates_resolved(pileus_lu_rates given, int threads);

/* The kernels that a front adds to the wait for its ancestors, however idle the GPU is. */
int front_launches(int order, int pivots);

/* The rest take resolved rates. */

/* From this class on cuBLAS beats our kernel. PILEUS_LU_RATE_CLASSES if it never does. */
int rates_first_cublas_class(const pileus_lu_rates *rates);

/* The seconds that the GPU saves on a front, among many, with the download of its factors. */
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
