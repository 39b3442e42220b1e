/* The measured speeds by which the sparse solver chooses between the host and a GPU. */
#ifndef PILEUS_LU_RATES_H
#define PILEUS_LU_RATES_H

/* What `pileus tune` finds. A zero takes the default. */
typedef struct pileus_lu_rates {
    double host_flops_per_second; /* on large fronts, with all of the context's threads */
} pileus_lu_rates;

#endif
