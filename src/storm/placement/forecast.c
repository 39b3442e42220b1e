#include "src/storm/placement/forecast.h"

#include <math.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/balance/balancer.h"
#include "src/balance/partition.h"
#include "src/fields/patch.h"
#include "src/fields/table.h"
#include "src/storm/model.h"
#include "src/storm/placement/solver_forecast.h"

/* Halo exchanges in a step. The narrow ones pass one more column of the positive fields. */
enum { NARROW_EXCHANGES = 2, EXCHANGES = 2 * STAGES + NARROW_EXCHANGES };

static void place_cloud(const forecast_request *request, cloud_map *map) {
    const domain_size size = request->size;
    const column_box middle = size.ny > 1
                                  ? (column_box){size.nx / 4, size.ny / 4, size.nx / 2, size.ny / 2}
                                  : (column_box){3 * size.nx / 8, 0, size.nx / 4, 1};
    if (!request->storm)
        cloud_map_repeat(map, request->cloud);
    else if (request->storm->microphysics)
        cloud_map_assume(map, middle, STANDARD_STORM_CLOUD);
}

static worker_model worker_of(const forecast_request *request, int work, int rank) {
    const device_record *record = request->node[rank].record;
    return request->storm ? storm_worker(record, request->storm, work, request->ranks)
                          : worker_from_record(record, domain_cells(request->size) / request->ranks,
                                               request->cost);
}

static void take_split(const work_balancer *b, const column_box *boxes, int work,
                       step_forecast *forecast) {
    for (int r = 0; r < b->ranks; r++) {
        const work_load load = load_of_box(&b->map, boxes[r]);
        const double seconds = worker_seconds(&b->models[r], load);
        if (work == WORK_COLUMNS)
            forecast->rank[r].load = load;
        forecast->rank[r].box[work] = boxes[r];
        forecast->rank[r].seconds[work] = seconds;
        if (work == WORK_COLUMNS && seconds > forecast->seconds[work])
            forecast->column_latency = b->models[r].fixed;
        forecast->seconds[work] = fmax(forecast->seconds[work], seconds);
    }
}

/* A run keeps the even split unless another is faster. */
static pileus_status split_work(const forecast_request *request, int work,
                                step_forecast forecast[SPLITS], pileus_error *error) {
    const int ranks = request->ranks, per_node = request->per_node;
    AUTO(balancer_free) work_balancer b = {0};
    TRY(balancer_create(&b,
                        work == WORK_COLUMNS ? request->size : storm_domain(request->storm, work),
                        ranks, error));
    if (work == WORK_COLUMNS)
        place_cloud(request, &b.map);
    for (int r = 0; r < ranks; r++)
        balancer_set_model(&b, r,
                           r < per_node ? worker_of(request, work, r) : b.models[r - per_node]);
    TRY(partition_balanced(&b.map, b.models, ranks, b.proposal, error));
    const bool gains =
        partition_makespan(&b.map, b.models, ranks, b.proposal) < balancer_step_seconds(&b);
    take_split(&b, b.boxes, work, &forecast[EVEN_SPLIT]);
    take_split(&b, gains ? b.proposal : b.boxes, work, &forecast[BALANCED_SPLIT]);
    return PILEUS_OK;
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

/* What a rank exchanges with the others of its own node. */
typedef struct node_traffic {
    double faces;          /* of columns that lie against theirs */
    double columns, modes; /* that they hold */
} node_traffic;

/* Of the columns of `other`, those that touch the box's sides, also around a periodic domain. */
static double shared_faces(const storm_case *storm, column_box box, column_box other) {
    const int nx = storm->x.cells, ny = storm->y.cells;
    column_box beside[] = {{box.x - 1, box.y, 1, box.ny},
                           {box.x + box.nx, box.y, 1, box.ny},
                           {box.x, box.y - 1, box.nx, 1},
                           {box.x, box.y + box.ny, box.nx, 1}};
    double faces = 0.0;
    for (column_box *side = beside; side < beside + COUNT_OF(beside); side++) {
        side->x = storm->x.low == SIDE_PERIODIC ? (side->x + nx) % nx : side->x;
        side->y = storm->y.low == SIDE_PERIODIC ? (side->y + ny) % ny : side->y;
        faces += (double)box_columns(box_overlap(*side, other));
    }
    return faces;
}

static node_traffic traffic_in_node(const forecast_request *request, const rank_forecast *ranks,
                                    int own) {
    node_traffic near = {0};
    const int first = own - own % request->per_node;
    for (int r = first; r < first + request->per_node; r++)
        if (r != own) {
            near.faces += shared_faces(request->storm, ranks[own].box[WORK_COLUMNS],
                                       ranks[r].box[WORK_COLUMNS]);
            near.columns += (double)box_columns(ranks[r].box[WORK_COLUMNS]);
            near.modes += ranks[r].box[WORK_MODES].ny;
        }
    return near;
}

/* It assumes that no exchange overlaps with computing. */
static double halo_seconds(const forecast_request *request, column_box box, double near_faces,
                           double face_floats) {
    if (box_columns(box) == 0)
        return 0.0;
    const int along_x = shared_sides(&request->storm->x, box.x, box.nx),
              along_y = shared_sides(&request->storm->y, box.y, box.ny);
    return link_seconds(request, face_floats * (along_x * box.ny + along_y * box.nx),
                        face_floats * near_faces,
                        EXCHANGES * (along_x + along_y + along_x * along_y));
}

/* Each stage goes to the modes and back. A rank sends and receives at the same time. */
static double transpose_seconds(const forecast_request *request, const rank_forecast *rank,
                                node_traffic near, const int *holders) {
    const domain_size size = request->size;
    const double columns = (double)box_columns(rank->box[WORK_COLUMNS]),
                 modes = rank->box[WORK_MODES].ny;
    const double of_columns =
        link_seconds(request, columns * (size.nz - modes), columns * near.modes,
                     columns > 0.0 ? holders[WORK_MODES] - (modes > 0.0) : 0);
    const double of_modes =
        link_seconds(request, modes * ((double)size.nx * size.ny - columns), modes * near.columns,
                     modes > 0.0 ? holders[WORK_COLUMNS] - (columns > 0.0) : 0);
    return 2 * STAGES * fmax(of_columns, of_modes);
}

static void add_traffic(const forecast_request *request, step_forecast *forecast) {
    const double face_floats = halo_floats(request->storm);
    double *seconds = forecast->seconds;
    int holders[STORM_WORKS] = {0};
    for (int r = 0; r < request->ranks; r++)
        for (int work = 0; work < STORM_WORKS; work++)
            holders[work] += box_columns(forecast->rank[r].box[work]) > 0;
    forecast->with_modes = holders[WORK_MODES];
    for (rank_forecast *rank = forecast->rank; rank < forecast->rank + request->ranks; rank++) {
        const node_traffic near =
            traffic_in_node(request, forecast->rank, (int)(rank - forecast->rank));
        seconds[FORECAST_HALOS] =
            fmax(seconds[FORECAST_HALOS],
                 halo_seconds(request, rank->box[WORK_COLUMNS], near.faces, face_floats));
        if (!case_iterates(request->storm))
            seconds[FORECAST_TRANSPOSES] =
                fmax(seconds[FORECAST_TRANSPOSES], transpose_seconds(request, rank, near, holders));
    }
}

static void find_memory(const forecast_request *request, bool is_gpu, rank_forecast *rank) {
    const double columns = (double)box_columns(rank->box[WORK_COLUMNS]),
                 modes = rank->box[WORK_MODES].ny;
    const storm_case *storm = request->storm;
    const int nz = request->size.nz;
    rank->host_bytes = storm
                           ? storm_host_bytes(storm, columns, modes, is_gpu, request->may_go_back)
                           : patch_peak_bytes(request->scheme, request->extra_arrays, columns, nz);
    if (is_gpu)
        rank->gpu_bytes =
            storm ? storm_model_bytes(storm, columns, modes)
                  : columns * nz * sizeof(float) *
                        (patch_count_arrays(request->scheme, AT_CELLS) + request->extra_arrays);
}

static bool hold_alike(const rank_forecast *a, const rank_forecast *b) {
    return box_columns(a->box[WORK_COLUMNS]) == box_columns(b->box[WORK_COLUMNS]) &&
           a->box[WORK_MODES].ny == b->box[WORK_MODES].ny;
}

/* The multigrid's memory is slow to work out, and many ranks have only a few sizes of box. */
static void add_memory(const forecast_request *request, step_forecast *forecast) {
    const rank_forecast *seen[2][1021] = {{0}}; /* on hosts and on GPUs, by their columns */
    double on_node = 0.0;
    for (int r = 0; r < request->ranks; r++) {
        rank_forecast *rank = &forecast->rank[r];
        const forecast_device *device = &request->node[r % request->per_node];
        const bool is_gpu = device->record->identity.is_gpu;
        const rank_forecast **like =
            &seen[is_gpu][box_columns(rank->box[WORK_COLUMNS]) % COUNT_OF(seen[0])];
        if (!*like || !hold_alike(*like, rank)) {
            find_memory(request, is_gpu, rank);
            *like = rank;
        }
        rank->host_bytes = (*like)->host_bytes;
        rank->gpu_bytes = (*like)->gpu_bytes;
        on_node = rank->host_bytes + (r % request->per_node ? on_node : 0.0);
        forecast->host_bytes = fmax(forecast->host_bytes, rank->host_bytes);
        forecast->node_bytes = fmax(forecast->node_bytes, on_node);
        forecast->gpu_bytes = fmax(forecast->gpu_bytes, rank->gpu_bytes);
        forecast->overfull += device->gpu_memory > 0.0 && rank->gpu_bytes > device->gpu_memory;
    }
}

static void find_loss(int ranks, step_forecast *forecast) {
    double busy = 0.0;
    for (const rank_forecast *rank = forecast->rank; rank < forecast->rank + ranks; rank++) {
        const double own = rank->seconds[FORECAST_COLUMNS] + rank->seconds[FORECAST_MODES];
        busy += own;
        forecast->idle += own == 0.0;
    }
    const double span = forecast->seconds[FORECAST_COLUMNS] + forecast->seconds[FORECAST_MODES];
    forecast->lost = fmax(1.0 - busy / ((ranks - forecast->idle) * span), 0.0);
}

pileus_status forecast_make(const forecast_request *request, step_forecast forecast[SPLITS],
                            memory_pool *pool, pileus_error *error) {
    for (int split = 0; split < SPLITS; split++)
        TRY(ALLOCATE_IN(pool, forecast[split].rank, request->ranks, error));
    for (int work = 0; work < (request->storm ? STORM_WORKS : 1); work++)
        TRY(split_work(request, work, forecast, error));
    for (int split = 0; split < SPLITS; split++) {
        find_loss(request->ranks, &forecast[split]);
        if (request->storm)
            add_traffic(request, &forecast[split]);
        if (request->storm && case_iterates(request->storm))
            TRY(forecast_solver(request, &forecast[split], error));
        add_memory(request, &forecast[split]);
        for (int part = 0; part < FORECAST_PARTS; part++)
            forecast[split].step_seconds += forecast[split].seconds[part];
    }
    return PILEUS_OK;
}
