/* What a storm's parcels record. */
#include "src/storm/inside.h"

/* The vorticities and the buoyancy are those of the history, and are found in scratch arrays. */
parcel_samples subdomain_sample_parcels(subdomain *sub) {
    _Static_assert((int)PARCEL_DIAGNOSTICS < (int)SCRATCH_ARRAYS, "the divergence must stay");
    dynamics_call call = subdomain_call(sub, DIAGNOSE);
    call.air = air_of(&sub->now);
    for (int d = 0; d < PARCEL_DIAGNOSTICS; d++)
        call.out[d] = sub->scratch[d + (d >= SCRATCH_DIVERGENCE)].at;
    subdomain_queue(sub, PHASE_SURVEY, &call);
    for (int d = 0; d < PARCEL_DIAGNOSTICS; d++)
        exchange_queue(&sub->exchange[EXCHANGE_PRESSURE], sub->queue, &sub->usual, &call.out[d],
                       &call.out[d]);
    queue_run(sub->queue);
    return live_parcels_sample(&sub->parcels, call.out);
}

pileus_status storm_model_sample_parcels(storm_model *model, parcel_samples *samples,
                                         pileus_error *error) {
    for (bool lost = true; lost;) {
        *samples = subdomain_sample_parcels(&model->subdomain);
        TRY(model_gather_reports(model, &lost, error));
        if (lost)
            TRY(model_place_afresh(model, error));
    }
    return PILEUS_OK;
}
