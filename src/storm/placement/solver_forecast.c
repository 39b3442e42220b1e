#include "src/storm/placement/solver_forecast.h"

#include <math.h>

#include "base/common.h"
#include "physics/dynamics/multigrid/call.h"
#include "src/storm/pressure/iteration.h"
#include "src/storm/pressure/route.h"

/* To plan one rank's exchange takes a look at every other. So of many ranks only a sample is
 * planned, with about this many looks. */
enum { MOST_LOOKS = 1 << 14, LEAST_SAMPLE = 2 };

typedef struct route_count {
    const forecast_request *request;
    step_forecast *forecast;
    pressure_grids grids;
    unit_costs *costs; /* of a node's devices */
} route_count;

static void forget_plan(box_exchange *exchange) {
    pool_free(&exchange->leaving.pool);
    pool_free(&exchange->arriving.pool);
    pool_free(&exchange->own_rows.pool);
}

static double half_seconds(const forecast_request *request, const exchange_half *half, int rank) {
    double near = 0.0;
    for (int m = 0; m < half->message_count; m++)
        if (half->messages[m].rank / request->per_node == rank / request->per_node)
            near += (double)half->messages[m].floats;
    return link_seconds(request, (double)half->floats, near, half->message_count);
}

/* A rank sends and receives at the same time. One kernel packs and copies. If there are messages,
 * the host waits for that, and another unpacks. */
static pileus_status time_exchange(const route_count *count, const exchange_request *wanted,
                                   int rank, double *seconds, pileus_error *error) {
    const forecast_request *request = count->request;
    const rank_team team = {.rank = rank, .size = request->ranks};
    AUTO(forget_plan) box_exchange plan = {.team = &team, .request = *wanted};
    TRY(exchange_plan(&plan, error));
    const exchange_half *out = &plan.leaving, *in = &plan.arriving;
    const unit_costs costs = count->costs[rank % request->per_node];
    *seconds = fmax(half_seconds(request, out, rank), half_seconds(request, in, rank)) +
               costs.kernel * (out->message_count + in->message_count > 0 ? 3 : 1) +
               costs.access * 2.0 * (double)(out->cells + in->cells + plan.own_rows.cells);
    count->forecast->rank[rank].solver_messages += out->message_count;
    count->forecast->rank[rank].solver_bytes += sizeof(float) * (double)out->floats;
    return PILEUS_OK;
}

/* Each tile also smooths a margin, on which its own cells depend. */
static double pass_seconds(const route_count *count, const route_leg *leg, int rank) {
    if ((leg->work != LEG_DOWN && leg->work != LEG_UP) || box_columns(leg->boxes[rank]) == 0)
        return 0.0;
    const column_box box = leg->boxes[rank];
    const bool is_up = leg->work == LEG_UP;
    multigrid_call call = {
        .x.high = box.nx, .y.high = box.ny, .modes = count->grids.at[leg->depth + !is_up].modes};
    multigrid_cut(&call, 1);
    const double cells = (double)(box.nx + 2 * TILE_MARGIN * call.strips) *
                         (box.ny + 2 * TILE_MARGIN * call.bands) * call.modes;
    const unit_costs costs = count->costs[rank % count->request->per_node];
    return costs.kernel + costs.access * cells * (is_up ? PASS_UP_ACCESSES : PASS_DOWN_ACCESSES);
}

static int with_most(const column_box *boxes, int ranks) {
    int most = 0;
    for (int r = 1; r < ranks; r++)
        most = box_columns(boxes[r]) > box_columns(boxes[most]) ? r : most;
    return most;
}

/* Each leg waits for the one before, so it takes as long as its slowest rank. The sample has those
 * that give and take the most. Its stride is odd, or it would meet only the boxes' corners. */
static pileus_status add_leg(const route_count *count, const route_leg *leg, pileus_error *error) {
    const exchange_request *exchange = &leg->exchange;
    const int ranks = count->request->ranks,
              stride = ranks / GREATER(MOST_LOOKS / ranks, LEAST_SAMPLE) | 1,
              giver = with_most(exchange->from.boxes, ranks),
              taker = with_most(exchange->to.boxes, ranks);
    double slowest = 0.0;
    for (int r = 0; r < ranks; r++) {
        double seconds = 0.0;
        if (leg->has_exchange && (r % stride == stride / 2 || r == giver || r == taker))
            TRY(time_exchange(count, exchange, r, &seconds, error));
        slowest = fmax(slowest, seconds + pass_seconds(count, leg, r));
    }
    count->forecast->seconds[count->grids.depth > 0 ? FORECAST_MULTIGRID : FORECAST_TRANSPOSES] +=
        STAGES * assumed_iterations(count->request->storm) * slowest;
    return PILEUS_OK;
}

static pileus_status add_route(const route_count *count, const column_box *columns,
                               const column_box *modes, pileus_error *error) {
    const forecast_request *request = count->request;
    const route_request wanted = {.grids = &count->grids,
                                  .columns = columns,
                                  .modes = modes,
                                  .ranks = request->ranks,
                                  .on_gpu = request->node->record->identity.is_gpu};
    AUTO(flat_route_free) flat_route route = {0};
    TRY(flat_route_create(&route, &wanted, error));
    for (int leg = 0; leg < route.legs; leg++)
        TRY(add_leg(count, &route.leg[leg], error));
    if (!case_has_terrain(request->storm))
        return PILEUS_OK;
    const route_leg ring = {.exchange = {.from.boxes = columns,
                                         .to.boxes = columns,
                                         .levels = 1,
                                         .is_in_place = true,
                                         .array_count = 1,
                                         .x = sides_of(&request->storm->x),
                                         .y = sides_of(&request->storm->y),
                                         .reach_low = 1,
                                         .reach_high = 1},
                            .has_exchange = true,
                            .work = LEG_NO_WORK};
    return add_leg(count, &ring, error);
}

/* The ranks wait for each other at every sum. So one that has few columns for its cloud gains
 * nothing here, and has only the rest of the step in which to work on that cloud. A sum has a wait
 * of the host, and a message for each doubling of the ranks. */
static void add_iteration(const route_count *count, int device) {
    const forecast_request *request = count->request;
    const storm_case *storm = request->storm;
    const worker_model direct = storm_direct_worker(request->node[device].record, storm,
                                                    WORK_COLUMNS, request->ranks),
                       iteration = iteration_worker(storm, count->costs[device]);
    const double sums = STAGES * (work_around_iterations(storm).reductions +
                                  work_of_iteration(storm).reductions * assumed_iterations(storm)),
                 each = count->costs[device].kernel +
                        ceil(log2(request->ranks)) * FORECAST_MESSAGE_SECONDS;
    step_forecast *forecast = count->forecast;
    for (int r = device; r < request->ranks; r += request->per_node) {
        const work_load load = forecast->rank[r].load;
        if (worker_seconds(&direct, load) > forecast->seconds[FORECAST_COLUMNS]) {
            forecast->seconds[FORECAST_COLUMNS] = worker_seconds(&direct, load);
            forecast->column_latency = direct.fixed;
        }
        forecast->seconds[FORECAST_ITERATION] = fmax(
            forecast->seconds[FORECAST_ITERATION], worker_seconds(&iteration, load) + sums * each);
    }
}

pileus_status forecast_solver(const forecast_request *request, step_forecast *forecast,
                              pileus_error *error) {
    route_count count = {.request = request, .forecast = forecast};
    AUTO(pool_free) memory_pool pool = {0};
    column_box *boxes[STORM_WORKS];
    for (int work = 0; work < STORM_WORKS; work++) {
        TRY(ALLOCATE_IN(&pool, boxes[work], request->ranks, error));
        for (int r = 0; r < request->ranks; r++)
            boxes[work][r] = forecast->rank[r].box[work];
    }
    TRY(ALLOCATE_IN(&pool, count.costs, request->per_node, error));
    forecast->seconds[FORECAST_COLUMNS] = 0.0;
    for (int d = 0; d < request->per_node; d++) {
        count.costs[d] = storm_unit_costs(request->node[d].record, request->storm, request->ranks);
        add_iteration(&count, d);
    }
    pileus_status status = pressure_grids_create(&count.grids, request->storm, error);
    THEN(status, add_route(&count, boxes[WORK_COLUMNS], boxes[WORK_MODES], error));
    pressure_grids_free(&count.grids);
    return status;
}
