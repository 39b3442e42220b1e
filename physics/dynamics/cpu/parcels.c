/* The parcels' kernels, on the host. */
#include <string.h>

#include "base/common.h"
#include "physics/dynamics/cpu/host.h"

enum { SLOTS_A_TURN = 64 * PARCEL_BLOCK };

static parcel_sweep *sweep_for(pileus_isa isa) {
#ifdef __x86_64__
    if (isa == PILEUS_ISA_AVX512)
        return parcel_sweep_avx512;
    if (isa == PILEUS_ISA_AVX2)
        return parcel_sweep_avx2;
#endif
    (void)isa;
    return parcel_sweep_portable;
}

void dynamics_host_parcels(dynamics_host host, const parcel_call *call) {
    parcel_traffic *traffic = call->traffic;
    if (call->kernel == ADMIT_PARCELS) {
        memcpy(call->slots + traffic->first_slot, call->crossing,
               (size_t)traffic->arriving * sizeof *call->slots);
        return;
    }
    parcel_sweep *sweep = sweep_for(host.isa);
#pragma omp parallel for num_threads(host.threads) schedule(static) if (call->count > SLOTS_A_TURN)
    for (int first = 0; first < call->count; first += SLOTS_A_TURN)
        sweep(call, first, LESSER(first + SLOTS_A_TURN, call->count));
    if (call->kernel == MOVE_PARCELS && call->left) {
        traffic->leaving = *call->left;
        *call->left = 0;
    }
}
