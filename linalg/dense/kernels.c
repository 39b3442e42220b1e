#include "linalg/dense/kernels.h"

#include <omp.h>

extern const front_kernels front_kernels_portable, front_kernels_avx2, front_kernels_avx512;
extern const sweep_kernels sweep_kernels_portable, sweep_kernels_avx2, sweep_kernels_avx512;

#ifdef __x86_64__
#define FOR_ISA(name, isa)                                                                         \
    ((isa) == PILEUS_ISA_AVX512 ? &name##_avx512                                                   \
     : (isa) == PILEUS_ISA_AVX2 ? &name##_avx2                                                     \
                                : &name##_portable)
#else
#define FOR_ISA(name, isa) ((void)(isa), &name##_portable)
#endif

const front_kernels *front_kernels_for(pileus_isa isa) {
    return FOR_ISA(front_kernels, isa);
}

const sweep_kernels *sweep_kernels_for(pileus_isa isa) {
    return FOR_ISA(sweep_kernels, isa);
}

/* Fortran's interface is the one that every BLAS has. The last two are the strings' lengths. */
void dgemm_(const char *transpose_a, const char *transpose_b, const int *m, const int *n,
            const int *k, const double *alpha, const double *a, const int *lda, const double *b,
            const int *ldb, const double *beta, double *c, const int *ldc, size_t, size_t);
void openblas_set_num_threads(int threads);
int openblas_get_num_threads(void);

/* Of A, which the kernel reads again for every four columns of C. */
enum { MOST_OWN_ENTRIES = 8192 };

void dense_subtract_product(const front_kernels *kernels, const dense_product *product) {
    if ((int64_t)product->rows * product->depth <= MOST_OWN_ENTRIES) {
        kernels->subtract_product(product);
        return;
    }
    const bool by_columns = product->b_down == 1 && product->b_across >= product->depth;
    const int lda = (int)product->a_stride, ldc = (int)product->c_stride,
              ldb = (int)(by_columns ? product->b_across : product->b_down);
    const double minus_one = -1.0, one = 1.0;
    dgemm_("N", by_columns ? "N" : "T", &product->rows, &product->columns, &product->depth,
           &minus_one, product->a, &lda, product->b, &ldb, &one, product->c, &ldc, 1, 1);
}

/* Other libraries see by themselves that they are called from an OpenMP team. */
thread_counts dense_stop_threads(void) {
    thread_counts before = {.openmp = omp_get_max_threads()};
#if PILEUS_OPENBLAS
    before.blas = openblas_get_num_threads();
    if (before.blas > 1)
        openblas_set_num_threads(1);
#endif
    omp_set_num_threads(1);
    return before;
}

void dense_restore_threads(thread_counts before) {
#if PILEUS_OPENBLAS
    if (before.blas > 1) /* a 1 may be another factorisation's, which restores the count itself */
        openblas_set_num_threads(before.blas);
#endif
    omp_set_num_threads(before.openmp);
}
