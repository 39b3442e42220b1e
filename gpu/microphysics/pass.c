#include "gpu/microphysics/pass.h"

#include "base/common.h"
#include "base/status.h"
#include "gpu/microphysics/canary.h"

bool microphysics_reserve_workspace(pileus_context *context, const microphysics_call *call,
                                    int stream) {
    const size_t floats = context->backend->microphysics_workspace(
        context->device, call, context->options.tuning.block_threads);
    return context_reserve(context, &context->slots[stream].workspace, floats);
}

void microphysics_queue(pileus_context *context, const microphysics_call *call, int stream) {
    const gpu_launch launch = {stream, context->options.tuning.block_threads,
                               context->slots[stream].workspace.memory};
    context->backend->microphysics(context->device, call, &launch);
}

/* Chunks are whole rows, or parts of one row where a row is too long. */
static void set_chunk_size(gpu_pass *pass, size_t columns) {
    const pileus_grid *grid = &pass->host->grid;
    const size_t nx = (size_t)grid->nx, ny = (size_t)grid->ny;
    pass->chunk_nx = (int)CEIL_DIV(nx, CEIL_DIV(nx, columns));
    pass->chunk_ny = (int)LESSER(GREATER(columns / nx, 1), ny);
}

static size_t chunks_in_row(const gpu_pass *pass) {
    return CEIL_DIV((size_t)pass->host->grid.nx, (size_t)pass->chunk_nx);
}

static size_t chunk_count(const gpu_pass *pass) {
    return chunks_in_row(pass) * CEIL_DIV((size_t)pass->host->grid.ny, (size_t)pass->chunk_ny);
}

static column_box chunk_box(const gpu_pass *pass, size_t chunk) {
    const int x = (int)(chunk % chunks_in_row(pass)) * pass->chunk_nx;
    const int y = (int)(chunk / chunks_in_row(pass)) * pass->chunk_ny;
    return (column_box){x, y, LESSER(pass->chunk_nx, pass->host->grid.nx - x),
                        LESSER(pass->chunk_ny, pass->host->grid.ny - y)};
}

/* Whether the GPU's copy engines can follow the array's layout, and reach its memory. */
static bool is_reachable(const pileus_context *context, const microphysics_call *call, int array) {
    const pileus_grid *g = &call->grid;
    const float *data = call->array[array];
    if (array_is_surface(call->scheme, array))
        return g->surface_stride_x == 1 && g->surface_stride_y > 0 &&
               context_is_registered(context, data + g->surface_offset,
                                     data + grid_column(g, g->nx - 1, g->ny - 1));
    const ptrdiff_t inner = LESSER(g->stride_y, g->stride_z),
                    outer = GREATER(g->stride_y, g->stride_z);
    return g->stride_x == 1 && inner > 0 && (inner == g->nx || outer % inner == 0) &&
           context_is_registered(context, data + g->offset,
                                 data + grid_cell(g, g->nx - 1, g->ny - 1, g->nz - 1));
}

typedef enum copy_path { NOT_COPIED, DIRECT, STAGED } copy_path;

typedef struct pipeline {
    pileus_context *context;
    gpu_pass *pass;
    copy_path up[MOST_MP_ARRAYS], down[MOST_MP_ARRAYS];
    bool stages;
    int streams;
} pipeline;

static void choose_paths(pipeline *line) {
    const microphysics_call *host = line->pass->host;
    const bool may_fall_back = line->context->options.device != PILEUS_DEVICE_GPU;
    for (int a = 0; a < MOST_MP_ARRAYS; a++) {
        if (!host->array[a])
            continue;
        const bool reachable = is_reachable(line->context, host, a);
        if (line->pass->upload && array_is_read(host->scheme, a))
            line->up[a] = reachable ? DIRECT : STAGED;
        if (line->pass->download && array_is_written(host->scheme, a))
            line->down[a] = reachable && !may_fall_back ? DIRECT : STAGED;
        line->stages |= line->up[a] == STAGED || line->down[a] == STAGED;
    }
}

static gpu_shortage reserve_slots(const pipeline *line) {
    const gpu_pass *pass = line->pass;
    const microphysics_call largest = microphysics_part(pass->host, chunk_box(pass, 0));
    const size_t floats = microphysics_compact_floats(&largest);
    for (int s = 0; s < line->streams; s++) {
        gpu_slot *slot = &line->context->slots[s];
        if (!context_reserve(line->context, &slot->arrays, pass->resident ? 0 : floats) ||
            (pass->compute && !microphysics_reserve_workspace(line->context, &largest, s)))
            return DEVICE_SHORT;
        if (!context_reserve(line->context, &slot->staging, line->stages ? floats : 0))
            return PINNED_SHORT;
        const gpu_shortage for_canary =
            pass->compute ? canary_reserve(line->context, pass->host, s) : NONE_SHORT;
        if (for_canary != NONE_SHORT)
            return for_canary;
    }
    return NONE_SHORT;
}

/* Halves the chunks until they fit, down to a warp's columns on one stream. */
static pileus_status fit_in_memory(pipeline *line, pileus_error *error) {
    pileus_context *context = line->context;
    const pileus_grid *grid = &line->pass->host->grid;
    size_t columns = (size_t)GREATER(context->options.tuning.chunk_cells / grid->nz, GPU_WARP);
    gpu_shortage lacking = NONE_SHORT;
    for (int streams = context->options.tuning.streams; streams > 0;) {
        set_chunk_size(line->pass, columns);
        line->streams = (int)LESSER((size_t)streams, chunk_count(line->pass));
        lacking = reserve_slots(line);
        if (lacking == NONE_SHORT)
            return PILEUS_OK;
        context_release_slots(context);
        TRY(context->backend->wait(context->device, GPU_ALL_STREAMS, error));
        if (columns > GPU_WARP)
            columns = GREATER(columns / 2, GPU_WARP);
        else
            streams--;
    }
    if (lacking == PINNED_SHORT)
        return transfer_failure(context, error);
    return FAIL(error, PILEUS_ERROR_DEVICE,
                "it has too little free memory for even %d columns of %d levels", GPU_WARP,
                grid->nz);
}

/* One chunk: in the caller's arrays, in the pinned staging, and on the device. */
typedef struct chunk_views {
    microphysics_call host, staging, device;
    int stream;
} chunk_views;

static chunk_views view_chunk(const pipeline *line, size_t chunk) {
    const column_box box = chunk_box(line->pass, chunk);
    chunk_views views = {.host = microphysics_part(line->pass->host, box),
                         .stream = (int)(chunk % (size_t)line->streams)};
    const gpu_slot *slot = &line->context->slots[views.stream];
    if (line->stages)
        views.staging = microphysics_compact(&views.host, slot->staging.memory);
    views.device = line->pass->resident ? microphysics_part(line->pass->resident, box)
                                        : microphysics_compact(&views.host, slot->arrays.memory);
    return views;
}

static void upload_chunk(const pipeline *line, const chunk_views *v) {
    const pileus_context *context = line->context;
    for (int a = 0; a < MOST_MP_ARRAYS; a++) {
        if (line->up[a] == STAGED) {
            const strided_copy pack = microphysics_array_copy(&v->staging, &v->host, a);
            strided_run(&pack, context->options.threads);
        }
        if (line->up[a] != NOT_COPIED) {
            const strided_copy up = microphysics_array_copy(
                &v->device, line->up[a] == STAGED ? &v->staging : &v->host, a);
            context->backend->copy(context->device, &up, v->stream);
        }
    }
}

/* The host steps the sample while the GPU is busy. */
static void start_chunk(const pipeline *line, size_t chunk) {
    pileus_context *context = line->context;
    const chunk_views v = view_chunk(line, chunk);
    column_sample *sample = &context->slots[v.stream].sample;
    upload_chunk(line, &v);
    if (line->pass->compute) {
        canary_upload(context, &v.host, v.stream);
        microphysics_queue(context, &v.device, v.stream);
        canary_queue(context, &v.host, v.stream);
        sample_take(sample, &v.host, sample_choose(&v.host, &context->seed));
    }
    for (int a = 0; a < MOST_MP_ARRAYS; a++)
        if (line->down[a] != NOT_COPIED) {
            const strided_copy down = microphysics_array_copy(
                line->down[a] == STAGED ? &v.staging : &v.host, &v.device, a);
            context->backend->copy(context->device, &down, v.stream);
        }
    if (line->pass->compute)
        sample_advance(sample, context_host(context), v.host.steps);
}

/* Each array is read where its download put it. */
static pileus_status check_sample(const pipeline *line, const chunk_views *v, pileus_error *error) {
    const column_sample *sample = &line->context->slots[v->stream].sample;
    for (copy_path path = DIRECT; path <= STAGED; path++) {
        microphysics_call part =
            microphysics_part(path == STAGED ? &v->staging : &v->host, sample->box);
        for (int a = 0; a < MOST_MP_ARRAYS; a++)
            part.array[a] = line->down[a] == path ? part.array[a] : NULL;
        TRY(sample_check(sample, &part, error));
    }
    return PILEUS_OK;
}

static bool stages_all_fields(const pipeline *line) {
    for (int a = 0; a < MOST_MP_ARRAYS; a++)
        if (line->down[a] == DIRECT && array_is_state(line->pass->host->scheme, a))
            return false;
    return line->stages;
}

/* Resident fields are downloaded seldom, so all their values are searched for NaN. A column with
 * NaN is the GPU's fault unless the host's steps give NaN too. */
static pileus_status check_chunk(const pipeline *line, const chunk_views *v, pileus_error *error) {
    pileus_context *context = line->context;
    if (line->pass->compute) {
        TRY(canary_check(context, &v->host, v->stream, error));
        return check_sample(line, v, error);
    }
    TRY(context->backend->wait(context->device, v->stream, error));
    column_box column;
    if (!line->pass->resident || !stages_all_fields(line) ||
        !microphysics_find_non_finite(&v->staging, &column))
        return PILEUS_OK;
    column_sample *sample = &context->slots[v->stream].sample;
    sample_take(sample, &v->host, column);
    sample_advance(sample, context_host(context), v->host.steps);
    return check_sample(line, v, error);
}

static pileus_status finish_chunk(const pipeline *line, pileus_error *error) {
    const pileus_context *context = line->context;
    const chunk_views v = view_chunk(line, line->pass->finished);
    const pileus_status status = check_chunk(line, &v, error);
    if (status != PILEUS_OK) { /* the other streams may still be using the caller's arrays */
        context->backend->wait(context->device, GPU_ALL_STREAMS, NULL);
        return status;
    }
    for (int a = 0; a < MOST_MP_ARRAYS; a++)
        if (line->down[a] == STAGED) {
            const strided_copy unpack = microphysics_array_copy(&v.host, &v.staging, a);
            strided_run(&unpack, context->options.threads);
        }
    line->pass->finished++;
    return PILEUS_OK;
}

pileus_status pass_run(pileus_context *context, gpu_pass *pass, pileus_error *error) {
    pipeline line = {.context = context, .pass = pass};
    pass->finished = 0;
    choose_paths(&line);
    TRY(fit_in_memory(&line, error));
    const size_t chunks = chunk_count(pass);
    context->backend->start_clock(context->device);
    for (size_t started = 0; pass->finished < chunks;) {
        if (started < chunks && started < pass->finished + (size_t)line.streams)
            start_chunk(&line, started++);
        else
            TRY(finish_chunk(&line, error));
    }
    pass->seconds = context->backend->stop_clock(context->device);
    return context->backend->wait(context->device, 0, error); /* a fault here spoils the time */
}

pileus_status pass_finish_on_host(const pileus_context *context, const gpu_pass *pass,
                                  pileus_error *error) {
    if (pass->finished == chunk_count(pass))
        return PILEUS_OK;
    const microphysics_host host = context_host(context);
    const pileus_grid *grid = &pass->host->grid;
    const column_box next = chunk_box(pass, pass->finished);
    const column_box rest[] = {{next.x, next.y, grid->nx - next.x, next.ny},
                               {0, next.y + next.ny, grid->nx, grid->ny - next.y - next.ny}};
    for (int r = 0; r < COUNT_OF(rest); r++) {
        const microphysics_call part = microphysics_part(pass->host, rest[r]);
        TRY(microphysics_host_run(&host, &part, error));
    }
    return PILEUS_OK;
}
