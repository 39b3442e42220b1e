/* What is worked out only to be shown: the diagnostics of one moment, and the budget of w. */
#include "src/storm/processes.h"

void subdomain_diagnose(subdomain *sub, int diagnostic, const grid_array *on_host) {
    const grid_array *result = &sub->scratch[SCRATCH_REPORTED];
    if (diagnostic == RADAR_REFLECTIVITY) {
        subdomain_find_reflectivity(sub);
    } else {
        dynamics_call call = subdomain_call(sub, DIAGNOSE);
        call.air = air_of(&sub->now);
        call.out[diagnostic] = result->at;
        subdomain_queue(sub, PHASE_SURVEY, &call);
        queue_run(sub->queue);
    }
    array_download(on_host, result, sub->setting.place);
}

float *w_term_sums(const subdomain *sub, w_term term) {
    const int field = sub->table->w_term[term];
    return field < 0 ? NULL : sub->now.field[field].at;
}

/* The call adds to the terms from `first` to `last`. It is dropped if none of them is wanted. */
static void queue_tally(subdomain *sub, dynamics_call *call, w_term first, w_term last) {
    bool is_wanted = false;
    for (w_term term = first; term <= last; term++) {
        call->out[term] = w_term_sums(sub, term);
        is_wanted = is_wanted || call->out[term];
    }
    call->range = subdomain_faces(sub, AXIS_Z, false);
    if (is_wanted)
        subdomain_queue(sub, PHASE_SURVEY, call);
}

void tally_w_mixing(subdomain *sub) {
    dynamics_call call = subdomain_call(sub, TALLY_MIXING);
    call.in = sub->now.field[FIELD_W].at;
    call.start = sub->mixed.field[FIELD_W].at;
    queue_tally(sub, &call, W_MIXING, W_DAMPING);
}

void tally_w_forces(subdomain *sub, const rk_stage *stage) {
    dynamics_call call = subdomain_call(sub, TALLY_FORCES);
    call.air = air_of(stage->from);
    call.pressure = sub->now.field[sub->table->pressure].at;
    queue_tally(sub, &call, W_ADVECTION, W_PRESSURE);
}

void tally_w_correction(subdomain *sub, const float *change) {
    dynamics_call call = subdomain_call(sub, TALLY_CORRECTION);
    call.in = change;
    queue_tally(sub, &call, W_PRESSURE, W_PRESSURE);
}
