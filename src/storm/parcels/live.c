#include "src/storm/parcels/live.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "physics/dynamics/levels.h"
#include "src/case/levels.h"

/* Neighbours in the list should be neighbours in the air, so that they share the cache's lines. */
enum { STEPS_BETWEEN_SORTS = 32, SPARE_SLOTS = 1024 };

/* A slot, a place in three of the host's lists and in two pinned ones, and the columns. Terrain
 * adds an array. */
double live_parcels_bytes(const storm_case *storm, double share) {
    const field_table table = field_table_of(storm);
    const double slot =
        7.0 * sizeof(air_parcel) + (double)(AXES + sample_columns(&table)) * sizeof(float);
    const double cells = (double)storm->x.cells * storm->y.cells * storm->z.cells,
                 array = case_has_terrain(storm) && storm->parcels.count > 0 ? cells : 0.0;
    return storm->parcels.count * fmin(1.5 * share, 1.0) * slot + share * array * sizeof(float);
}

static bool is_on(const live_parcels *live) {
    return live->setting.storm && live->setting.storm->parcels.count > 0;
}

static bool can_work(const live_parcels *live) {
    return live->call.room > 0 && live->setting.place->status == PILEUS_OK;
}

static column_box own_box(const live_parcels *live) {
    return live->setting.boxes[live->setting.team->rank];
}

static void release_slots(live_parcels *live) {
    gpu_buffer *const buffers[] = {&live->slots,   &live->first_winds, &live->left,
                                   &live->traffic, &live->crossing,    &live->sampled,
                                   &live->samples};
    for (int b = 0; b < COUNT_OF(buffers); b++)
        if (buffers[b]->memory)
            executor_release(live->setting.place, buffers[b]);
    live->call.room = live->used = 0;
}

static pileus_status allocate_slots(live_parcels *live, int room) {
    executor *place = live->setting.place;
    const size_t list = (size_t)room * sizeof(air_parcel), column = (size_t)room * sizeof(float),
                 columns = (size_t)sample_columns(live->setting.now->table);
    release_slots(live);
    TRY(executor_allocate(place, &live->slots, list, GPU_MEMORY_DEVICE));
    TRY(executor_allocate(place, &live->first_winds, AXES * column, GPU_MEMORY_DEVICE));
    TRY(executor_allocate(place, &live->traffic, sizeof(parcel_traffic), GPU_MEMORY_PINNED));
    TRY(executor_allocate(place, &live->crossing, list, GPU_MEMORY_PINNED));
    TRY(executor_allocate(place, &live->sampled, list, GPU_MEMORY_PINNED));
    TRY(executor_allocate(place, &live->samples, columns * column, GPU_MEMORY_PINNED));
    if (live->setting.team->size > 1)
        TRY(executor_allocate(place, &live->left, sizeof(int), GPU_MEMORY_DEVICE));
    parcel_call *call = &live->call;
    call->room = room;
    call->slots = live->slots.memory;
    call->first_winds = live->first_winds.memory;
    call->traffic = live->traffic.memory;
    call->crossing = live->crossing.memory;
    call->left = live->left.memory;
    call->sampled = live->sampled.memory;
    call->samples = live->samples.memory;
    return PILEUS_OK;
}

/* A lone rank has room for every parcel from the start, so that no release makes it wait. */
static pileus_status make_room(live_parcels *live, int count) {
    const int all = live->setting.storm->parcels.count;
    const int least = live->setting.team->size == 1 ? all : count + count / 8 + PARCEL_BLOCK;
    if (least <= live->call.room && count <= live->call.room)
        return PILEUS_OK;
    const int room = live->setting.team->size == 1
                         ? GREATER(all, count)
                         : count + count / 2 + LESSER(all, SPARE_SLOTS) + PARCEL_BLOCK;
    return allocate_slots(live, ROUND_UP(room, PARCEL_BLOCK));
}

static pileus_status upload_in_order(live_parcels *live, const parcel_list *list) {
    executor *place = live->setting.place;
    AUTO(parcel_list_free) parcel_list sorted = {0};
    TRY(parcel_list_reserve(&sorted, GREATER(list->count, live->used), &place->cause));
    TRY(parcels_sort(list, &sorted, live->call.axis, &place->cause));
    TRY(make_room(live, sorted.count));
    const int filled = GREATER(sorted.count, live->used);
    memset(sorted.items + sorted.count, 0, (size_t)(filled - sorted.count) * sizeof(air_parcel));
    executor_upload(place, live->call.slots, sorted.items, (size_t)filled * sizeof(air_parcel));
    *live->call.traffic = (parcel_traffic){0};
    live->used = sorted.count;
    live->unsorted_steps = 0;
    return PILEUS_OK;
}

void live_parcels_upload(live_parcels *live, const parcel_list *copy) {
    if (!is_on(live))
        return;
    live->moving.released = copy->released;
    if (box_columns(own_box(live)) > 0)
        executor_note(live->setting.place, upload_in_order(live, copy));
}

pileus_status live_parcels_create(live_parcels *live, const parcels_request *request,
                                  const parcel_list *copy) {
    memset(live, 0, sizeof *live); /* a GPU compares calls byte for byte */
    live->setting = *request;
    for (int axis = 0; axis < AXES; axis++)
        live->call.axis[axis] = parcel_axis_of(request->storm, axis, own_box(live));
    if (is_on(live) && case_has_terrain(request->storm))
        TRY(array_create(&live->level_wind, request->place, request->now->layout.cells,
                         GPU_MEMORY_DEVICE));
    live_parcels_upload(live, copy);
    return request->place->status;
}

void live_parcels_free(live_parcels *live) {
    release_slots(live);
    array_free(&live->level_wind, live->setting.place);
    parcel_list_free(&live->moving);
}

/* Over terrain, parcels cross the levels with the flux of mass, which is exactly zero at the
 * ground. The winds' halos are wide enough to find it wherever a parcel may look, with no message.
 */
static const float *update_level_wind(live_parcels *live, const parcel_call *parcels) {
    const dynamics_grid *grid = live->setting.grid;
    const int x = HALO - 1, y = grid->stride_y ? HALO - 1 : 0;
    const dynamics_call call = {
        .kernel = FIND_LEVEL_WIND,
        .range = {{-x, -y, 1}, {grid->nx + x, grid->ny + y, grid->nz}},
        .air.wind = {parcels->wind[AXIS_X], parcels->wind[AXIS_Y], parcels->wind[AXIS_Z]},
        .out = {live->level_wind.at},
        .phase = PHASE_ADVECTION};
    executor_run_pass(live->setting.place,
                      (dynamics_pass){grid, &(const dynamics_call *){&call}, 1});
    return call.out[0];
}

/* A GPU visits all its slots, so that its graph does not change with their use. */
static void run_kernel(live_parcels *live, parcel_call *call, parcel_kernel kernel) {
    executor *place = live->setting.place;
    call->kernel = kernel;
    call->count = place->on_gpu ? call->room : ROUND_UP(live->used, PARCEL_BLOCK);
    memcpy(&call->grid, live->setting.grid, sizeof call->grid);
    for (int axis = 0; axis < AXES; axis++)
        call->wind[axis] = live->setting.now->field[wind_field(axis)].at;
    if (live->level_wind.at && (kernel == PREDICT_PARCELS || kernel == MOVE_PARCELS))
        call->wind[AXIS_Z] = update_level_wind(live, call);
    executor_phase(place, kernel == SAMPLE_PARCELS ? PHASE_SURVEY : PHASE_ADVECTION);
    executor_parcels(place, call);
}

/* Admitting the same parcels twice is harmless, until they have moved. */
static pileus_status download_all(live_parcels *live, parcel_list *list, int more) {
    executor *place = live->setting.place;
    list->count = 0;
    TRY(parcel_list_reserve(list, live->used + more, &place->cause));
    if (!can_work(live))
        return PILEUS_OK;
    run_kernel(live, &live->call, ADMIT_PARCELS);
    executor_phase(place, PHASE_IDLE);
    executor_download(place, list->items, live->call.slots,
                      (size_t)live->used * sizeof(air_parcel));
    list->count = place->status == PILEUS_OK ? live->used : 0;
    return PILEUS_OK;
}

/* Sorting needs the parcels on the host, so a GPU's are sorted only when they are there anyway. */
void live_parcels_download(live_parcels *live, parcel_list *copy) {
    if (!is_on(live))
        return;
    executor_note(live->setting.place, download_all(live, copy, 0));
    copy->released = live->moving.released;
    if (can_work(live) && live->unsorted_steps >= STEPS_BETWEEN_SORTS)
        live_parcels_upload(live, copy);
}

void live_parcels_predict(live_parcels *live, float step) {
    if (!can_work(live))
        return;
    live->call.step = step;
    run_kernel(live, &live->call, ADMIT_PARCELS);
    run_kernel(live, &live->call, PREDICT_PARCELS);
}

void live_parcels_move(live_parcels *live) {
    if (can_work(live))
        run_kernel(live, &live->call, MOVE_PARCELS);
}

/* A faulty device may have written any count. */
static int leaving_count(const live_parcels *live) {
    return can_work(live) ? LESSER(GREATER(live->call.traffic->leaving, 0), live->used) : 0;
}

bool live_parcels_leave(const live_parcels *live) {
    return leaving_count(live) > 0;
}

static void append(parcel_list *list, const air_parcel *parcels, int count) {
    if (count > 0)
        memcpy(list->items + list->count, parcels, (size_t)count * sizeof *parcels);
    list->count += count;
}

static pileus_status take_in(live_parcels *live) {
    const parcel_list *moving = &live->moving;
    const bool sorts =
        ++live->unsorted_steps >= STEPS_BETWEEN_SORTS && !live->setting.place->on_gpu;
    *live->call.traffic = (parcel_traffic){.first_slot = live->used};
    if (!sorts && live->used + moving->count <= live->call.room) {
        append(&(parcel_list){.items = live->call.crossing}, moving->items, moving->count);
        live->call.traffic->arriving = moving->count;
        live->used += moving->count;
        return PILEUS_OK;
    }
    AUTO(parcel_list_free) parcel_list all = {0};
    TRY(download_all(live, &all, moving->count));
    append(&all, moving->items, moving->count);
    return upload_in_order(live, &all);
}

pileus_status live_parcels_settle(live_parcels *live, bool any_leave, double seconds,
                                  pileus_error *error) {
    const parcels_request *s = &live->setting;
    parcel_list *moving = &live->moving;
    if (!is_on(live))
        return PILEUS_OK;
    moving->count = 0;
    executor_note(s->place, parcel_list_reserve(moving, leaving_count(live), &s->place->cause));
    append(moving, live->call.crossing, leaving_count(live));
    if (any_leave)
        TRY(parcels_deal(moving, s->storm, s->team, s->boxes, error));
    executor_note(s->place,
                  parcels_release(moving, s->storm, own_box(live), seconds, &s->place->cause));
    if (can_work(live))
        executor_note(s->place, take_in(live));
    return PILEUS_OK;
}

/* Over terrain. It is the sounding at each parcel's own height, so calm air is sampled exactly. */
static void add_sounding(const storm_case *storm, const parcel_call *call, int count) {
    const ptrdiff_t pitch = call->room;
    for (int p = 0; p < count; p++) {
        if (call->sampled[p].number == 0)
            continue;
        const base_level air =
            air_at_height(storm, parcel_heights_of(storm, &call->sampled[p]).own);
        float *sample = call->samples + p;
        sample[SAMPLE_THETA * pitch] += (float)air.theta;
        sample[SAMPLE_EXCESS * pitch] *= (float)air.density;
        sample[SAMPLE_PRESSURE * pitch] = (float)air.pressure + sample[SAMPLE_EXCESS * pitch];
    }
}

parcel_samples live_parcels_sample(live_parcels *live, float *const *diagnostics) {
    const field_set *now = live->setting.now;
    if (!can_work(live))
        return (parcel_samples){0};
    parcel_call call = live->call;
    call.theta = now->field[FIELD_THETA].at;
    call.base_theta = live->level_wind.at ? base_array(live->setting.grid, BASE_THETA) : NULL;
    call.pressure = now->field[now->table->pressure].at;
    FOR_EACH_FIELD (f, now->table, PARCEL_WATER) {
        call.plain[call.plain_count++] = now->field[f].at;
    }
    for (int d = 0; d < PARCEL_DIAGNOSTICS; d++)
        call.plain[call.plain_count++] = diagnostics[d];
    run_kernel(live, &call, ADMIT_PARCELS);
    run_kernel(live, &call, SAMPLE_PARCELS);
    executor_wait(live->setting.place);
    if (call.base_theta)
        add_sounding(live->setting.storm, &call, live->used);
    return (parcel_samples){live->used, call.sampled, call.samples, (size_t)call.room};
}
