#include "src/device/rates/step_cost.h"

#include <math.h>

#include "base/isa.h"
#include "base/memory.h"
#include "base/timer.h"
#include "physics/microphysics/common/host.h"
#include "src/fields/cloud_map.h"
#include "src/fields/patch.h"

enum { SIDE = 16, LEVELS = 40, TRIES = 4 };

/* However noisy the times, cloud costs at least this share of a cloudy step. */
static const double LEAST_CLOUD_SHARE = 0.1;

/* The time is the least of a few tries, since any disturbance only adds to it. */
static pileus_status time_sample(step_kind kind, sample_kind sample, double *seconds, double *cloud,
                                 pileus_error *error) {
    const domain_size size = {SIDE, SIDE, LEVELS};
    const column_box all = {0, 0, SIDE, SIDE};
    const microphysics_host host = {isa_best(), 1, SIDE * SIDE};
    AUTO(patch_free) model_patch seed = {0};
    AUTO(patch_free) model_patch work = {0};
    AUTO(cloud_map_free) cloud_map map = {0};
    microphysics_call call;
    TRY(patch_create(&seed, kind.scheme, size, all, error));
    TRY(patch_create(&work, kind.scheme, size, all, error));
    for (int a = 0; a < array_count(kind.scheme) && kind.has_rates; a++)
        if (array_is_rate(kind.scheme, a))
            TRY(patch_add_array(&work, a, error));
    TRY(patch_call(&work, kind.settings, &call, error));
    TRY(cloud_map_create(&map, size, error));
    sample_storm_fill(&seed, sample);
    cloud_map_survey(&map, &seed.fields, NULL);
    *cloud = cloud_in_box(&map, all);
    *seconds = HUGE_VAL;
    for (int t = 0; t < TRIES; t++) {
        patch_repeat(&work, &seed, 1);
        const double start = timer_now();
        TRY(microphysics_host_run(&host, &call, error));
        *seconds = fmin(*seconds, timer_now() - start);
    }
    return PILEUS_OK;
}

/* In seconds for the sample's cells and for a unit of cloud, and in arrays. */
static pileus_status measure_alone(step_kind kind, step_cost *cost, pileus_error *error) {
    double cloudy = 0.0, cloud = 0.0;
    TRY(time_sample(kind, SAMPLE_CLEAR, &cost->per_cell, &cloud, error));
    TRY(time_sample(kind, SAMPLE_EVERYWHERE, &cloudy, &cloud, error));
    cost->per_cloud = fmax(cloudy - cost->per_cell, LEAST_CLOUD_SHARE * cloudy) / fmax(cloud, 1.0);
    cost->transfer =
        patch_count_arrays(kind.scheme, AT_CELLS) + (kind.has_rates ? kind.scheme->rate_count : 0);
    return PILEUS_OK;
}

pileus_status step_cost_measure(step_kind kind, const rank_team *team, step_cost *cost,
                                pileus_error *error) {
    microphysics_call call = {.scheme = kind.scheme, .grid = pileus_grid_netcdf(1, 1, LEVELS, 0)};
    TRY(microphysics_prepare(&call, kind.settings, error));
    *cost = (step_cost){call.substeps, call.substeps, 1.0, true};
    if (kind.scheme == scheme_at(0) && !kind.has_rates)
        return PILEUS_OK;
    microphysics_settings substep = *kind.settings;
    substep.dt = call.h;
    const microphysics_settings usual = {.dt = 6.0f};
    step_cost own = {0}, calibrated = {0};
    pileus_status status =
        measure_alone((step_kind){kind.scheme, &substep, kind.has_rates}, &own, error);
    THEN(status, measure_alone((step_kind){scheme_at(0), &usual, false}, &calibrated, error));
    TRY(team_agree(team, status, error));
    cost->per_cell *= team_sum(team, own.per_cell) / team_sum(team, calibrated.per_cell);
    cost->per_cloud *= team_sum(team, own.per_cloud) / team_sum(team, calibrated.per_cloud);
    cost->transfer = own.transfer / calibrated.transfer;
    cost->is_as_calibrated = false;
    return PILEUS_OK;
}
