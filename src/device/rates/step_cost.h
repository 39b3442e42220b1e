/* Devices are calibrated on the default scheme. This says how much more another step costs. */
#ifndef RATES_STEP_COST_H
#define RATES_STEP_COST_H

#include "physics/microphysics/call.h"
#include "src/parallel/team.h"

typedef struct step_kind {
    const microphysics_scheme *scheme;
    const microphysics_settings *settings;
    bool has_rates;
} step_kind;

/* As multiples of one sub-step of the default scheme. */
typedef struct step_cost {
    double per_cell, per_cloud, transfer;
    bool is_as_calibrated; /* but for its sub-steps, so its times may refine a device's rates */
} step_cost;

/* Collective, and the same on all ranks. It times both schemes on a few columns, on one core, which
 * takes some milliseconds. */
pileus_status step_cost_measure(step_kind kind, const rank_team *team, step_cost *cost,
                                pileus_error *error);

#endif
