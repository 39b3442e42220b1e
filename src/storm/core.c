#include "src/storm/core.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/storm/tables.h"

static float fixed_value(const storm_case *storm, int array, int k) {
    const base_level *level = &storm->level[k];
    return (float)(array == WSM5_DENSITY    ? level->density
                   : array == WSM5_PRESSURE ? level->pressure
                   : array == WSM5_EXNER    ? level->exner
                                            : cell_width(&storm->z, k));
}

/* The microphysics takes the base state as whole fields. */
static pileus_status create_fixed(storm_core *core) {
    const storm_case *storm = core->setting.storm;
    const storm_layout *layout = &core->layout;
    workplace *place = core->setting.place;
    const size_t floats = (size_t)storm->z.cells * (size_t)layout->stride_z;
    float *slab = NULL;
    pileus_error cause;
    workplace_note(place, ALLOCATE(slab, floats, &cause), &cause);
    for (int a = 0; a < FIXED_ARRAYS && slab; a++) {
        if (sheet_create(&core->fixed[a], place, layout, false) != PILEUS_OK)
            break;
        for (size_t at = 0; at < floats; at++)
            slab[at] = fixed_value(storm, WSM5_DENSITY + a, (int)(at / (size_t)layout->stride_z));
        for (int j = 0; j < layout->box.ny; j++)
            workplace_upload(place, core->fixed[a].at + j * layout->stride_y, slab,
                             floats * sizeof *slab);
    }
    free(slab);
    return place->status;
}

static pileus_status create_field(storm_core *core, int field) {
    const core_request *setting = &core->setting;
    if (!setting->borrows_copy) {
        TRY(sheet_create(&core->now[field], setting->place, &core->layout,
                         field_is_by_column(field)));
        sheet_upload(&core->now[field], &setting->copy->field[field], setting->place);
    }
    if (field >= CARRIED_FIELDS)
        return PILEUS_OK;
    if (field >= FIELD_QV)
        TRY(sheet_create(&core->cuts[field], setting->place, &core->layout, false));
    TRY(sheet_create(&core->mixed[field], setting->place, &core->layout, false));
    return sheet_create(&core->staged[field], setting->place, &core->layout, false);
}

static pileus_status create_arrays(storm_core *core) {
    const storm_case *storm = core->setting.storm;
    workplace *place = core->setting.place;
    for (int f = 0; f < STORM_FIELDS; f++)
        if (case_has_field(storm, f))
            TRY(create_field(core, f));
    for (int s = 0; s < SCRATCH_ARRAYS; s++)
        TRY(sheet_create(&core->scratch[s], place, &core->layout, false));
    if (place->context->repeats > 1)
        TRY(sheet_create(&core->rehearsal, place, &core->layout, false));
    place->rehearsal = core->rehearsal.at;
    for (int p = 0; p < REPORT_PLANES; p++)
        TRY(sheet_create_pinned(&core->report[p], place, &core->layout));
    TRY(workplace_allocate(place, &core->planes,
                           COLUMN_FIELDS * core->layout.plane_floats * sizeof(float),
                           GPU_MEMORY_PINNED));
    return storm->microphysics ? create_fixed(core) : PILEUS_OK;
}

static pileus_status create_modes(storm_core *core) {
    const core_request *setting = &core->setting;
    const vertical_modes *vertical = &setting->solver->vertical;
    const size_t matrix = vertical->matrix_floats * sizeof(float);
    const size_t planes = (size_t)setting->storm->x.cells * (size_t)setting->storm->y.cells *
                          (size_t)setting->solver->count * sizeof(float);
    TRY(workplace_allocate(setting->place, &core->transforms, 2 * matrix, GPU_MEMORY_DEVICE));
    float *transforms = core->transforms.memory;
    workplace_upload(setting->place, transforms, vertical->forward, matrix);
    workplace_upload(setting->place, transforms + vertical->matrix_floats, vertical->backward,
                     matrix);
    TRY(workplace_allocate(setting->place, &core->right_sides, planes, GPU_MEMORY_DEVICE));
    return workplace_allocate(setting->place, &core->solutions, planes, GPU_MEMORY_DEVICE);
}

/* A rank predicts the wind on the faces beyond its last cells too, which spares the divergence an
 * exchange. So winds reach one column further on the high sides. */
static pileus_status create_routes(storm_core *core) {
    static const struct {
        int first_field, last_field, reach_low, reach_high;
    } KINDS[CORE_ROUTES] = {[ROUTE_WINDS] = {FIELD_U, FIELD_W, HALO - 1, HALO},
                            [ROUTE_SCALARS] = {FIELD_THETA, CARRIED_FIELDS - 1, HALO - 1, HALO - 1},
                            [ROUTE_LIMITS] = {FIELD_QV, CARRIED_FIELDS - 1, 1, 1},
                            [ROUTE_PRESSURE] = {FIELD_PRESSURE, FIELD_PRESSURE, 1, 1},
                            [ROUTE_TO_MODES] = {FIELD_PRESSURE, FIELD_PRESSURE, 0, 0},
                            [ROUTE_FROM_MODES] = {FIELD_PRESSURE, FIELD_PRESSURE, 1, 1}};
    const core_request *setting = &core->setting;
    const storm_spread columns = {setting->columns, false}, modes = {setting->modes, true};
    for (int r = 0; r < CORE_ROUTES; r++) {
        route_request request = {.from = r == ROUTE_FROM_MODES ? modes : columns,
                                 .to = r == ROUTE_TO_MODES ? modes : columns,
                                 .reach_low = KINDS[r].reach_low,
                                 .reach_high = KINDS[r].reach_high,
                                 .keeps_rows_apart = !setting->place->on_gpu};
        for (int f = KINDS[r].first_field; f <= KINDS[r].last_field; f++)
            if (core->now[f].at)
                request.fields[request.field_count++] = f;
        TRY(route_create(&core->route[r], setting->place, setting->storm, setting->team, &request));
    }
    return PILEUS_OK;
}

pileus_status core_create(storm_core *core, const core_request *request) {
    const storm_case *storm = request->storm;
    const column_box box = request->copy->layout.box;
    *core = (storm_core){.setting = *request, .layout = request->copy->layout};
    core->usual = (dynamics_call){.range.high = {box.nx, box.ny, storm->z.cells},
                                  .settings = storm->dynamics,
                                  .step = (float)case_dt(storm),
                                  .dt = (float)case_dt(storm)};
    for (int f = 0; f < STORM_FIELDS && request->borrows_copy; f++)
        core->now[f] = request->copy->field[f];
    TRY(tables_create(&core->tables, &core->usual.grid, request->place, storm, &core->layout));
    TRY(create_arrays(core));
    TRY(create_modes(core));
    return create_routes(core);
}

static void free_sheets(sheet *sheets, int count, workplace *place) {
    for (int s = 0; s < count; s++)
        sheet_free(&sheets[s], place);
}

void core_free(storm_core *core) {
    workplace *place = core->setting.place;
    if (!place)
        return;
    workplace_wait(place);
    for (int r = 0; r < CORE_ROUTES; r++)
        route_free(&core->route[r]);
    if (core->setting.borrows_copy)
        core_fetch(core, core->setting.copy);
    else
        free_sheets(core->now, STORM_FIELDS, place);
    free_sheets(core->mixed, CARRIED_FIELDS, place);
    free_sheets(core->staged, CARRIED_FIELDS, place);
    free_sheets(core->scratch, SCRATCH_ARRAYS, place);
    free_sheets(core->cuts, CARRIED_FIELDS, place);
    sheet_free(&core->rehearsal, place);
    free_sheets(core->fixed, FIXED_ARRAYS, place);
    free_sheets(core->report, REPORT_PLANES, place);
    spot_check_free(&core->spot_check, place);
    workplace_release(place, &core->planes);
    workplace_release(place, &core->tables);
    workplace_release(place, &core->transforms);
    workplace_release(place, &core->right_sides);
    workplace_release(place, &core->solutions);
    *core = (storm_core){0};
}

void core_fill_halos(storm_core *core) {
    static const core_route HALOS[] = {ROUTE_WINDS, ROUTE_SCALARS, ROUTE_PRESSURE};
    for (int h = 0; h < COUNT_OF(HALOS); h++) {
        for (int f = 0; f < STORM_FIELDS; f++)
            core_queue_sides(core, HALOS[h], core->now, f);
        core_run_queue(core);
        route_start_halos(&core->route[HALOS[h]], core->now);
        route_finish(&core->route[HALOS[h]]);
    }
}

void core_fetch(storm_core *core, host_copy *copy) {
    for (int f = 0; f < STORM_FIELDS; f++)
        if (core->setting.borrows_copy)
            copy->field[f] = core->now[f];
        else if (core->now[f].at)
            sheet_download(&copy->field[f], &core->now[f], core->setting.place);
}

/* The plane of a field that the case lacks stays zero. */
grid_planes core_planes(storm_core *core, const host_copy *copy, int count) {
    const size_t floats = core->layout.plane_floats;
    float *to = core->planes.memory;
    for (int f = FIELD_RAIN; f < FIELD_RAIN + count; f++, to += floats)
        if (core->now[f].at && copy)
            memcpy(to, copy->field[f].at, floats * sizeof *to);
        else if (core->now[f].at)
            workplace_download(core->setting.place, to, core->now[f].at, floats * sizeof *to);
    return (grid_planes){core->setting.columns, core->planes.memory, core->layout.stride_z,
                         (ptrdiff_t)floats, count};
}

void core_clear_planes(storm_core *core, int first_field) {
    _Static_assert((int)COLUMN_FIELDS <= (int)CALL_OUTPUTS, "one call clears them all");
    dynamics_call call = core->usual;
    call.kernel = CLEAR_PLANES;
    call.range.high[AXIS_Z] = 1;
    for (int f = first_field; f < STORM_FIELDS; f++)
        call.out[f - first_field] = core->now[f].at;
    core_queue(core, PHASE_SURVEY, call);
    core_run_queue(core);
}

void core_run_queue(storm_core *core) {
    if (core->queued > 0)
        workplace_run(core->setting.place, core->queue, core->queued);
    core->queued = 0;
}

void core_queue(storm_core *core, storm_phase phase, dynamics_call call) {
    if (box_columns(core->layout.box) == 0 || call.range.low[AXIS_Y] >= call.range.high[AXIS_Y])
        return;
    if (core->queued == WORKPLACE_CALLS)
        core_run_queue(core);
    call.phase = (int)phase;
    call.lags = call.lags || (core->queued > 0 && core->queue[core->queued - 1].lags);
    core->queue[core->queued++] = call;
}

void core_queue_own_rows(storm_core *core, core_route route, int field, const float *from,
                         float *to) {
    dynamics_call call = core->usual;
    route_own_rows(&core->route[route], field, &call);
    call.scalar.is_sparse = field_is_sparse(field);
    call.in = from;
    call.out[0] = to;
    core_queue(core, PHASE_HALOS, call);
}

void core_queue_sides(storm_core *core, core_route route, const sheet *fields, int field) {
    core_queue_own_rows(core, route, field, fields[field].at, fields[field].at);
}

cell_box core_faces(const storm_core *core, int axis, bool with_open) {
    const case_axis *whole = axis_of(core->setting.storm, axis);
    const int first[] = {core->layout.box.x, core->layout.box.y, 0};
    cell_box faces = core->usual.range;
    if (whole->cells == 1)
        return faces;
    const bool stops_low = whole->low == SIDE_WALL || (whole->low == SIDE_OPEN && !with_open),
               stops_high = whole->high == SIDE_WALL || (whole->high == SIDE_OPEN && !with_open);
    faces.low[axis] += first[axis] == 0 && stops_low;
    faces.high[axis] += first[axis] + faces.high[axis] < whole->cells || !stops_high;
    return faces;
}

cell_box core_with_ring(const storm_core *core) {
    cell_box cells = core->usual.range;
    for (int axis = AXIS_X; axis < (case_is_flat(core->setting.storm) ? AXIS_Y : AXIS_Z); axis++) {
        cells.low[axis]--;
        cells.high[axis]++;
    }
    return cells;
}

air_fields air_of(const sheet *fields) {
    air_fields air = {.theta = fields[FIELD_THETA].at, .energy = fields[FIELD_ENERGY].at};
    for (int axis = 0; axis < AXES; axis++)
        air.wind[axis] = fields[FIELD_U + axis].at;
    for (int w = 0; w < WATER_SPECIES; w++)
        air.water[w] = fields[FIELD_QV + w].at;
    return air;
}
