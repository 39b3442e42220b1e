/* Between the caller's vectors and the workspace. A block takes runs of neighbouring unknowns, so
 * it uses whole sectors whether members or unknowns are neighbours in the caller's arrays. */
#ifndef GPU_CUDA_BATCH_VECTORS_CUH
#define GPU_CUDA_BATCH_VECTORS_CUH

#include "gpu/cuda/batch_block.cuh"

/* Of the block's threads with this member. Only rank 0 gets it. */
FOR_PACKS DEVICE_FN real block_largest(const batch_thread<real, LANES> &me, real largest) {
    __shared__ real all[BATCH_THREADS];
    all[threadIdx.x] = largest;
    for (int half = me.team / 2; half > 0; half /= 2) {
        __syncthreads();
        if (me.rank < half)
            all[threadIdx.x] = GREATER(all[threadIdx.x], all[threadIdx.x + half * LANES]);
    }
    return all[threadIdx.x];
}

FOR_PACKS DEVICE_FN double &largest_of_share(const batch_thread<real, LANES> &me, int share) {
    return me.call.band.largest[me.lane_in_band() * batch_shares(me.call.index.n) + share];
}

FOR_PACKS static __global__ void batch_gather(const __grid_constant__ gpu_batch_call call) {
    const batch_thread<real, LANES> me(call);
    const ptrdiff_t origin = call.band.lane[me.lane_in_band()].member * call.b.member;
    const int64_t step = (int64_t)batch_shares(call.index.n) * me.team;
    real largest = 0;
    for (int64_t i = me.item * me.team + me.rank; i < call.index.n; i += step) {
        const ptrdiff_t at = origin + i * call.b.unknown;
        const real b = call.b.is_double ? (real)((const double *)call.b.data)[at]
                                        : (real)((const float *)call.b.data)[at];
        const real scaled = b * me.array_at(call.band.parts.scale[0])[i];
        me.work()[call.index.id[i]] = scaled;
        largest = GREATER(fabs(scaled), largest);
    }
    largest = block_largest(me, largest);
    if (me.rank == 0)
        largest_of_share(me, me.item) = largest;
}

FOR_PACKS static __global__ void batch_normalise(const __grid_constant__ gpu_batch_call call) {
    const batch_thread<real, LANES> me(call);
    real largest = 0;
    for (int share = me.rank; share < batch_shares(call.index.n); share += me.team)
        largest = GREATER((real)largest_of_share(me, share), largest);
    largest = block_largest(me, largest);
    if (me.rank == 0) {
        call.band.normaliser[me.lane_in_band()] = normaliser_of(largest, sizeof(real));
        call.spoilt[call.band.lane[me.lane_in_band()].member] = 0;
    }
}

FOR_PACKS static __global__ void batch_scatter(const __grid_constant__ gpu_batch_call call) {
    const batch_thread<real, LANES> me(call);
    const batch_lane lane = call.band.lane[me.lane_in_band()];
    if (lane.repeats)
        return;
    const real restore = (real)(1.0 / call.band.normaliser[me.lane_in_band()]);
    const int64_t step = (int64_t)batch_shares(call.index.n) * me.team;
    for (int64_t i = me.item * me.team + me.rank; i < call.index.n; i += step) {
        const ptrdiff_t at = lane.member * call.x.member + i * call.x.unknown;
        const real x =
            me.work()[call.index.id[i]] * restore * me.array_at(call.band.parts.scale[1])[i];
        if (call.x.is_double)
            ((double *)call.x.data)[at] = x;
        else
            ((float *)call.x.data)[at] = (float)x;
        if (call.x.is_double ? !isfinite(x) : !isfinite((float)x))
            call.spoilt[lane.member] = 1;
    }
}

#endif
