/* The measured speeds by which the sparse solver chooses between the host and a GPU, and between
 * its own kernel and cuBLAS. */
#ifndef PILEUS_LU_RATES_H
#define PILEUS_LU_RATES_H

/* Class c holds the fronts with orders up to 16 * 2^c; the last, any. */
#define PILEUS_LU_RATE_CLASSES 10

/* What `pileus tune` finds. A zero takes the default, which is an estimate and was not measured.
 * The host's rates are of all of the context's threads together. */
typedef struct pileus_lu_rates {
    /* Flops a second in assembling and factoring fronts, by class. */
    double host_flops_per_second[PILEUS_LU_RATE_CLASSES];
    double gpu_flops_per_second[PILEUS_LU_RATE_CLASSES];    /* with the solver's own kernels */
    double cublas_flops_per_second[PILEUS_LU_RATE_CLASSES]; /* with the updates left to cuBLAS */

    /* Bytes of factors a second in solving. */
    double host_sweep_bytes_per_second, gpu_sweep_bytes_per_second;

    double link_bytes_per_second; /* between the GPU and ordinary host memory */
    double launch_seconds;        /* of a short kernel that must wait for the one before */
} pileus_lu_rates;

#endif
