#include "src/storm/ground/live.h"

#include <string.h>

#include "base/common.h"

/* The grid's rows that lie over a band. They follow each other in the order of the band's slots,
 * wrapping around at the grid's end. */
static cell_span rows_over(const storm_ground *ground, column_box band) {
    cell_span span = {0};
    for (int slot = band.y; slot < band.y + band.ny; slot++)
        for (int end = 0; end < 2; end++) {
            const int row = ground->y_links[slot].cell[end];
            if (row == NO_CELL)
                continue;
            span.first = span.count == 0 ? row : span.first;
            const int reach = ring_index(row - span.first, ground->y.grid->cells) + 1;
            span.count = GREATER(span.count, reach);
        }
    return span;
}

/* They add a quarter to the messages. */
static int spare_rows(const storm_ground *ground) {
    return !ground->y.moves ? 0 : GREATER(ground->y.slots / ground->team->size / 4, 2);
}

static bool has_all_rows(const storm_ground *ground) {
    const int ring = ground->y.grid->cells;
    for (int rank = 0; rank < ground->team->size; rank++) {
        const cell_span wanted = rows_over(ground, ground->bands[rank]);
        const column_box held = ground->rows_held[rank];
        if (wanted.count > 0 && held.ny < ring &&
            ring_index(wanted.first - held.y, ring) + wanted.count > held.ny)
            return false;
    }
    return true;
}

/* A grid that moves north brings its more southern rows over a band. */
static void choose_rows(storm_ground *ground) {
    const int ring = ground->y.grid->cells, spare = spare_rows(ground);
    for (int rank = 0; rank < ground->team->size; rank++) {
        const cell_span wanted = rows_over(ground, ground->bands[rank]);
        const int64_t first = wanted.first - (ground_speed(&ground->y) > 0.0 ? spare : 0);
        ground->rows_held[rank] =
            (column_box){0, ring_index(first, ring), ground->x.grid->cells,
                         wanted.count > 0 ? LESSER(wanted.count + spare, ring) : 0};
    }
}

/* The plane of a field that the case lacks stays zero. */
static pileus_status create_exchange(live_ground *live) {
    const live_request *setting = &live->setting;
    storm_ground *ground = setting->ground;
    const field_set *fields = setting->fields;
    const ptrdiff_t length = live->call.row_length;
    choose_rows(ground);
    exchange_request request = {.from = {setting->boxes, fields->layout.columns.stride_y, 0, false},
                                .to = {ground->rows_held, ground->fields * length, 0, false},
                                .levels = 1,
                                .x.cells = ground->x.grid->cells,
                                .y = {ground->y.grid->cells, SIDE_PERIODIC, SIDE_PERIODIC},
                                .tag = setting->tag,
                                .courier = setting->courier};
    FOR_EACH_FIELD (f, fields->table, IS_BY_COLUMN) {
        live->from[request.array_count] = fields->field[f].at;
        live->to[request.array_count++] =
            (float *)live->rows.memory + 1 + (f - fields->table->first_column) * length;
    }
    return exchange_create(&live->exchange, setting->place, ground->team, &request);
}

static size_t band_bytes(const live_ground *live) {
    return ground_band_floats(live->setting.ground) * sizeof(float);
}

static pileus_status create_buffers(live_ground *live) {
    const storm_ground *ground = live->setting.ground;
    executor *place = live->setting.place;
    const size_t links = (size_t)(ground->x.slots + ground->band.ny) * sizeof(ground_link),
                 row = (size_t)ground->fields * (size_t)(ground->x.grid->cells + 1) * sizeof(float);
    const int over_band = ground->band.ny + 4; /* its first and last slots may have two each */
    const int rows = LESSER(over_band + spare_rows(ground), ground->y.grid->cells);
    TRY(executor_allocate(place, &live->band, band_bytes(live), GPU_MEMORY_DEVICE));
    TRY(executor_allocate(place, &live->rows, (size_t)rows * row, GPU_MEMORY_DEVICE));
    for (int move = 0; move < WINDOW_MOVES; move++)
        TRY(executor_allocate(place, &live->shown[move], band_bytes(live), GPU_MEMORY_PINNED));
    TRY(executor_allocate(place, &live->links, links, GPU_MEMORY_PINNED));
    return executor_allocate(place, &live->own_links, links, GPU_MEMORY_DEVICE);
}

pileus_status live_ground_create(live_ground *live, const live_request *request) {
    storm_ground *ground = request->ground;
    *live = (live_ground){.setting = *request};
    TRY(create_buffers(live));
    live->call = (laying_call){.band = live->band.memory,
                               .rows = (float *)live->rows.memory + 1,
                               .shown = {live->shown[0].memory, live->shown[1].memory},
                               .links = live->links.memory,
                               .own_links = live->own_links.memory,
                               .nx = ground->x.slots,
                               .ny = ground->band.ny,
                               .planes = ground->planes,
                               .row_length = ground->x.grid->cells + 1,
                               .totals = ground->totals,
                               .fields = ground->fields,
                               .planes_laid = ground->planes};
    live_ground_upload(live);
    ground_link_for_look(ground, ground->now.laid_at);
    return create_exchange(live);
}

void live_ground_free(live_ground *live) {
    if (!live->setting.place)
        return;
    exchange_free(&live->exchange);
    gpu_buffer *const buffers[] = {&live->band,     &live->rows,  &live->shown[0],
                                   &live->shown[1], &live->links, &live->own_links};
    for (int b = 0; b < COUNT_OF(buffers); b++)
        executor_release(live->setting.place, buffers[b]);
}

void live_ground_upload(live_ground *live) {
    executor_upload(live->setting.place, live->band.memory, live->setting.ground->now.values,
                    band_bytes(live));
}

void live_ground_download(live_ground *live) {
    executor_download(live->setting.place, live->setting.ground->now.values, live->band.memory,
                      band_bytes(live));
}

/* A rank that could not make its exchange would leave the others waiting. */
static void renew_exchange(live_ground *live) {
    executor_wait(live->setting.place);
    exchange_free(&live->exchange);
    live->is_broken = team_any(live->setting.ground->team, create_exchange(live) != PILEUS_OK);
}

static int held_row(const storm_ground *ground, int row) {
    const int first = ground->rows_held[ground->team->rank].y;
    return row == NO_CELL ? NO_CELL : ring_index(row - first, ground->y.grid->cells);
}

/* Hands the ground's links to the executor, with the grid's rows counted from the first it holds.
 */
static void take_links(live_ground *live) {
    const storm_ground *ground = live->setting.ground;
    if (!live->is_broken && !has_all_rows(ground))
        renew_exchange(live);
    ground_link *link =
        mempcpy(live->links.memory, ground->x_links, (size_t)ground->x.slots * sizeof(ground_link));
    for (int j = 0; j < ground->band.ny; j++, link++) {
        *link = ground->y_links[ground->band.y + j];
        link->middle = held_row(ground, link->middle);
        for (int end = 0; end < 2; end++)
            link->cell[end] = held_row(ground, link->cell[end]);
    }
}

static void queue_call(live_ground *live, const laying_call *call) {
    if (live->is_broken)
        return;
    exchange_queue(&live->exchange, live->setting.queue, &(dynamics_call){0}, live->from, live->to);
    queue_run(live->setting.queue);
    executor_phase(live->setting.place, PHASE_SURVEY);
    executor_lay(live->setting.place, call);
}

void live_ground_aim(live_ground *live, double seconds) {
    ground_link_for_laying(live->setting.ground, live->call.shown, seconds);
    take_links(live);
}

void live_ground_lay(live_ground *live) {
    queue_call(live, &live->call);
}

pileus_status live_ground_settle(live_ground *live, double seconds, pileus_error *error) {
    return ground_move_on(live->setting.ground, live->call.shown, seconds, error);
}

void live_ground_look(live_ground *live, int planes, double seconds) {
    storm_ground *ground = live->setting.ground;
    laying_call call = live->call;
    call.planes_laid = planes;
    call.only_looks = true;
    ground_link_for_look(ground, seconds);
    take_links(live);
    queue_call(live, &call);
    executor_wait(live->setting.place);
    for (int y = ground->band.y; y < ground->band.y + ground->band.ny; y++)
        memcpy(ground->seen + ground_row(ground, y, 0), call.shown[0] + ground_row(ground, y, 0),
               (size_t)planes * (size_t)ground->x.slots * sizeof(float));
}
