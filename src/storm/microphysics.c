/* The microphysics on a subdomain's fields. */
#include "base/statistics.h"

#include "src/storm/subdomain.h"

static microphysics_call call_on(const subdomain *sub, const grid_array *fields, bool with_rain) {
    const storm_layout *layout = &sub->layout;
    const pileus_grid grid = {.nx = layout->box.nx,
                              .ny = layout->box.ny,
                              .nz = sub->usual.grid.nz,
                              .stride_x = 1,
                              .stride_y = layout->stride_y,
                              .stride_z = layout->stride_z,
                              .surface_stride_x = 1,
                              .surface_stride_y = layout->stride_z};
    microphysics_call call = {.scheme = sub->setting.storm->microphysics, .grid = grid};
    call.array[MP_THETA] = fields[FIELD_THETA].at;
    call.array[MP_QV] = fields[FIELD_QV].at;
    for (int f = FIELD_QC; f <= FIELD_QS; f++)
        call.array[MP_ROWS + f - FIELD_QC] = fields[f].at;
    call.array[MP_ROWS + 4] = with_rain ? sub->now[FIELD_RAIN].at : NULL;
    call.array[MP_ROWS + 5] = with_rain ? sub->now[FIELD_SNOW].at : NULL;
    for (int a = 0; a < FIXED_ARRAYS; a++)
        call.array[a] = sub->fixed[a].at;

    const microphysics_settings settings = {.dt = sub->usual.step,
                                            .conserve = sub->setting.storm->conserve};

    pileus_error cause;
    executor_note(sub->setting.place, microphysics_prepare(&call, &settings, &cause), &cause);
    return call;
}

static void add_scaled(subdomain *sub, const grid_array *to, const grid_array *start, float scale) {
    dynamics_call call = sub->usual;
    call.kernel = ADD_SCALED;
    call.in = call.out[0] = to->at;
    call.start = start->at;
    call.scale = scale;
    subdomain_queue(sub, PHASE_MICROPHYSICS, call);
}

/* A check takes two launches and some tens of microseconds, so a small box has few. By turns it
 * lies in the fastest air, which is mostly in cloud, and anywhere. */
void subdomain_choose_column_check(subdomain *sub, int64_t step, plane_peak fastest) {
    enum { MANY_CELLS = 1 << 22, FEW_CELLS_INTERVAL = 4 };
    const column_box box = sub->layout.box;
    const size_t cells = box_columns(box) * (size_t)sub->usual.grid.nz;
    const int interval = cells >= MANY_CELLS ? 1 : FEW_CELLS_INTERVAL;
    sub->checked = (column_box){0};
    if (!sub->setting.place->on_gpu || cells == 0 || step % interval != 0)
        return;
    uint64_t seed = (uint64_t)step;
    const column_box peak = {fastest.cell[AXIS_X], fastest.cell[AXIS_Y], 1, 1};
    if (step / interval % 2 == 1 && box_columns(box_overlap(box, peak)) > 0) {
        sub->checked = (column_box){peak.x - box.x, peak.y - box.y, 1, 1};
        return;
    }
    const int x = (int)(random_uniform(&seed) * box.nx);
    sub->checked = (column_box){x, (int)(random_uniform(&seed) * box.ny), 1, 1};
}

/* A slowed rank first repeats it on a copy in the staged arrays, which are free by now. */
void subdomain_run_microphysics(subdomain *sub) {
    executor *place = sub->setting.place;
    for (int repeat = place->context->repeats; repeat > 0; repeat--) {
        for (int f = FIELD_THETA; f <= FIELD_QS && repeat > 1; f++)
            add_scaled(sub, &sub->staged[f], &sub->mixed[f], 0.0f);
        subdomain_run_queue(sub);
        const grid_array *fields = repeat > 1 ? sub->staged : sub->mixed;
        const microphysics_call call = call_on(sub, fields, repeat == 1);
        executor_phase(place, PHASE_MICROPHYSICS);
        if (repeat == 1 && box_columns(sub->checked) > 0)
            column_check_run(&sub->column_check, place, &call, sub->checked.x, sub->checked.y);
        else
            executor_microphysics(place, &call);
        for (int f = FIELD_QC; f <= FIELD_QS; f++)
            executor_find_clear_air(place, &sub->usual, fields[f].at);
    }
    add_scaled(sub, &sub->now[FIELD_HEATING], &sub->mixed[FIELD_THETA], -1.0f);
}

void subdomain_find_reflectivity(subdomain *sub) {
    microphysics_call call = call_on(sub, sub->now, false);
    call.array[MP_REFLECTIVITY] = sub->scratch[SCRATCH_REPORTED].at;
    call = microphysics_diagnostics(&call);
    executor_phase(sub->setting.place, PHASE_SURVEY);
    executor_microphysics(sub->setting.place, &call);
}
