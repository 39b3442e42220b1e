/* Mixing, advection and the open sides, as calls of the dynamics' kernels. */
#include "src/storm/processes.h"

#include "base/common.h"
#include "physics/dynamics/levels.h"
#include "src/storm/tables.h"

static const float TYPICAL_THETA = 300.0f;

/* Numbers vary far more sharply than their masses, so the limiter would empty cells that still have
 * mass. They keep this share of what first-order fluxes would leave, so that no cell is emptied,
 * and the mean size is at most 1.6 times what that number would give. */
static const float KEPT_NUMBERS = 0.25f;

static scalar_traits traits_of(const subdomain *sub, int field) {
    const surface_settings *surface = &sub->grid.settings.surface;
    scalar_traits traits = {.is_positive = field_is(sub->table, field, IS_POSITIVE),
                            .is_sparse = field_is(sub->table, field, IS_SPARSE),
                            .diffusivity_scale = field == sub->table->energy ? 2.0f : 1.0f};
    if (field == FIELD_THETA) {
        traits.is_damped = true;
        traits.base = BASE_THETA;
        traits.typical = TYPICAL_THETA;
        traits.surface_flux = surface->heat_flux;
    } else if (field == FIELD_QV) {
        traits.base = BASE_QV;
        traits.surface_flux = surface->vapour_flux;
    }
    traits.has_profile = traits.base != BASE_NOTHING;
    if (field == FIELD_U || field == FIELD_V)
        traits.base = field == FIELD_U ? BASE_U : BASE_V;
    return traits;
}

static dynamics_call field_call(const subdomain *sub, dynamics_kernel kernel, const rk_stage *stage,
                                int field) {
    dynamics_call call = subdomain_call(sub, kernel);
    call.dt = stage->dt;
    call.air = air_of(stage->from);
    call.in = stage->from->field[field].at;
    call.start = sub->mixed.field[field].at;
    call.scalar = traits_of(sub, field);
    call.out[0] = stage->to->field[field].at;
    return call;
}

/* Over terrain, fills the first `count` work arrays from the winds, as far as any stencil on the
 * rank's cells and faces reads them. */
static void fill_work_arrays(subdomain *sub, dynamics_kernel kernel, const field_set *winds,
                             int count) {
    dynamics_call call = subdomain_call(sub, kernel);
    call.range = subdomain_with_halo(sub, 1, 2);
    call.air = air_of(winds);
    for (int w = 0; w < count; w++)
        call.out[w] = (float *)work_array(&sub->grid, w);
    subdomain_queue(sub, kernel == FIND_STRAIN ? PHASE_MIXING : PHASE_ADVECTION, &call);
}

/* A field that is filtered next is mixed into `staged`, which is free until the first stage. */
static rk_stage mixing_stage(subdomain *sub, int field) {
    return (rk_stage){.from = &sub->now,
                      .to = field_is(sub->table, field, IS_FILTERED) ? &sub->staged : &sub->mixed,
                      .dt = sub->usual.step};
}

/* Turbulent energy spreads by the viscosities, as the winds do. */
static void mix_field(subdomain *sub, int field) {
    static const dynamics_kernel OF_WIND[] = {MIX_U, MIX_V, MIX_W};
    const int axis = field_axis(sub->table, field);
    const bool is_scalar = axis == CENTRES, is_energy = field == sub->table->energy;
    const dynamics_kernel of_scalar =
        field_is(sub->table, field, KEEPS_RANGE) ? MIX_TRACER : MIX_SCALAR;
    const rk_stage whole = mixing_stage(sub, field);
    dynamics_call call = field_call(sub, is_scalar ? of_scalar : OF_WIND[axis], &whole, field);
    const bool by_viscosity = !is_scalar || is_energy;
    call.eddies[0] = sub->scratch[by_viscosity ? VISCOSITY_ACROSS : DIFFUSIVITY_ACROSS].at;
    call.eddies[1] = sub->scratch[by_viscosity ? VISCOSITY_UP : DIFFUSIVITY_UP].at;
    call.source = is_energy ? sub->scratch[ENERGY_SOURCE].at : NULL;
    if (!is_scalar)
        call.range = subdomain_faces(sub, axis, true);
    subdomain_queue(sub, PHASE_MIXING, &call);
}

static void apply_surface_layer(subdomain *sub) {
    for (int axis = AXIS_X; axis <= (sub->grid.terrain ? AXIS_Z : AXIS_Y); axis++) {
        const rk_stage whole = mixing_stage(sub, wind_field(axis));
        dynamics_call call = field_call(sub, RUB_ON_GROUND, &whole, wind_field(axis));
        call.range = subdomain_faces(sub, axis, true);
        call.range.high[AXIS_Z] = 1;
        call.axis = axis;
        call.start = call.out[0];
        call.scale = (float)sub->setting.storm->roughness;
        subdomain_queue(sub, PHASE_MIXING, &call);
    }
}

/* It follows the eddies' mixing and does not join it, since each may take most of what a cell can
 * give. A chequerboard's sixth differences along x and y are 128 times its size. */
static void apply_filter(subdomain *sub) {
    const case_filter *filter = &sub->setting.storm->filter;
    const rk_stage whole = {.from = &sub->staged, .to = &sub->mixed, .dt = sub->usual.step};
    subdomain_exchange_halos(sub, EXCHANGE_WINDS, &sub->staged);
    subdomain_exchange_halos(sub, EXCHANGE_SCALARS, &sub->staged);
    FOR_EACH_FIELD (f, sub->table, IS_FILTERED) {
        const bool is_monotonic = filter->is_monotonic || field_is(sub->table, f, KEEPS_RANGE);
        dynamics_call call = field_call(sub, is_monotonic ? FILTER_MONOTONIC : FILTER, &whole, f);
        call.axis = field_axis(sub->table, f);
        if (call.axis != CENTRES)
            call.range = subdomain_faces(sub, call.axis, true);
        call.scale = (float)(filter->factor / 128.0);
        subdomain_queue(sub, PHASE_MIXING, &call);
    }
}

/* The halos are for the limiter. */
void mix(subdomain *sub) {
    if (sub->grid.terrain && sub->grid.settings.mixing.scheme != MIXING_NONE)
        fill_work_arrays(sub, FIND_STRAIN, &sub->now, WORK_ARRAYS);
    dynamics_call eddies = subdomain_call(sub, FIND_EDDIES);
    eddies.range = subdomain_with_ring(sub);
    eddies.air = air_of(&sub->now);
    for (int e = 0; e < EDDY_FIELDS; e++)
        eddies.out[e] = sub->scratch[e].at;
    subdomain_queue(sub, PHASE_MIXING, &eddies);
    FOR_EACH_FIELD (f, sub->table, IS_CARRIED) {
        mix_field(sub, f);
    }
    if (sub->setting.storm->roughness > 0.0)
        apply_surface_layer(sub);
    if (sub->setting.storm->filter.factor > 0.0)
        apply_filter(sub);
    subdomain_exchange_halos(sub, EXCHANGE_AMOUNTS, &sub->mixed);
}

int open_side_calls(const subdomain *sub, dynamics_kernel kernel, const field_set *winds,
                    dynamics_call *calls) {
    int count = 0;
    for (int side = 0; side < SIDES; side++) {
        const int axis = side / 2;
        const cell_box with = subdomain_faces(sub, axis, true),
                       without = subdomain_faces(sub, axis, false);
        dynamics_call call = subdomain_call(sub, kernel);
        call.axis = axis;
        call.outward = side % 2 ? 1 : -1;
        call.range.low[axis] = call.outward > 0 ? without.high[axis] : with.low[axis];
        call.range.high[axis] = call.outward > 0 ? with.high[axis] : without.low[axis];
        call.start = call.out[0] = winds->field[wind_field(axis)].at;
        if (call.range.low[axis] < call.range.high[axis])
            calls[count++] = call;
    }
    return count;
}

static void radiate_at_open_sides(subdomain *sub, const rk_stage *stage) {
    dynamics_call calls[SIDES];
    const int count = open_side_calls(sub, RADIATE, stage->to, calls);
    for (dynamics_call *call = calls; call < calls + count; call++) {
        call->dt = stage->dt;
        call->air = air_of(stage->from);
        call->start = sub->mixed.field[wind_field(call->axis)].at;
        subdomain_queue(sub, PHASE_ADVECTION, call);
    }
    const float *pressure = sub->now.field[sub->table->pressure].at;
    relieve_at_open_sides(sub, stage->to,
                          (column_mean){pressure, sub->grid.nz, BASE_MASS_SHARE, stage->dt, NULL});
}

void advect_and_force_winds(subdomain *sub, const rk_stage *stage) {
    static const dynamics_kernel OF_WIND[] = {PREDICT_U, PREDICT_V, PREDICT_W};
    if (sub->grid.terrain)
        fill_work_arrays(sub, FIND_MASS_FLUXES, stage->from, AXES);
    for (int axis = 0; axis < AXES; axis++) {
        dynamics_call call = field_call(sub, OF_WIND[axis], stage, wind_field(axis));
        call.range = subdomain_faces(sub, axis, false);
        call.pressure = sub->now.field[sub->table->pressure].at;
        subdomain_queue(sub, PHASE_ADVECTION, &call);
    }
    radiate_at_open_sides(sub, stage);
    if (stage->is_last)
        tally_w_forces(sub, stage);
}

/* Over terrain. It has the halos that advection reads. */
static const float *theta_departure(subdomain *sub, const field_set *from) {
    dynamics_call call = subdomain_call(sub, ADD_SCALED);
    call.range = subdomain_with_halo(sub, HALO - 1, HALO - 1);
    call.start = from->field[FIELD_THETA].at;
    call.in = base_array(&sub->grid, BASE_THETA);
    call.scale = -1.0f;
    call.out[0] = (float *)work_array(&sub->grid, WORK_THETA);
    subdomain_queue(sub, PHASE_ADVECTION, &call);
    return call.out[0];
}

/* The last step's latent heating drives theta in the first two stages, as in WRF. The last stage
 * puts a copy of theta in its place, from which the microphysics finds this step's. */
static void advect_freely(subdomain *sub, const rk_stage *stage, int field) {
    dynamics_call call = field_call(sub, ADVECT_SCALAR, stage, field);
    float *heating = field == FIELD_THETA ? sub->now.field[sub->table->heating].at : NULL;
    call.source = stage->is_last ? NULL : heating;
    call.out[1] = stage->is_last ? heating : NULL;
    call.scale = stage->dt / sub->step_before;
    if (field == FIELD_THETA && sub->grid.terrain) {
        call.in = theta_departure(sub, stage->from);
        call.scalar.typical = 0.0f;
    }
    subdomain_queue(sub, PHASE_ADVECTION, &call);
}

static void step_halfway(subdomain *sub, const rk_stage *stage) {
    const rk_stage half = {.from = stage->from, .to = &sub->halfway, .dt = 0.5f * stage->dt};
    FOR_EACH_FIELD (f, sub->table, IS_MONOTONIC) {
        dynamics_call call = field_call(sub, STEP_UPWIND, &half, f);
        subdomain_queue(sub, PHASE_ADVECTION, &call);
    }
    subdomain_exchange_halos(sub, EXCHANGE_HALFWAY, &sub->halfway);
}

/* These kernels read `mixed` in the cells around their own, so their results go to `staged`. */
static void queue_limiter(subdomain *sub, const rk_stage *stage, bool finds) {
    static const dynamics_kernel OF_KIND[2][2] = {{APPLY_LIMITER, FIND_LIMITER},
                                                  {APPLY_MONOTONIC, FIND_MONOTONIC}};
    FOR_EACH_FIELD (f, sub->table, CARRIED_AMOUNT) {
        const bool is_monotonic = field_is(sub->table, f, IS_MONOTONIC);
        dynamics_call call = field_call(sub, OF_KIND[is_monotonic][finds], stage, f);
        call.out[0] = sub->staged.field[f].at;
        call.source = sub->halfway.field[f].at;
        call.factors = sub->factors.field[f].at;
        call.scale = field_is(sub->table, f, IS_NUMBER) ? KEPT_NUMBERS : 0.0f;
        call.out[1] = finds ? sub->factors.field[f].at : NULL;
        subdomain_queue(sub, PHASE_ADVECTION, &call);
    }
}

static void advect_with_limiter(subdomain *sub, const rk_stage *stage) {
    if (field_count(sub->table, IS_MONOTONIC) > 0)
        step_halfway(sub, stage);
    queue_limiter(sub, stage, true);
    subdomain_exchange_halos(sub, EXCHANGE_AMOUNTS, &sub->factors);
    queue_limiter(sub, stage, false);
    FOR_EACH_FIELD (f, sub->table, CARRIED_AMOUNT) {
        SWAP(grid_array, sub->mixed.field[f], sub->staged.field[f]);
    }
}

/* The last stage's halos are exchanged after the microphysics. */
void advect_scalars(subdomain *sub, const rk_stage *stage) {
    FOR_EACH_FIELD (f, sub->table, IS_SCALAR) {
        if (!stage->is_last || !field_is(sub->table, f, IS_POSITIVE))
            advect_freely(sub, stage, f);
    }
    if (stage->is_last)
        advect_with_limiter(sub, stage);
    else
        subdomain_exchange_halos(sub, EXCHANGE_SCALARS, stage->to);
}

void take_mixed_as_now(subdomain *sub) {
    subdomain_exchange_halos(sub, EXCHANGE_SCALARS, &sub->mixed);
    FOR_EACH_FIELD (f, sub->table, IS_CARRIED) {
        SWAP(grid_array, sub->now.field[f], sub->mixed.field[f]);
    }
}

void subdomain_clear_planes(subdomain *sub, int traits) {
    _Static_assert((int)MOST_COLUMN_FIELDS <= (int)CALL_OUTPUTS, "one call clears them all");
    dynamics_call call = subdomain_call(sub, CLEAR_PLANES);
    call.range.high[AXIS_Z] = 1;
    int count = 0;
    FOR_EACH_FIELD (f, sub->table, traits | IS_BY_COLUMN) {
        call.out[count++] = sub->now.field[f].at;
    }
    subdomain_queue(sub, PHASE_SURVEY, &call);
    queue_run(sub->queue);
}

void watch_extremes(subdomain *sub) {
    const field_table *table = sub->table;
    dynamics_call call = subdomain_call(sub, WATCH_FLOW);
    call.range.high[AXIS_Z] = 1;
    call.air = air_of(&sub->mixed);
    call.out[UPDRAFT_SWATH] = sub->now.field[table->updraft_swath].at;
    call.out[HELICITY_SWATH] = sub->now.field[table->helicity_swath].at;
    call.out[WIND_SWATH] = sub->now.field[table->wind_swath].at;
    call.out[COURANT] = sub->courant[0].at;
    call.out[LEVEL_OF_COURANT] = sub->courant[1].at;
    subdomain_queue(sub, PHASE_SURVEY, &call);
    subdomain_find_fastest(sub);
}
