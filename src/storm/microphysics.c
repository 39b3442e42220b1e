/* The case's scheme on a subdomain's fields. */

#include "base/memory.h"
#include "base/statistics.h"
#include "physics/dynamics/levels.h"
#include "src/case/levels.h"
#include "src/storm/processes.h"

static const int FIXED[FIXED_ARRAYS] = {MP_DENSITY, MP_PRESSURE, MP_EXNER, MP_THICKNESS};
static const int FIXED_OVER_TERRAIN[] = {BASE_DENSITY, BASE_PRESSURE, BASE_EXNER, BASE_DEPTH};

static float fixed_value(const storm_case *storm, int array, int k) {
    const base_level *level = &storm->level[k];
    return (float)(array == MP_DENSITY    ? level->density
                   : array == MP_PRESSURE ? level->pressure
                   : array == MP_EXNER    ? level->exner
                                          : cell_width(&storm->z, k));
}

pileus_status subdomain_create_fixed(subdomain *sub) {
    const storm_case *storm = sub->setting.storm;
    executor *place = sub->setting.place;
    const size_t row = (size_t)sub->layout.cells.stride_z, floats = (size_t)storm->z.cells * row;
    AUTO_FREE float *slab = NULL;
    executor_note(place, ALLOCATE(slab, floats, &place->cause));
    for (int a = 0; a < FIXED_ARRAYS && slab; a++) {
        TRY(array_create(&sub->fixed[a], place, sub->layout.cells, GPU_MEMORY_DEVICE));
        for (size_t at = 0; at < floats; at++)
            slab[at] = fixed_value(storm, FIXED[a], (int)(at / row));
        for (int j = 0; j < sub->layout.box.ny; j++)
            executor_upload(place, array_row(&sub->fixed[a], j, 0), slab, floats * sizeof *slab);
    }
    return place->status;
}

static void supply_number(field_set *fields, const storm_case *storm, const float *coefficients,
                          scheme_number arrays) {
    const microphysics_scheme *scheme = storm->microphysics;
    const grid_array
        *mass = &fields->field[field_named(fields->table, array_field(scheme, arrays.mass)->name)],
        *number =
            &fields->field[field_named(fields->table, array_field(scheme, arrays.number)->name)];
    const column_box box = fields->layout.box;
    for (int j = 0; j < box.ny; j++)
        for (int k = 0; k < storm->z.cells; k++) {
            const float *q = array_row(mass, j, k);
            float *n = array_row(number, j, k);
            for (int i = 0; i < box.nx; i++)
                if (q[i] > 0.0f && n[i] == 0.0f)
                    n[i] = scheme->likely_number(
                        coefficients, arrays.mass, q[i],
                        (float)air_in_cell(column_at(storm, box.x + i, box.y + j), k).density);
        }
}

pileus_status fields_supply_numbers(field_set *fields, const storm_case *storm,
                                    pileus_error *error) {
    const microphysics_scheme *scheme = storm->microphysics;
    if (!scheme)
        return PILEUS_OK;
    microphysics_settings settings = storm->scheme_settings;
    settings.dt = (float)case_dt(storm);
    microphysics_call call = {
        .scheme = scheme,
        .grid = {.nx = 1, .ny = 1, .nz = 2, .stride_x = 1, .stride_y = 1, .stride_z = 1}};
    TRY(microphysics_prepare(&call, &settings, error)); /* only for its coefficients */
    for (int n = 0; n < scheme->number_count; n++)
        supply_number(fields, storm, call.coefficients, scheme->numbers[n]);
    return PILEUS_OK;
}

/* On the carried fields of that set, and the totals and rates of `now`. */
static microphysics_call call_on(const subdomain *sub, const field_set *carried) {
    const field_layout *layout = &sub->layout;
    const microphysics_scheme *scheme = sub->setting.storm->microphysics;
    microphysics_call call = {.scheme = scheme,
                              .grid = {.nx = layout->box.nx,
                                       .ny = layout->box.ny,
                                       .nz = layout->levels,
                                       .stride_x = 1,
                                       .stride_y = layout->cells.stride_y,
                                       .stride_z = layout->cells.stride_z,
                                       .surface_stride_x = 1,
                                       .surface_stride_y = layout->columns.stride_y}};
    for (int a = 0; a < array_count(scheme); a++) {
        const bool is_kept = array_is_state(scheme, a) || array_is_rate(scheme, a);
        const int f = is_kept ? field_named(sub->table, array_field(scheme, a)->name) : -1;
        if (f >= 0)
            call.array[a] =
                (field_is(sub->table, f, IS_CARRIED) ? carried : &sub->now)->field[f].at;
    }
    for (int a = 0; a < FIXED_ARRAYS; a++)
        call.array[FIXED[a]] = sub->grid.terrain
                                   ? (float *)base_array(&sub->grid, FIXED_OVER_TERRAIN[a])
                                   : sub->fixed[a].at;
    microphysics_settings settings = sub->setting.storm->scheme_settings;
    settings.dt = sub->usual.step;
    executor *place = sub->setting.place;
    executor_note(place, microphysics_prepare(&call, &settings, &place->cause));
    return call;
}

/* A check takes two launches and some tens of microseconds, so a small box is checked less often.
 * The checks alternate between the fastest air, which is mostly in cloud, and a random place. */
void subdomain_choose_column_check(subdomain *sub, int64_t step, plane_peak fastest) {
    enum { MANY_CELLS = 1 << 22, FEW_CELLS_INTERVAL = 4 };
    const column_box box = sub->layout.box;
    const size_t cells = box_columns(box) * (size_t)sub->grid.nz;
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

static void run_scheme(const task_action *action) {
    subdomain *sub = action->subject;
    executor *place = sub->setting.place;
    const microphysics_call *call = &sub->microphysics;
    executor_phase(place, PHASE_MICROPHYSICS);
    if (box_columns(sub->checked) > 0)
        column_check_run(&sub->column_check, place, call, sub->checked.x, sub->checked.y);
    else
        executor_microphysics(place, call);
    for (int a = 0; a < array_count(call->scheme); a++)
        if (call->array[a] && array_has(call->scheme, a, IS_SPARSE))
            executor_find_clear_air(place, &sub->grid, call->array[a]);
}

/* The heating holds theta from before the scheme, and becomes what the scheme added. No other
 * task touches the rates, so they are not declared. */
void apply_microphysics(subdomain *sub) {
    const microphysics_scheme *scheme = sub->setting.storm->microphysics;
    if (!scheme)
        return;
    sub->microphysics = call_on(sub, &sub->mixed);
    task_action action = {
        .kind = TASK_WORK, .run = run_scheme, .subject = sub, .written = ARRAY_CELLS};
    for (int a = 0, count = 0; a < array_count(scheme); a++)
        if (array_is_state(scheme, a))
            action.to[count++] = sub->microphysics.array[a];
    queue_action(sub->queue, &action);

    dynamics_call heating = subdomain_call(sub, ADD_SCALED);
    heating.in = heating.out[0] = sub->now.field[sub->table->heating].at;
    heating.start = sub->mixed.field[FIELD_THETA].at;
    heating.scale = -1.0f;
    subdomain_queue(sub, PHASE_MICROPHYSICS, &heating);
}

void subdomain_find_reflectivity(subdomain *sub) {
    microphysics_call call = call_on(sub, &sub->now);
    call.array[MP_REFLECTIVITY] = sub->scratch[SCRATCH_REPORTED].at;
    call = microphysics_diagnostics(&call);
    executor_phase(sub->setting.place, PHASE_SURVEY);
    executor_microphysics(sub->setting.place, &call);
}
