/* What a storm's parcels record. */
#include "src/storm/inside.h"

/* The vorticities and the buoyancy are those of the history, and are found in arrays that are idle
 * between steps. The first scratch arrays are not, as the checks of the pressure read them. */
parcel_samples subdomain_sample_parcels(subdomain *sub) {
    float *const idle[PARCEL_DIAGNOSTICS] = {
        sub->scratch[SCRATCH_REPORTED].at, sub->scratch[ENERGY_SOURCE].at,
        sub->mixed.field[FIELD_THETA].at, sub->staged.field[FIELD_THETA].at};
    dynamics_call call = subdomain_call(sub, DIAGNOSE);
    call.air = air_of(&sub->now);
    for (int d = 0; d < PARCEL_DIAGNOSTICS; d++)
        call.out[d] = idle[d];
    subdomain_queue(sub, PHASE_SURVEY, &call);
    /* It takes the pressure alone, or with its guesses. */
    _Static_assert(PARCEL_DIAGNOSTICS % (1 + GUESSES) == 0, "they fill whole exchanges");
    box_exchange *ring = &sub->exchange[EXCHANGE_PRESSURE];
    for (int d = 0; d < PARCEL_DIAGNOSTICS; d += ring->request.array_count)
        exchange_queue(ring, sub->queue, &sub->usual, &call.out[d], &call.out[d]);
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
