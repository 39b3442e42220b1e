#include "src/storm/pressure/route.h"

#include <math.h>

#include "physics/dynamics/multigrid/call.h"

/* Where the modes are at some point of the route. */
typedef struct route_stop {
    int array;
    box_spread spread;
} route_stop;

typedef struct route_maker {
    flat_route *route;
    const route_request *request;
    const column_box *collectors; /* in columns */
    int collected;                /* the depth from which only they smooth */
    column_box *relays; /* on the coarsest grid, on the way to the modes' holders; or NULL */
    route_stop here;
    pileus_error *error;
} route_maker;

/* The box that those make up together, or an empty one if they make up none. */
static column_box joined(const column_box *boxes, int count) {
    int west = INT_MAX, south = INT_MAX, east = 0, north = 0;
    size_t columns = 0;
    for (const column_box *box = boxes; box < boxes + count; box++)
        if (box_columns(*box) > 0) {
            west = LESSER(west, box->x), east = GREATER(east, box->x + box->nx);
            south = LESSER(south, box->y), north = GREATER(north, box->y + box->ny);
            columns += box_columns(*box);
        }
    const column_box all = {west, south, east - west, north - south};
    return columns > 0 && columns == box_columns(all) ? all : (column_box){0};
}

/* The first rank of each group takes the boxes of all. The groups follow the halvings by which the
 * domain was split, so they are rectangles, and lie within a node if they can. */
static void join_groups(const column_box *boxes, int count, int group, column_box *taken) {
    taken[0] = count <= group ? joined(boxes, count) : (column_box){0};
    if (count == 1 || box_columns(taken[0]) > 0)
        return;
    join_groups(boxes, count / 2, group, taken);
    join_groups(boxes + count / 2, count - count / 2, group, taken + count / 2);
}

/* A box that is narrow beside its halo has many neighbours, and little work. */
static int first_collected(const pressure_grids *grids, int ranks) {
    int depth = 1;
    while (depth < grids->depth - 1 && grids->at[depth].x.cells * grids->at[depth].y.cells / ranks >
                                           4 * MULTIGRID_REACH * MULTIGRID_REACH)
        depth++;
    return depth;
}

/* With groups of the cube root of the ranks, each of three hops has about that many messages. */
static pileus_status choose_collectors(route_maker *maker) {
    const route_request *request = maker->request;
    const int ranks = request->ranks, most = request->grids->most_gathered;
    maker->collectors = request->columns;
    if (ranks <= most || request->grids->depth < 2)
        return PILEUS_OK;
    int group = 2;
    while (group * group * group < ranks)
        group *= 2;
    column_box *boxes = NULL;
    TRY(ALLOCATE_IN(&maker->route->pool, boxes, 2 * ranks, maker->error));
    maker->collectors = boxes;
    maker->collected = first_collected(request->grids, ranks);
    join_groups(request->columns, ranks, group, boxes);
    if (ranks > group * most / 2) {
        maker->relays = boxes + ranks;
        join_groups(request->columns, ranks, group * group, maker->relays);
        for (int r = 0; r < ranks; r++)
            maker->relays[r] =
                box_at_depth(request->grids, request->grids->depth, maker->relays[r]);
    }
    return PILEUS_OK;
}

/* The boxes at `depth` of the ranks that smooth the grid at `smoothed`, with a halo. A rank that
 * has cells to smooth needs the halo of the coarser grid, even if it has no cell there. */
static pileus_status find_boxes(route_maker *maker, int smoothed, int depth, int halo,
                                const column_box **found) {
    const route_request *request = maker->request;
    const pressure_grids *grids = request->grids;
    const column_box *columns = smoothed >= maker->collected ? maker->collectors : request->columns;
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

static void pass_through_relays(route_maker *maker) {
    const int depth = maker->request->grids->depth;
    if (!maker->relays)
        return;
    const column_box own = maker->relays[maker->request->rank];
    const size_t plane = box_columns(own);
    reserve(maker->route, RELAYED, plane * (size_t)maker->request->grids->at[depth].modes + 1);
    add_leg(maker, depth, (route_stop){RELAYED, {maker->relays, own.nx, (ptrdiff_t)plane, false}},
            LEG_NO_WORK);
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
    route_leg *leg = add_leg(maker, 0, in_scratch(maker->request), LEG_NO_WORK);
    leg->has_exchange = true;
    leg->exchange.reach_low = leg->exchange.reach_high = 1;
    leg->exchange.keeps_rows_apart = !maker->request->on_gpu;
}

pileus_status flat_route_create(flat_route *route, const route_request *request,
                                pileus_error *error) {
    const int coarsest = request->grids->depth;
    *route = (flat_route){0};
    route_maker maker = {
        .route = route, .request = request, .here = in_scratch(request), .error = error};
    TRY(choose_collectors(&maker));
    for (int depth = 0; depth < coarsest; depth++)
        TRY(go_down(&maker, depth));
    pass_through_relays(&maker);
    TRY(solve_coarsest(&maker));
    pass_through_relays(&maker);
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
