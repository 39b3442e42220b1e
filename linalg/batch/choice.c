#include "linalg/batch/kernel.h"

/* By precision, and then from the widest. */
typedef const batch_kernel *kernel_set[2][KERNEL_WIDTHS];

#define DEFINE_KERNEL_SET(name, isa)                                                               \
    extern const batch_kernel batch_4x8_##isa, batch_4x4_##isa, batch_4x1_##isa, batch_8x4_##isa,  \
        batch_8x2_##isa, batch_8x1_##isa;                                                          \
    static const kernel_set name = {{&batch_4x8_##isa, &batch_4x4_##isa, &batch_4x1_##isa},        \
                                    {&batch_8x4_##isa, &batch_8x2_##isa, &batch_8x1_##isa}}

DEFINE_KERNEL_SET(PORTABLE, portable);
#ifdef __x86_64__
DEFINE_KERNEL_SET(AVX2, avx2);
#endif

static const kernel_set *set_for(pileus_isa isa) {
#ifdef __x86_64__
    if (isa != PILEUS_ISA_PORTABLE)
        return &AVX2;
#endif
    (void)isa;
    return &PORTABLE;
}

/* The widest that leaves at most a quarter of its lanes empty. */
const batch_kernel *kernel_choose(pileus_isa isa, pileus_precision precision, int members) {
    const batch_kernel *const *kernels = (*set_for(isa))[precision];
    int width = 0;
    while (width < KERNEL_WIDTHS - 1 && members < kernels[width]->lanes - kernels[width]->lanes / 4)
        width++;
    return kernels[width];
}
