#include "src/storm/pressure/route.h"

#include <math.h>

#include "physics/dynamics/multigrid/call.h"
#include "src/balance/partition.h"

/* Where the modes are at some point of the route. */
typedef struct route_stop {
    int array;
    box_spread spread;
} route_stop;

typedef struct route_maker {
    flat_route *route;
    const route_request *request;
    const column_box *collectors; /* in columns */
    route_stop here;
    pileus_error *error;
} route_maker;

/* About the root of the ranks, which makes the fewest messages in the two hops. Ranks that follow
 * each other are neighbours, so each collector is among those whose columns it takes. */
static pileus_status choose_collectors(route_maker *maker) {
    const route_request *request = maker->request;
    maker->collectors = request->columns;
    if (request->ranks <= request->grids->most_gathered || request->grids->depth < 2)
        return PILEUS_OK;
    int count = 1;
    while (count * count < request->ranks)
        count *= 2;
    column_box *boxes = NULL;
    AUTO_FREE column_box *parts = NULL;
    TRY(ALLOCATE_IN(&maker->route->pool, boxes, request->ranks, maker->error));
    TRY(ALLOCATE(parts, count, maker->error));
    const pressure_grid *finest = &request->grids->at[0];
    partition_even((domain_size){finest->x.cells, finest->y.cells, 1}, count, parts);
    for (int part = 0; part < count; part++)
        boxes[(long)part * request->ranks / count] = parts[part];
    maker->collectors = boxes;
    return PILEUS_OK;
}

/* The boxes at `depth` of the ranks that smooth the grid at `smoothed`, with a halo. A rank that
 * has cells to smooth needs the halo of the coarser grid, even if it has no cell there. */
static pileus_status find_boxes(route_maker *maker, int smoothed, int depth, int halo,
                                const column_box **found) {
    const route_request *request = maker->request;
    const pressure_grids *grids = request->grids;
    const column_box *columns = smoothed == grids->depth - 1 ? maker->collectors : request->columns;
    column_box *boxes = NULL;
    TRY(ALLOCATE_IN(&maker->route->pool, boxes, request->ranks, maker->error));
    for (int r = 0; r < request->ranks; r++) {
        const column_box box = box_at_depth(grids, depth, columns[r]);
        if (box_columns(box_at_depth(grids, smoothed, columns[r])) > 0)
            boxes[r] =
                (column_box){box.x - halo, box.y - halo, box.nx + 2 * halo, box.ny + 2 * halo};
    }
    *found = boxes;
    return PILEUS_OK;
}

static void reserve(flat_route *route, int array, size_t floats) {
    route->floats[array] = GREATER(route->floats[array], floats);
}

static route_stop in_scratch(const route_request *request) {
    return (route_stop){
        written_at(0), {request->columns, request->cells.stride_y, request->cells.stride_z, false}};
}

/* In the array that a pass reads if it has a halo, and otherwise in the one that a pass writes. */
static pileus_status in_boxes(route_maker *maker, int smoothed, int depth, int halo,
                              route_stop *stop) {
    const column_box *boxes = NULL;
    TRY(find_boxes(maker, smoothed, depth, halo, &boxes));
    const column_box own = boxes[maker->request->rank];
    const size_t plane = box_columns(own);
    *stop = (route_stop){halo > 0 ? wide_at(depth) : written_at(depth),
                         {boxes, own.nx, (ptrdiff_t)plane, false}};
    reserve(maker->route, stop->array,
            plane * (size_t)maker->request->grids->at[depth].modes + MULTIGRID_SLACK);
    return PILEUS_OK;
}

static pileus_status in_whole_planes(route_maker *maker, route_stop *stop) {
    const route_request *request = maker->request;
    const pressure_grid *grid = &request->grids->at[request->grids->depth];
    const ptrdiff_t plane = (ptrdiff_t)grid->x.cells * grid->y.cells;
    column_box *modes = NULL;
    TRY(ALLOCATE_IN(&maker->route->pool, modes, request->ranks, maker->error));
    for (int r = 0; r < request->ranks; r++)
        modes[r] = box_overlap(request->modes[r], (column_box){0, 0, 1, grid->modes});
    *stop = (route_stop){RIGHT_SIDES, {modes, grid->x.cells, plane, true}};
    for (int array = RIGHT_SIDES; array <= SOLUTIONS; array++)
        reserve(maker->route, array, (size_t)plane * (size_t)modes[request->rank].ny + 1);
    return PILEUS_OK;
}

/* An open side is a mirror too: the passes' tables have what tells it from a wall. */
static axis_sides unfolded(const case_axis *axis) {
    const side_kind kind = axis->low == SIDE_PERIODIC ? SIDE_PERIODIC : SIDE_WALL;
    return (axis_sides){axis->cells, kind, kind};
}

/* Brings the grid at `depth` from where it is to `to`. */
static route_leg *add_leg(route_maker *maker, int depth, route_stop to, leg_work work) {
    const pressure_grid *grid = &maker->request->grids->at[depth];
    route_leg *leg = &maker->route->leg[maker->route->legs++];
    const bool stays = to.array == maker->here.array;
    *leg = (route_leg){.exchange = {.from = maker->here.spread,
                                    .to = to.spread,
                                    .levels = grid->modes,
                                    .is_in_place = stays,
                                    .array_count = 1,
                                    .x = unfolded(&grid->x),
                                    .y = unfolded(&grid->y),
                                    .beyond = MULTIGRID_REACH},
                       .from = maker->here.array,
                       .to = to.array,
                       .has_exchange = !stays,
                       .work = work,
                       .depth = depth};
    maker->here = to;
    return leg;
}

static pileus_status go_down(route_maker *maker, int depth) {
    route_stop wide;
    TRY(in_boxes(maker, depth, depth, MULTIGRID_REACH, &wide));
    route_leg *leg = add_leg(maker, depth, wide, LEG_DOWN);
    TRY(find_boxes(maker, depth, depth, 0, &leg->boxes));
    return in_boxes(maker, depth, depth + 1, 0, &maker->here);
}

/* A GPU that has all the columns and modes solves them where they lie. */
static pileus_status solve_coarsest(route_maker *maker) {
    const route_request *request = maker->request;
    route_stop planes = maker->here;
    if (!request->on_gpu || request->ranks > 1)
        TRY(in_whole_planes(maker, &planes));
    route_leg *leg = add_leg(maker, request->grids->depth, planes, LEG_SOLVE);
    leg->exchange.keeps_rows_apart = !request->on_gpu && request->grids->depth == 0;
    if (leg->has_exchange)
        maker->here.array = SOLUTIONS;
    return PILEUS_OK;
}

static pileus_status go_up(route_maker *maker, int depth) {
    route_stop wide;
    TRY(in_boxes(maker, depth, depth + 1, MULTIGRID_REACH, &wide));
    route_leg *leg = add_leg(maker, depth + 1, wide, LEG_UP);
    leg->depth = depth;
    leg->boxes = maker->route->leg[depth].boxes;
    maker->here = in_scratch(maker->request);
    return depth > 0 ? in_boxes(maker, depth, depth, 0, &maker->here) : PILEUS_OK;
}

/* Without multigrid, whose last pass works the ring out, the solutions come back with it. */
static void return_to_columns(route_maker *maker) {
    route_leg *leg = add_leg(maker, 0, in_scratch(maker->request), LEG_END);
    leg->has_exchange = true;
    leg->exchange.reach_low = leg->exchange.reach_high = 1;
    leg->exchange.keeps_rows_apart = !maker->request->on_gpu;
}

pileus_status flat_route_create(flat_route *route, const route_request *request,
                                pileus_error *error) {
    const int coarsest = request->grids->depth;
    *route = (flat_route){0};
    route_maker maker = {route, request, NULL, in_scratch(request), error};
    TRY(choose_collectors(&maker));
    for (int depth = 0; depth < coarsest; depth++)
        TRY(go_down(&maker, depth));
    TRY(solve_coarsest(&maker));
    for (int depth = coarsest - 1; depth >= 0; depth--)
        TRY(go_up(&maker, depth));
    if (coarsest == 0)
        return_to_columns(&maker);
    return PILEUS_OK;
}

void flat_route_free(flat_route *route) {
    pool_free(&route->pool);
}

/* A transpose has two buffers on each side, and a halo is packed as it leaves and as it arrives. */
double flat_solver_bytes(const storm_case *storm, double columns, double modes) {
    const double share = columns / storm->x.cells / storm->y.cells;
    const pressure_size coarsest = pressure_grid_size(storm, storm->pressure_depth);
    double floats = (4.0 * fmin(modes, coarsest.modes) + 2.0 * share * coarsest.modes) *
                    coarsest.nx * coarsest.ny;
    for (int depth = 0; depth <= storm->pressure_depth && storm->pressure_depth > 0; depth++) {
        const pressure_size size = pressure_grid_size(storm, depth);
        const double cells = share * size.nx * size.ny, ny = fmin(sqrt(cells), size.ny);
        const double halo = cells > 0.0 ? 2.0 * MULTIGRID_REACH * (ny + cells / ny) +
                                              4.0 * MULTIGRID_REACH * MULTIGRID_REACH
                                        : 0.0;
        floats += size.modes * (depth == 0 ? cells + 3.0 * halo : 2.0 * cells + 5.0 * halo);
    }
    return floats * sizeof(float);
}
