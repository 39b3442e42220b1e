/* Between the caller's vectors and the workspace, which is scaled, by id, and across lanes. */
#ifndef BATCH_KERNEL_VECTORS_H
#define BATCH_KERNEL_VECTORS_H

#include "linalg/batch/kernel/terms.h"

/* Unknowns that are turned at a time, from runs by member into packs. */
enum { TURNED = 64, IDS_AHEAD = 24 };

KERNEL_FN ptrdiff_t first_element(const vector_pass *pass, int lane, int unknown) {
    return pass->member[lane] * pass->vectors.member + unknown * pass->vectors.unknown;
}

/* In these `writes` is a constant: false from the caller's vectors to the packs, and true back. */
KERNEL_FN void turn_lane(bool writes, const vector_pass *pass, int lane, int first, int count,
                         pack *packs) {
    const ptrdiff_t at = first_element(pass, lane, first), step = pass->vectors.unknown;
    double *doubles = pass->vectors.data;
    float *floats = pass->vectors.data;
    const bool is_double = pass->vectors.is_double;
    UNROLLED for (int i = 0; i < count; i++) {
        real *packed = &lanes_of(packs)[i * LANES + lane];
        if (!writes)
            *packed = is_double ? (real)doubles[at + i * step] : (real)floats[at + i * step];
        else if (is_double)
            doubles[at + i * step] = *packed;
        else
            floats[at + i * step] = (float)*packed;
    }
}

/* Runs of floats, as a storm's planes are, can be turned by the compiler's shuffles. */
KERNEL_FN bool turns_in_vectors(const vector_pass *pass) {
    return LANES > 1 && REAL_BYTES == 4 && !pass->vectors.is_double && pass->vectors.unknown == 1;
}

/* Also asks for the next run. */
KERNEL_FN void find_runs(const vector_pass *pass, int first, float **run) {
    for (int l = 0; l < LANES; l++) {
        run[l] = (float *)pass->vectors.data + first_element(pass, l, first);
        for (int byte = 0; byte < TURNED * (int)sizeof(float); byte += CACHE_LINE)
            prefetch(run[l], TURNED * (ptrdiff_t)sizeof(float) + byte);
    }
}

KERNEL_FN void turn_lanes(bool writes, const vector_pass *pass, int lanes, int first, int count,
                          pack *packs) {
    if (!turns_in_vectors(pass) || lanes < LANES) {
        for (int l = 0; l < lanes; l++)
            turn_lane(writes, pass, l, first, count, packs);
        return;
    }
    float *run[LANES];
    find_runs(pass, first, run);
#pragma omp simd
    for (int i = 0; i < count; i++)
        UNROLLED for (int l = 0; l < LANES; l++) {
            if (writes)
                run[l][i] = (float)lanes_of(packs)[i * LANES + l];
            else
                lanes_of(packs)[i * LANES + l] = run[l][i];
        }
}

static void gather(const solve_job *job, const vector_pass *pass, double *largest) {
    const pack *scale = group_array(job->group, job->group->parts.scale[0]);
    const int *id = job->index->id;
    pack *work = job->work, turned[TURNED], most = ZERO;
    for (int first = pass->first; first < pass->end; first += TURNED) {
        const int count = LESSER(TURNED, pass->end - first);
        turn_lanes(false, pass, LANES, first, count, turned);
        for (int i = first; i < first + count; i++) {
            const pack scaled = turned[i - first] * scale[i];
            __builtin_prefetch(&work[id[LESSER(i + IDS_AHEAD, pass->end - 1)]], 1);
            prefetch(&scale[i], BYTES_AHEAD);
            work[id[i]] = scaled;
            most = pack_greater(pack_abs(scaled), most);
        }
    }
    for (int l = 0; l < LANES; l++)
        largest[l] = lanes_of(&most)[l];
}

static unsigned scatter(const solve_job *job, const vector_pass *pass) {
    const pack *scale = group_array(job->group, job->group->parts.scale[1]), *work = job->work;
    const pack restore = 1 / pack_of(job->normaliser);
    const int *id = job->index->id;
    pack turned[TURNED], most = ZERO, zero_if_finite = ZERO;
    for (int first = pass->first; first < pass->end; first += TURNED) {
        const int count = LESSER(TURNED, pass->end - first);
        for (int i = first; i < first + count; i++) {
            const pack x = work[id[i]] * restore * scale[i];
            __builtin_prefetch(&work[id[LESSER(i + IDS_AHEAD, pass->end - 1)]]);
            prefetch(&scale[i], BYTES_AHEAD);
            turned[i - first] = x;
            most = pack_greater(pack_abs(x), most);
            zero_if_finite += x * 0;
        }
        turn_lanes(true, pass, job->group->count, first, count, turned);
    }
    unsigned spoilt = 0;
    for (int l = 0; l < LANES; l++) {
        const real worst = lanes_of(&most)[l] + lanes_of(&zero_if_finite)[l];
        const bool finite = pass->vectors.is_double ? isfinite(worst) : isfinite((float)worst);
        spoilt |= (unsigned)(!finite && l < job->group->count) << l;
    }
    return spoilt;
}

#endif
