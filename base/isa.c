#include "base/isa.h"

bool isa_supported(pileus_isa isa) {
#ifdef __x86_64__
    if (isa == PILEUS_ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    if (isa == PILEUS_ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    return isa == PILEUS_ISA_PORTABLE;
}

pileus_isa isa_best(void) {
    if (isa_supported(PILEUS_ISA_AVX512))
        return PILEUS_ISA_AVX512;
    return isa_supported(PILEUS_ISA_AVX2) ? PILEUS_ISA_AVX2 : PILEUS_ISA_PORTABLE;
}

const char *isa_name(pileus_isa isa) {
    switch (isa) {
    case PILEUS_ISA_AVX512:
        return "avx512";
    case PILEUS_ISA_AVX2:
        return "avx2";
    case PILEUS_ISA_PORTABLE:
        return "portable";
    default:
        return "unknown";
    }
}
