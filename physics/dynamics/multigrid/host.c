#include "physics/dynamics/multigrid/host.h"

enum { TILES_A_THREAD = 4 };

static multigrid_sweep *sweep_for(pileus_isa isa) {
#ifdef __x86_64__
    if (isa == PILEUS_ISA_AVX512)
        return multigrid_sweep_avx512;
    if (isa == PILEUS_ISA_AVX2)
        return multigrid_sweep_avx2;
#endif
    (void)isa;
    return multigrid_sweep_portable;
}

void dynamics_host_multigrid(dynamics_host host, multigrid_call call) {
    multigrid_sweep *sweep = sweep_for(host.isa);
    const int tiles = multigrid_cut(&call, TILES_A_THREAD * host.threads);
#pragma omp parallel for num_threads(host.threads) schedule(static) if (host.threads > 1)
    for (int tile = 0; tile < tiles; tile++)
        sweep(&call, tile);
}
