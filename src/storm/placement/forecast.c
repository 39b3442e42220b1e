#include "src/storm/placement/forecast.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "src/balance/partition.h"
#include "src/fields/table.h"
#include "src/storm/model.h"

/* Halo exchanges in a step. The narrow ones pass one more column of the positive fields. */
enum { STAGES = 3, NARROW_EXCHANGES = 2, EXCHANGES = 2 * STAGES + NARROW_EXCHANGES };

typedef struct splitting {
    cloud_map map;
    worker_model *workers;
    column_box *even, *balanced;
} splitting;

static pileus_status prepare_split(splitting *split, const forecast_request *request, int work,
                                   pileus_error *error) {
    const domain_size size = storm_domain(request->storm, work);
    TRY(cloud_map_create(&split->map, size, error));
    TRY(ALLOCATE(split->workers, request->ranks, error));
    TRY(ALLOCATE(split->even, request->ranks, error));
    TRY(ALLOCATE(split->balanced, request->ranks, error));
    const column_box middle = size.ny > 1
                                  ? (column_box){size.nx / 4, size.ny / 4, size.nx / 2, size.ny / 2}
                                  : (column_box){3 * size.nx / 8, 0, size.nx / 4, 1};
    if (work == WORK_COLUMNS && request->storm->microphysics)
        cloud_map_assume(&split->map, middle, STANDARD_STORM_CLOUD);
    for (int r = 0; r < request->ranks; r++)
        split->workers[r] =
            r < request->per_node
                ? storm_worker(request->node[r].record, request->storm, work, request->ranks)
                : split->workers[r - request->per_node];
    partition_even(size, request->ranks, split->even);
    return PILEUS_OK;
}

/* A run keeps the even split unless another is faster. */
static void take_split(const splitting *split, int ranks, int work, bool balance,
                       storm_forecast *forecast) {
    const bool gains =
        balance && partition_makespan(&split->map, split->workers, ranks, split->balanced) <
                       partition_makespan(&split->map, split->workers, ranks, split->even);
    for (int r = 0; r < ranks; r++) {
        const column_box box = (gains ? split->balanced : split->even)[r];
        const double seconds = worker_seconds(&split->workers[r], load_of_box(&split->map, box));
        forecast->rank[r].box[work] = box;
        forecast->rank[r].seconds[work] = seconds;
        if (work == WORK_COLUMNS && seconds > forecast->seconds[work])
            forecast->column_latency = split->workers[r].fixed;
        forecast->seconds[work] = fmax(forecast->seconds[work], seconds);
    }
}

static pileus_status split_work(const forecast_request *request, int work, bool balance,
                                storm_forecast *forecast, pileus_error *error) {
    splitting split = {0};
    pileus_status status = prepare_split(&split, request, work, error);
    if (balance)
        THEN(status,
             partition_balanced(&split.map, split.workers, request->ranks, split.balanced, error));
    if (status == PILEUS_OK)
        take_split(&split, request->ranks, work, balance, forecast);
    cloud_map_free(&split.map);
    free(split.workers);
    free(split.even);
    free(split.balanced);
    return status;
}

/* The floats that a step brings across a face of one column. */
static double halo_floats(const storm_case *storm) {
    const field_table table = field_table_of(storm);
    const double per_level = STAGES * AXES * (HALO - 0.5) +
                             STAGES * (HALO - 1) * field_count(&table, IS_SCALAR) +
                             NARROW_EXCHANGES * field_count(&table, CARRIED_AMOUNT);
    return per_level * storm->z.cells;
}

/* Of a box's two sides along an axis, those that have another rank beyond them. */
static int shared_sides(const case_axis *axis, int first, int count) {
    const int inner = (first > 0) + (first + count < axis->cells);
    return axis->low == SIDE_PERIODIC && inner > 0 ? 2 : inner;
}

static double link_seconds(const forecast_request *request, double floats, double messages) {
    return floats * sizeof(float) / request->link_speed + messages * FORECAST_MESSAGE_SECONDS;
}

/* It assumes that no exchange overlaps with computing. */
static double halo_seconds(const forecast_request *request, column_box box, double face_floats) {
    if (box_columns(box) == 0)
        return 0.0;
    const int along_x = shared_sides(&request->storm->x, box.x, box.nx),
              along_y = shared_sides(&request->storm->y, box.y, box.ny);
    return link_seconds(request, face_floats * (along_x * box.ny + along_y * box.nx),
                        EXCHANGES * (along_x + along_y + along_x * along_y));
}

/* Each stage goes to the modes and back. A rank sends and receives at the same time. */
static double transpose_seconds(const forecast_request *request, const rank_forecast *rank,
                                const int *holders) {
    const domain_size size = storm_domain(request->storm, WORK_COLUMNS);
    const double columns = (double)box_columns(rank->box[WORK_COLUMNS]),
                 modes = rank->box[WORK_MODES].ny;
    const double of_columns = link_seconds(request, columns * (size.nz - modes),
                                           columns > 0.0 ? holders[WORK_MODES] - (modes > 0.0) : 0);
    const double of_modes = link_seconds(request, modes * ((double)size.nx * size.ny - columns),
                                         modes > 0.0 ? holders[WORK_COLUMNS] - (columns > 0.0) : 0);
    return 2 * STAGES * fmax(of_columns, of_modes);
}

static void add_traffic(const forecast_request *request, storm_forecast *forecast) {
    const double face_floats = halo_floats(request->storm);
    int holders[STORM_WORKS] = {0};
    for (int r = 0; r < request->ranks; r++)
        for (int work = 0; work < STORM_WORKS; work++)
            holders[work] += box_columns(forecast->rank[r].box[work]) > 0;
    forecast->with_modes = holders[WORK_MODES];
    for (rank_forecast *rank = forecast->rank; rank < forecast->rank + request->ranks; rank++) {
        rank->seconds[FORECAST_HALOS] = halo_seconds(request, rank->box[WORK_COLUMNS], face_floats);
        rank->seconds[FORECAST_TRANSPOSES] = transpose_seconds(request, rank, holders);
        for (int part = FORECAST_HALOS; part < FORECAST_PARTS; part++)
            forecast->seconds[part] = fmax(forecast->seconds[part], rank->seconds[part]);
    }
}

static void add_memory(const forecast_request *request, storm_forecast *forecast) {
    double on_node = 0.0;
    for (int r = 0; r < request->ranks; r++) {
        rank_forecast *rank = &forecast->rank[r];
        const forecast_device *device = &request->node[r % request->per_node];
        const bool is_gpu = device->record->identity.is_gpu;
        const double columns = (double)box_columns(rank->box[WORK_COLUMNS]),
                     modes = rank->box[WORK_MODES].ny;
        rank->host_bytes =
            storm_host_bytes(request->storm, columns, modes, is_gpu, request->may_go_back);
        rank->gpu_bytes = is_gpu ? storm_model_bytes(request->storm, columns, modes) : 0.0;
        on_node = rank->host_bytes + (r % request->per_node ? on_node : 0.0);
        forecast->host_bytes = fmax(forecast->host_bytes, rank->host_bytes);
        forecast->node_bytes = fmax(forecast->node_bytes, on_node);
        forecast->gpu_bytes = fmax(forecast->gpu_bytes, rank->gpu_bytes);
        forecast->overfull += device->gpu_memory > 0.0 && rank->gpu_bytes > device->gpu_memory;
    }
}

static void add_up(int ranks, storm_forecast *forecast) {
    double busy = 0.0;
    for (const rank_forecast *rank = forecast->rank; rank < forecast->rank + ranks; rank++) {
        const double own = rank->seconds[FORECAST_COLUMNS] + rank->seconds[FORECAST_MODES];
        busy += own;
        forecast->idle += own == 0.0;
    }
    const double span = forecast->seconds[FORECAST_COLUMNS] + forecast->seconds[FORECAST_MODES];
    forecast->lost = fmax(1.0 - busy / ((ranks - forecast->idle) * span), 0.0);
    for (int part = 0; part < FORECAST_PARTS; part++)
        forecast->step_seconds += forecast->seconds[part];
}

pileus_status forecast_make(const forecast_request *request, bool balance, storm_forecast *forecast,
                            pileus_error *error) {
    *forecast = (storm_forecast){0};
    TRY(ALLOCATE(forecast->rank, request->ranks, error));
    for (int work = 0; work < STORM_WORKS; work++)
        TRY(split_work(request, work, balance, forecast, error));
    add_traffic(request, forecast);
    add_memory(request, forecast);
    add_up(request->ranks, forecast);
    return PILEUS_OK;
}

void forecast_free(storm_forecast *forecast) {
    free(forecast->rank);
    forecast->rank = NULL;
}
