#include "src/storm/subdomain.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/storm/tables.h"

static float fixed_value(const storm_case *storm, int array, int k) {
    const base_level *level = &storm->level[k];
    return (float)(array == MP_DENSITY    ? level->density
                   : array == MP_PRESSURE ? level->pressure
                   : array == MP_EXNER    ? level->exner
                                          : cell_width(&storm->z, k));
}

/* The microphysics takes the base state as whole fields. */
static pileus_status create_fixed(subdomain *sub) {
    const storm_case *storm = sub->setting.storm;
    const storm_layout *layout = &sub->layout;
    executor *place = sub->setting.place;
    const size_t floats = (size_t)storm->z.cells * (size_t)layout->stride_z;
    float *slab = NULL;
    pileus_error cause;
    executor_note(place, ALLOCATE(slab, floats, &cause), &cause);
    for (int a = 0; a < FIXED_ARRAYS && slab; a++) {
        if (grid_array_create(&sub->fixed[a], place, layout, false) != PILEUS_OK)
            break;
        for (size_t at = 0; at < floats; at++)
            slab[at] = fixed_value(storm, a, (int)(at / (size_t)layout->stride_z));
        for (int j = 0; j < layout->box.ny; j++)
            executor_upload(place, sub->fixed[a].at + j * layout->stride_y, slab,
                            floats * sizeof *slab);
    }
    free(slab);
    return place->status;
}

static pileus_status create_field(subdomain *sub, int field) {
    const subdomain_request *setting = &sub->setting;
    if (!setting->borrows_copy) {
        TRY(grid_array_create(&sub->now[field], setting->place, &sub->layout,
                              field_is_by_column(field)));
        grid_array_upload(&sub->now[field], &setting->copy->field[field], setting->place);
    }
    if (field >= CARRIED_FIELDS)
        return PILEUS_OK;
    if (field >= FIELD_QV)
        TRY(grid_array_create(&sub->factors[field], setting->place, &sub->layout, false));
    TRY(grid_array_create(&sub->mixed[field], setting->place, &sub->layout, false));
    return grid_array_create(&sub->staged[field], setting->place, &sub->layout, false);
}

static pileus_status create_arrays(subdomain *sub) {
    const storm_case *storm = sub->setting.storm;
    executor *place = sub->setting.place;
    for (int f = 0; f < STORM_FIELDS; f++)
        if (case_has_field(storm, f))
            TRY(create_field(sub, f));
    for (int s = 0; s < SCRATCH_ARRAYS; s++)
        TRY(grid_array_create(&sub->scratch[s], place, &sub->layout, false));
    if (place->context->repeats > 1)
        TRY(grid_array_create(&sub->rehearsal, place, &sub->layout, false));
    place->rehearsal = sub->rehearsal.at;
    for (int p = 0; p < REPORT_PLANES; p++)
        TRY(grid_array_create_pinned(&sub->report[p], place, &sub->layout));
    TRY(executor_allocate(place, &sub->planes,
                          COLUMN_FIELDS * sub->layout.plane_floats * sizeof(float),
                          GPU_MEMORY_PINNED));
    return storm->microphysics ? create_fixed(sub) : PILEUS_OK;
}

static pileus_status create_modes(subdomain *sub) {
    const subdomain_request *setting = &sub->setting;
    const vertical_modes *vertical = &setting->solver->vertical;
    const size_t matrix = vertical->matrix_floats * sizeof(float);
    const size_t planes = (size_t)setting->storm->x.cells * (size_t)setting->storm->y.cells *
                          (size_t)setting->solver->count * sizeof(float);
    TRY(executor_allocate(setting->place, &sub->transforms, 2 * matrix, GPU_MEMORY_DEVICE));
    float *transforms = sub->transforms.memory;
    executor_upload(setting->place, transforms, vertical->forward, matrix);
    executor_upload(setting->place, transforms + vertical->matrix_floats, vertical->backward,
                    matrix);
    TRY(executor_allocate(setting->place, &sub->right_sides, planes, GPU_MEMORY_DEVICE));
    return executor_allocate(setting->place, &sub->solutions, planes, GPU_MEMORY_DEVICE);
}

/* A rank predicts the wind on the faces beyond its last cells too, which spares the divergence an
 * exchange. So winds reach one column further on the high sides. */
static pileus_status create_exchanges(subdomain *sub) {
    static const struct {
        int first_field, last_field, reach_low, reach_high;
    } KINDS[EXCHANGE_USES] = {
        [EXCHANGE_WINDS] = {FIELD_U, FIELD_W, HALO - 1, HALO},
        [EXCHANGE_SCALARS] = {FIELD_THETA, CARRIED_FIELDS - 1, HALO - 1, HALO - 1},
        [EXCHANGE_LIMITS] = {FIELD_QV, CARRIED_FIELDS - 1, 1, 1},
        [EXCHANGE_PRESSURE] = {FIELD_PRESSURE, FIELD_PRESSURE, 1, 1},
        [EXCHANGE_TO_MODES] = {FIELD_PRESSURE, FIELD_PRESSURE, 0, 0},
        [EXCHANGE_FROM_MODES] = {FIELD_PRESSURE, FIELD_PRESSURE, 1, 1}};
    const subdomain_request *setting = &sub->setting;
    const storm_spread columns = {setting->columns, false}, modes = {setting->modes, true};
    for (int r = 0; r < EXCHANGE_USES; r++) {
        exchange_request request = {.from = r == EXCHANGE_FROM_MODES ? modes : columns,
                                    .to = r == EXCHANGE_TO_MODES ? modes : columns,
                                    .reach_low = KINDS[r].reach_low,
                                    .reach_high = KINDS[r].reach_high,
                                    .keeps_rows_apart = !setting->place->on_gpu};
        for (int f = KINDS[r].first_field; f <= KINDS[r].last_field; f++)
            if (sub->now[f].at)
                request.fields[request.field_count++] = f;
        TRY(exchange_create(&sub->exchange[r], setting->place, setting->storm, setting->team,
                            &request));
    }
    return PILEUS_OK;
}

pileus_status subdomain_create(subdomain *sub, const subdomain_request *request) {
    const storm_case *storm = request->storm;
    const column_box box = request->copy->layout.box;
    *sub = (subdomain){.setting = *request, .layout = request->copy->layout};
    sub->usual = (dynamics_call){.range.high = {box.nx, box.ny, storm->z.cells},
                                 .settings = storm->dynamics,
                                 .step = (float)case_dt(storm),
                                 .dt = (float)case_dt(storm)};
    for (int f = 0; f < STORM_FIELDS && request->borrows_copy; f++)
        sub->now[f] = request->copy->field[f];
    TRY(tables_create(&sub->tables, &sub->usual.grid, request->place, storm, &sub->layout));
    TRY(create_arrays(sub));
    TRY(create_modes(sub));
    return create_exchanges(sub);
}

static void free_arrays(grid_array *arrays, int count, executor *place) {
    for (int s = 0; s < count; s++)
        grid_array_free(&arrays[s], place);
}

void subdomain_free(subdomain *sub) {
    executor *place = sub->setting.place;
    if (!place)
        return;
    executor_wait(place);
    for (int r = 0; r < EXCHANGE_USES; r++)
        exchange_free(&sub->exchange[r]);
    if (sub->setting.borrows_copy)
        subdomain_fetch(sub, sub->setting.copy);
    else
        free_arrays(sub->now, STORM_FIELDS, place);
    free_arrays(sub->mixed, CARRIED_FIELDS, place);
    free_arrays(sub->staged, CARRIED_FIELDS, place);
    free_arrays(sub->scratch, SCRATCH_ARRAYS, place);
    free_arrays(sub->factors, CARRIED_FIELDS, place);
    grid_array_free(&sub->rehearsal, place);
    free_arrays(sub->fixed, FIXED_ARRAYS, place);
    free_arrays(sub->report, REPORT_PLANES, place);
    column_check_free(&sub->column_check, place);
    executor_release(place, &sub->planes);
    executor_release(place, &sub->tables);
    executor_release(place, &sub->transforms);
    executor_release(place, &sub->right_sides);
    executor_release(place, &sub->solutions);
    *sub = (subdomain){0};
}

void subdomain_fill_halos(subdomain *sub) {
    static const exchange_use HALOS[] = {EXCHANGE_WINDS, EXCHANGE_SCALARS, EXCHANGE_PRESSURE};
    for (int h = 0; h < COUNT_OF(HALOS); h++) {
        for (int f = 0; f < STORM_FIELDS; f++)
            subdomain_queue_sides(sub, HALOS[h], sub->now, f);
        subdomain_run_queue(sub);
        exchange_start_halos(&sub->exchange[HALOS[h]], sub->now);
        exchange_finish(&sub->exchange[HALOS[h]]);
    }
}

void subdomain_fetch(subdomain *sub, host_copy *copy) {
    for (int f = 0; f < STORM_FIELDS; f++)
        if (sub->setting.borrows_copy)
            copy->field[f] = sub->now[f];
        else if (sub->now[f].at)
            grid_array_download(&copy->field[f], &sub->now[f], sub->setting.place);
}

/* The plane of a field that the case lacks stays zero. */
grid_planes subdomain_planes(subdomain *sub, const host_copy *copy, int count) {
    const size_t floats = sub->layout.plane_floats;
    float *to = sub->planes.memory;
    for (int f = FIELD_RAIN; f < FIELD_RAIN + count; f++, to += floats)
        if (sub->now[f].at && copy)
            memcpy(to, copy->field[f].at, floats * sizeof *to);
        else if (sub->now[f].at)
            executor_download(sub->setting.place, to, sub->now[f].at, floats * sizeof *to);
    return (grid_planes){sub->setting.columns, sub->planes.memory, sub->layout.stride_z,
                         (ptrdiff_t)floats, count};
}

void subdomain_clear_planes(subdomain *sub, int first_field) {
    _Static_assert((int)COLUMN_FIELDS <= (int)CALL_OUTPUTS, "one call clears them all");
    dynamics_call call = sub->usual;
    call.kernel = CLEAR_PLANES;
    call.range.high[AXIS_Z] = 1;
    for (int f = first_field; f < STORM_FIELDS; f++)
        call.out[f - first_field] = sub->now[f].at;
    subdomain_queue(sub, PHASE_SURVEY, call);
    subdomain_run_queue(sub);
}

void subdomain_run_queue(subdomain *sub) {
    if (sub->queued > 0)
        executor_run(sub->setting.place, sub->queue, sub->queued);
    sub->queued = 0;
}

void subdomain_queue(subdomain *sub, storm_phase phase, dynamics_call call) {
    if (box_columns(sub->layout.box) == 0 || call.range.low[AXIS_Y] >= call.range.high[AXIS_Y])
        return;
    if (sub->queued == EXECUTOR_CALLS)
        subdomain_run_queue(sub);
    call.phase = (int)phase;
    call.lags = call.lags || (sub->queued > 0 && sub->queue[sub->queued - 1].lags);
    sub->queue[sub->queued++] = call;
}

void subdomain_queue_own_rows(subdomain *sub, exchange_use exchange, int field, const float *from,
                              float *to) {
    dynamics_call call = sub->usual;
    exchange_own_rows(&sub->exchange[exchange], field, &call);
    call.scalar.is_sparse = field_is_sparse(field);
    call.in = from;
    call.out[0] = to;
    subdomain_queue(sub, PHASE_HALOS, call);
}

void subdomain_queue_sides(subdomain *sub, exchange_use exchange, const grid_array *fields,
                           int field) {
    subdomain_queue_own_rows(sub, exchange, field, fields[field].at, fields[field].at);
}

cell_box subdomain_faces(const subdomain *sub, int axis, bool with_open) {
    const case_axis *whole = axis_of(sub->setting.storm, axis);
    const int first[] = {sub->layout.box.x, sub->layout.box.y, 0};
    cell_box faces = sub->usual.range;
    if (whole->cells == 1)
        return faces;
    const bool stops_low = whole->low == SIDE_WALL || (whole->low == SIDE_OPEN && !with_open),
               stops_high = whole->high == SIDE_WALL || (whole->high == SIDE_OPEN && !with_open);
    faces.low[axis] += first[axis] == 0 && stops_low;
    faces.high[axis] += first[axis] + faces.high[axis] < whole->cells || !stops_high;
    return faces;
}

cell_box subdomain_with_ring(const subdomain *sub) {
    cell_box cells = sub->usual.range;
    for (int axis = AXIS_X; axis < (case_is_two_dimensional(sub->setting.storm) ? AXIS_Y : AXIS_Z);
         axis++) {
        cells.low[axis]--;
        cells.high[axis]++;
    }
    return cells;
}

air_fields air_of(const grid_array *fields) {
    air_fields air = {.theta = fields[FIELD_THETA].at, .energy = fields[FIELD_ENERGY].at};
    for (int axis = 0; axis < AXES; axis++)
        air.wind[axis] = fields[FIELD_U + axis].at;
    for (int w = 0; w < WATER_SPECIES; w++)
        air.water[w] = fields[FIELD_QV + w].at;
    return air;
}
