/* Makes and frees a subdomain, and moves its fields to and from the host. */
#include "src/storm/subdomain.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/storm/pressure/flat.h"
#include "src/storm/pressure/iteration.h"
#include "src/storm/tables.h"

void subdomain_upload(subdomain *sub) {
    if (sub->setting.borrows_copy)
        return;
    FOR_EACH_FIELD (f, sub->table, 0) {
        array_upload(&sub->now.field[f], &sub->setting.copy->field[f], sub->setting.place);
    }
}

void subdomain_take_frame(subdomain *sub, const float old[2]) {
    const subdomain_request *setting = &sub->setting;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        if (setting->frame->velocity[axis] != old[axis])
            tables_set_frame(&sub->grid, setting->place, setting->storm, axis,
                             setting->frame->velocity[axis]);
}

static pileus_status create_fields(subdomain *sub) {
    executor *place = sub->setting.place;
    if (!sub->setting.borrows_copy)
        TRY(field_set_create(&sub->now, place, sub->table, &sub->layout, 0));
    subdomain_upload(sub);
    TRY(field_set_create(&sub->factors, place, sub->table, &sub->layout, CARRIED_AMOUNT));
    TRY(field_set_create(&sub->halfway, place, sub->table, &sub->layout, IS_MONOTONIC));
    TRY(field_set_create(&sub->mixed, place, sub->table, &sub->layout, IS_CARRIED));
    return field_set_create(&sub->staged, place, sub->table, &sub->layout, IS_CARRIED);
}

static pileus_status create_work_arrays(subdomain *sub) {
    executor *place = sub->setting.place;
    for (int s = 0; s < SCRATCH_ARRAYS; s++)
        TRY(array_create(&sub->scratch[s], place, sub->layout.cells, GPU_MEMORY_DEVICE));
    for (int p = 0; p < REPORT_PLANES; p++)
        TRY(array_create(&sub->report[p], place, sub->layout.columns, GPU_MEMORY_PINNED));
    for (int p = 0; p < COUNT_OF(sub->courant); p++)
        TRY(array_create(&sub->courant[p], place, sub->layout.columns, GPU_MEMORY_DEVICE));
    TRY(executor_allocate(place, &sub->fastest, sizeof(found_peak), GPU_MEMORY_PINNED));
    const storm_case *storm = sub->setting.storm;
    return storm->microphysics && !case_has_terrain(storm) ? subdomain_create_fixed(sub)
                                                           : PILEUS_OK;
}

exchange_request subdomain_halo_request(subdomain *sub) {
    const subdomain_request *setting = &sub->setting;
    const array_shape cells = sub->layout.cells;
    const box_spread columns = {setting->columns, cells.stride_y, cells.stride_z, false};
    return (exchange_request){.from = columns,
                              .to = columns,
                              .levels = sub->table->domain.nz,
                              .is_in_place = true,
                              .x = sides_of(&setting->storm->x),
                              .y = sides_of(&setting->storm->y),
                              .keeps_rows_apart = !setting->place->on_gpu,
                              .courier = &sub->courier};
}

/* A rank predicts the wind on the faces beyond its last cells too, which spares the divergence an
 * exchange. So the winds' halos reach one column further on the high sides. */
static pileus_status create_exchange(subdomain *sub, exchange_use use) {
    static const int REACH[EXCHANGE_USES][2] = {[EXCHANGE_WINDS] = {HALO - 1, HALO},
                                                [EXCHANGE_SCALARS] = {HALO - 1, HALO - 1},
                                                [EXCHANGE_AMOUNTS] = {1, 1},
                                                [EXCHANGE_HALFWAY] = {1, 1},
                                                [EXCHANGE_PRESSURE] = {1, 1}};
    const subdomain_request *setting = &sub->setting;
    exchange_request request = subdomain_halo_request(sub);
    request.reach_low = REACH[use][0];
    request.reach_high = REACH[use][1];
    request.tag = 1 + (int)use;
    int field[MOST_FIELDS];
    request.array_count = exchanged_fields(sub->table, use, field);
    for (int a = 0; a < request.array_count; a++)
        request.array[a] = (exchanged_array){sub->table->row[field[a]].place,
                                             field_is(sub->table, field[a], IS_SPARSE)};
    return exchange_create(&sub->exchange[use], setting->place, setting->team, &request);
}

pileus_status subdomain_create(subdomain *sub, const subdomain_request *request) {
    const storm_case *storm = request->storm;
    const column_box box = request->copy->layout.box;
    *sub = (subdomain){.setting = *request,
                       .table = request->copy->table,
                       .layout = request->copy->layout,
                       .step_before = (float)case_dt(storm),
                       .courier.path = request->path};
    sub->usual = (dynamics_call){.range.high = {box.nx, box.ny, storm->z.cells},
                                 .step = (float)case_dt(storm),
                                 .dt = (float)case_dt(storm)};
    if (request->borrows_copy)
        sub->now = *request->copy;
    sub->queue = queue_create(request->place, &sub->grid);
    TRY(tables_create(&sub->tables, &sub->grid, request->place, storm, &sub->layout));
    subdomain_take_frame(sub, storm->first_velocity);
    if (case_has_terrain(storm))
        TRY(terrain_create(&sub->terrain, &sub->grid, request->place, storm, &sub->layout));
    TRY(create_fields(sub));
    TRY(create_work_arrays(sub));
    TRY(flat_solver_create(sub));
    TRY(iteration_create(sub));
    for (int use = 0; use < EXCHANGE_USES; use++)
        TRY(create_exchange(sub, (exchange_use)use));
    TRY(live_parcels_create(&sub->parcels,
                            &(parcels_request){storm, request->team, request->place,
                                               request->columns, &sub->grid, &sub->now},
                            request->parcels));
    return live_ground_create(&sub->ground, &(live_request){.ground = request->ground,
                                                            .place = request->place,
                                                            .queue = sub->queue,
                                                            .fields = &sub->now,
                                                            .boxes = request->columns,
                                                            .courier = &sub->courier,
                                                            .tag = GROUND_TAG});
}

static void free_arrays(grid_array *arrays, int count, executor *place) {
    for (int a = 0; a < count; a++)
        array_free(&arrays[a], place);
}

void subdomain_free(subdomain *sub) {
    executor *place = sub->setting.place;
    if (!place)
        return;
    executor_wait(place);
    for (int use = 0; use < EXCHANGE_USES; use++)
        exchange_free(&sub->exchange[use]);
    flat_solver_free(sub);
    iteration_free(sub);
    live_ground_free(&sub->ground);
    live_parcels_free(&sub->parcels);
    if (sub->setting.borrows_copy)
        subdomain_fetch(sub, sub->setting.copy);
    else
        field_set_free(&sub->now, place);
    field_set_free(&sub->mixed, place);
    field_set_free(&sub->staged, place);
    field_set_free(&sub->factors, place);
    field_set_free(&sub->halfway, place);
    free_arrays(sub->scratch, SCRATCH_ARRAYS, place);
    free_arrays(sub->fixed, FIXED_ARRAYS, place);
    free_arrays(sub->report, REPORT_PLANES, place);
    free_arrays(sub->courant, COUNT_OF(sub->courant), place);
    column_check_free(&sub->column_check, place);
    gpu_buffer *const buffers[] = {&sub->fastest, &sub->tables, &sub->terrain};
    for (int b = 0; b < COUNT_OF(buffers); b++)
        executor_release(place, buffers[b]);
    free(sub->queue);
    *sub = (subdomain){0};
}

void subdomain_fill_halos(subdomain *sub) {
    subdomain_exchange_halos(sub, EXCHANGE_WINDS, &sub->now);
    subdomain_exchange_halos(sub, EXCHANGE_SCALARS, &sub->now);
    subdomain_exchange_halos(sub, EXCHANGE_PRESSURE, &sub->now);
    queue_run(sub->queue);
}

void subdomain_fetch(subdomain *sub, field_set *copy) {
    if (sub->setting.borrows_copy) {
        *copy = sub->now;
        return;
    }
    FOR_EACH_FIELD (f, sub->table, 0) {
        array_download(&copy->field[f], &sub->now.field[f], sub->setting.place);
    }
}
