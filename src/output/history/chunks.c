/* Cuts a frame into chunks, and compresses them. */
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/balance/partition.h"
#include "src/output/history/parts.h"

/* A chunk stays in the cache while it is compressed, and a reader of one level unpacks few others.
 * Large grids get wider chunks, as rank 0 has to list them all. */
enum { USUAL_SIDE = 64, MOST_ACROSS = 16, USUAL_VALUES = 1 << 15, LEAST_LEVELS = 8 };

chunk_grid chunk_grid_of(const storm_case *storm, const history_variable *variable) {
    chunk_grid grid;
    for (int axis = 0; axis < 3; axis++) {
        grid.points[axis] = variable_points(storm, variable, axis);
        int parts = LESSER(CEIL_DIV(history_cells(storm, axis), USUAL_SIDE), MOST_ACROSS);
        if (axis == 2) {
            const int levels = GREATER(USUAL_VALUES / grid.side[0] / grid.side[1], LEAST_LEVELS);
            parts = CEIL_DIV(grid.points[axis], levels);
        }
        grid.side[axis] = CEIL_DIV(grid.points[axis], parts);
        grid.count[axis] = CEIL_DIV(grid.points[axis], grid.side[axis]);
    }
    return grid;
}

int chunk_start(const chunk_grid *grid, int chunk, int axis) {
    for (int inner = 0; inner < axis; inner++)
        chunk /= grid->count[inner];
    return chunk % grid->count[axis] * grid->side[axis];
}

/* Compresses floats to what HDF5's shuffle and deflate filters can read back, several times as fast
 * as they would. One thread uses a deflater. */
typedef struct chunk_deflater {
    size_t count;
    float *values; /* which the caller fills */
    uint8_t *planes, *stream;
    size_t room, length; /* of the stream; the length is 0 before the first run */
    float *last_values;  /* those that the stream holds */
    struct libdeflate_compressor *compressor;
} chunk_deflater;

enum { PLANES = sizeof(float), LEVEL = 1 };

/* RFC 1950's header and checksum, and RFC 1951's stored block. */
enum { HEADER_BYTES = 2, CHECKSUM_BYTES = 4, STORED_HEADER_BYTES = 5, MOST_STORED = 0xffff };

/* False if memory is short. Free it whatever happens. */
static bool deflater_create(chunk_deflater *deflater, size_t count) {
    const size_t bytes = PLANES * count;
    const size_t room = HEADER_BYTES + STORED_HEADER_BYTES * CEIL_DIV(bytes, MOST_STORED) +
                        libdeflate_deflate_compress_bound(NULL, bytes) + CHECKSUM_BYTES;
    *deflater = (chunk_deflater){.count = count,
                                 .values = malloc(bytes),
                                 .last_values = malloc(bytes),
                                 .planes = malloc(bytes),
                                 .stream = malloc(room),
                                 .room = room,
                                 .compressor = libdeflate_alloc_compressor(LEVEL)};
    return deflater->values && deflater->last_values && deflater->planes && deflater->stream &&
           deflater->compressor;
}

static void deflater_free(chunk_deflater *deflater) {
    free(deflater->values);
    free(deflater->last_values);
    free(deflater->planes);
    free(deflater->stream);
    libdeflate_free_compressor(deflater->compressor);
}

/* The values' first bytes, then their second bytes, and so on. */
static void shuffle(const uint8_t *restrict values, size_t count, uint8_t *restrict planes) {
    for (size_t i = 0; i < count; i++)
        for (size_t plane = 0; plane < PLANES; plane++)
            planes[plane * count + i] = values[PLANES * i + plane];
}

/* Estimates from a sample whether this plane of bytes would shrink by less than a tenth. In pure
 * noise, two bytes are equal once in 256 times. */
static bool is_noise(const uint8_t *plane, size_t count) {
    enum { STRIDE = 7, BYTE_VALUES = 256 };
    size_t seen[BYTE_VALUES] = {0}, samples = 0, pairs = 0, repeats = 0;
    for (size_t i = 1; i < count; i += STRIDE, samples++) {
        pairs += seen[plane[i]]++;
        repeats += plane[i] == plane[i - 1];
    }
    return samples >= BYTE_VALUES && 10 * repeats < samples &&
           BYTE_VALUES * pairs < samples * samples;
}

static uint8_t *store(const uint8_t *data, size_t bytes, uint8_t *out) {
    for (size_t done = 0; done < bytes; done += MOST_STORED) {
        const size_t length = LESSER(bytes - done, MOST_STORED);
        const uint8_t header[STORED_HEADER_BYTES] = {0, (uint8_t)length, (uint8_t)(length >> 8),
                                                     (uint8_t)~length, (uint8_t)(~length >> 8)};
        out = mempcpy(mempcpy(out, header, sizeof header), data + done, length);
    }
    return out;
}

/* A turbulent field's low bytes are noise, which would take most of the time and gain nothing. They
 * come first, so they go into stored blocks ahead of libdeflate's. */
static size_t compress_values(const chunk_deflater *deflater) {
    const size_t count = deflater->count, all = PLANES * count;
    const uint8_t *planes = deflater->planes;
    shuffle((const uint8_t *)deflater->values, count, deflater->planes);
    size_t noise = 0;
    while (noise + count < all && is_noise(planes + noise, count))
        noise += count;
    uint8_t *out = store(planes, noise, mempcpy(deflater->stream, "\x78\x01", HEADER_BYTES));
    out += libdeflate_deflate_compress(deflater->compressor, planes + noise, all - noise, out,
                                       deflater->room - (size_t)(out - deflater->stream));
    const uint32_t checksum = libdeflate_adler32(1, planes, all);
    for (int shift = 24; shift >= 0; shift -= 8)
        *out++ = (uint8_t)(checksum >> shift);
    return (size_t)(out - deflater->stream);
}

/* The zlib stream of the values, which the caller frees; NULL if memory is short. In the base state
 * and in clear air, a chunk is mostly the same as its neighbour. */
static void *deflater_run(chunk_deflater *deflater, int64_t *bytes) {
    const void *now = deflater->values, *before = deflater->last_values;
    if (deflater->length == 0 || memcmp(now, before, PLANES * deflater->count) != 0) {
        deflater->length = compress_values(deflater);
        float *spare = deflater->last_values;
        deflater->last_values = deflater->values;
        deflater->values = spare;
    }
    *bytes = (int64_t)deflater->length;
    void *copy = malloc(deflater->length);
    return copy ? memcpy(copy, deflater->stream, deflater->length) : NULL;
}

typedef struct variable_packer {
    const storm_case *storm;
    const state_spread *spread;
    const history_variable *variable;
    chunk_grid grid;
    bool has_source;
    int first; /* of its chunks in the frame */
} variable_packer;

/* Gives each rank the points of its rectangle of chunks. A two-dimensional case has one line of
 * points. */
static void share_out(const storm_case *storm, const chunk_grid *grid, int ranks,
                      column_box *boxes) {
    const column_box all = {0, 0, storm->x.cells == 1 ? 1 : grid->points[0],
                            storm->y.cells == 1 ? 1 : grid->points[1]};
    partition_even((domain_size){grid->count[0], grid->count[1], 1}, ranks, boxes);
    for (column_box *box = boxes; box < boxes + ranks; box++)
        *box = box_overlap(all, (column_box){box->x * grid->side[0], box->y * grid->side[1],
                                             box->nx * grid->side[0], box->ny * grid->side[1]});
}

static column_box own_box(const variable_packer *packer) {
    return packer->spread->filed[packer->spread->team->rank];
}

static bool is_own(const variable_packer *packer, int chunk) {
    const column_box corner = {chunk_start(&packer->grid, chunk, 0),
                               chunk_start(&packer->grid, chunk, 1), 1, 1};
    return box_columns(box_overlap(own_box(packer), corner)) > 0;
}

/* HDF5 stores whole chunks, so one at the domain's edge is padded with zeros. */
static void fill_chunk(const variable_packer *packer, int chunk, float *values) {
    const chunk_grid *grid = &packer->grid;
    const storm_case *storm = packer->storm;
    const column_box box = own_box(packer);
    const int x = chunk_start(grid, chunk, 0), low_y = chunk_start(grid, chunk, 1),
              low_z = chunk_start(grid, chunk, 2);
    for (int z = low_z; z < low_z + grid->side[2]; z++)
        for (int y = low_y; y < low_y + grid->side[1]; y++, values += grid->side[0]) {
            variable_row row = {x, y, z, 0, NULL, packer->spread->state};
            if (y < grid->points[1] && z < grid->points[2]) {
                const ptrdiff_t held_y = storm->y.cells == 1 ? 0 : y - box.y;
                row.count = LESSER(grid->side[0], grid->points[0] - x);
                if (packer->has_source)
                    row.source = packer->spread->values + (held_y * grid->points[2] + z) * box.nx +
                                 (x - box.x);
                variable_fill(storm, packer->variable, row, values);
            }
            memset(values + row.count, 0, (size_t)(grid->side[0] - row.count) * sizeof *values);
        }
}

static bool pack_own_chunks(const variable_packer *packer, int threads, packed_frame *frame) {
    const chunk_grid *grid = &packer->grid;
    const size_t floats = (size_t)grid->side[0] * (size_t)grid->side[1] * (size_t)grid->side[2];
    int failures = 0;
#pragma omp parallel num_threads(threads) if (chunk_total(grid) > 1) reduction(+ : failures)
    {
        chunk_deflater deflater = {0};
#pragma omp for schedule(dynamic)
        for (int chunk = 0; chunk < chunk_total(grid); chunk++) {
            if (!is_own(packer, chunk))
                continue;
            const int at = packer->first + chunk;
            if (failures == 0 && (deflater.values || deflater_create(&deflater, floats))) {
                fill_chunk(packer, chunk, deflater.values);
                frame->data[at] = deflater_run(&deflater, &frame->bytes[at]);
            }
            failures += !frame->data[at];
        }
        deflater_free(&deflater);
    }
    return failures == 0;
}

static pileus_status pack_variables(const run_output *history, const state_spread *spread,
                                    packed_frame *frame, pileus_error *error) {
    const rank_team *team = history->team;
    bool packed = true;
    for (int v = 0, first = 0; v < history->variables.count; v++) {
        const history_variable *variable = &history->variables.variable[v];
        const state_array source = variable_source(history->storm, spread->state, variable);
        const variable_packer packer = {
            history->storm,          spread, variable, chunk_grid_of(history->storm, variable),
            source.array.at != NULL, first};
        share_out(history->storm, &packer.grid, team->size, spread->filed);
        if (packer.has_source)
            TRY(spread_collect(spread, source, error));
        packed = packed && pack_own_chunks(&packer, history->threads, frame);
        first += chunk_total(&packer.grid);
    }
    MPI_Allreduce(MPI_IN_PLACE, frame->bytes, frame->count, MPI_INT64_T, MPI_SUM, team->all);
    return packed ? PILEUS_OK
                  : FAIL(error, PILEUS_ERROR_MEMORY, "no memory is left to compress the history");
}

static pileus_status create_frame(const run_output *history, packed_frame *frame,
                                  size_t *most_floats, pileus_error *error) {
    const rank_team *team = history->team;
    AUTO_FREE column_box *boxes = NULL;
    TRY(ALLOCATE(boxes, team->size, error));
    int count = 0;
    for (int v = 0; v < history->variables.count; v++) {
        const chunk_grid grid = chunk_grid_of(history->storm, &history->variables.variable[v]);
        share_out(history->storm, &grid, team->size, boxes);
        const size_t floats = box_columns(boxes[team->rank]) * (size_t)grid.points[2];
        *most_floats = GREATER(*most_floats, floats);
        count += chunk_total(&grid);
    }
    TRY(ALLOCATE(frame->bytes, count, error));
    TRY(ALLOCATE(frame->data, count, error));
    frame->count = count;
    return PILEUS_OK;
}

pileus_status frame_pack(const run_output *history, const storm_state *state, packed_frame *frame,
                         pileus_error *error) {
    const rank_team *team = history->team;
    size_t floats = 0;
    *frame = (packed_frame){0};
    TRY(team_agree(team, create_frame(history, frame, &floats, error), error));
    AUTO(spread_free) state_spread spread = {.team = team, .state = state};
    TRY(spread_create(&spread, floats, error));
    return team_agree(team, pack_variables(history, &spread, frame, error), error);
}

void frame_free(packed_frame *frame) {
    for (int chunk = 0; chunk < frame->count; chunk++)
        free(frame->data[chunk]);
    free(frame->data);
    free(frame->bytes);
}
