#include "src/storm/pressure/flat.h"

#include <stdlib.h>

#include "base/common.h"
#include "src/storm/pressure/route.h"
#include "src/storm/pressure/stencils.h"

typedef struct live_leg {
    subdomain *sub;
    const route_leg *route;
    box_exchange exchange;
    multigrid_call call; /* it has no modes if the rank has no pass to make */
} live_leg;

typedef struct flat_solver {
    flat_route route;
    live_leg leg[MOST_LEGS];
    gpu_buffer transforms, eigenvalues, arrays[ROUTE_ARRAYS], stencils[MOST_PRESSURE_DEPTH][2];
} flat_solver;

static float *array_of(const subdomain *sub, int array) {
    return array == written_at(0) ? sub->scratch[SCRATCH_MODES].at
                                  : sub->flat->arrays[array].memory;
}

static pileus_status upload_modes(subdomain *sub) {
    executor *place = sub->setting.place;
    flat_solver *flat = sub->flat;
    const vertical_modes *vertical = &sub->setting.solver->vertical;
    const size_t matrix = vertical->matrix_floats * sizeof(float),
                 values = (size_t)vertical->count * sizeof(float);
    TRY(executor_allocate(place, &flat->transforms, 2 * matrix, GPU_MEMORY_DEVICE));
    float *transforms = flat->transforms.memory, eigenvalue[MOST_LEVELS];
    executor_upload(place, transforms, vertical->forward, matrix);
    executor_upload(place, transforms + vertical->matrix_floats, vertical->backward, matrix);
    if (sub->setting.solver->grids.depth == 0)
        return place->status;
    for (int mode = 0; mode < vertical->count; mode++)
        eigenvalue[mode] = (float)vertical->eigenvalue[mode];
    TRY(executor_allocate(place, &flat->eigenvalues, values, GPU_MEMORY_DEVICE));
    executor_upload(place, flat->eigenvalues.memory, eigenvalue, values);
    return place->status;
}

static mode_planes planes_of(const subdomain *sub, int array, box_spread spread, int halo) {
    return (mode_planes){array_of(sub, array) + halo * (spread.stride_y + 1), spread.stride_y,
                         spread.stride_z};
}

/* The pass down from a grid, and the one up to it. Each writes what the next leg takes. */
static pileus_status create_passes(subdomain *sub, int depth) {
    flat_solver *flat = sub->flat;
    const pressure_grid *grid = &sub->setting.solver->grids.at[depth], *coarser = grid + 1;
    const int up_leg = flat->route.legs - 1 - depth;
    const route_leg *down = &flat->route.leg[depth], *up = &flat->route.leg[up_leg];
    const column_box box = down->boxes[sub->setting.team->rank];
    if (box_columns(box) == 0)
        return PILEUS_OK;
    multigrid_call call = {.right_side =
                               planes_of(sub, down->to, down->exchange.to, MULTIGRID_REACH),
                           .coarse = planes_of(sub, down[1].from, down[1].exchange.from, 0),
                           .eigenvalue = flat->eigenvalues.memory,
                           .modes = coarser->modes,
                           .coarse_modes = coarser->modes,
                           .pass = PASS_DOWN};
    TRY(stencils_create(&flat->stencils[depth][AXIS_X], &call.x, sub->setting.place,
                        (axis_part){&grid->x, &coarser->x, box.x, box.nx, false}));
    TRY(stencils_create(&flat->stencils[depth][AXIS_Y], &call.y, sub->setting.place,
                        (axis_part){&grid->y, &coarser->y, box.y, box.ny, true}));
    flat->leg[depth].call = call;

    call.pass = PASS_UP;
    call.modes = grid->modes;
    call.coarse = planes_of(sub, up->to, up->exchange.to, MULTIGRID_REACH);
    call.solution =
        planes_of(sub, written_at(depth), (depth > 0 ? up + 1 : down)->exchange.from, 0);
    if (depth == 0) {
        const cell_box ring = subdomain_with_ring(sub);
        call.x.low = ring.low[AXIS_X], call.x.high = ring.high[AXIS_X];
        call.y.low = ring.low[AXIS_Y], call.y.high = ring.high[AXIS_Y];
    }
    flat->leg[up_leg].call = call;
    return PILEUS_OK;
}

static pileus_status create_legs(subdomain *sub) {
    flat_solver *flat = sub->flat;
    for (int n = 0; n < flat->route.legs; n++) {
        live_leg *leg = &flat->leg[n];
        *leg = (live_leg){.sub = sub, .route = &flat->route.leg[n]};
        exchange_request request = leg->route->exchange;
        request.tag = FLAT_SOLVER_TAGS + n;
        request.courier = &sub->courier;
        if (leg->route->has_exchange)
            TRY(exchange_create(&leg->exchange, sub->setting.place, sub->setting.team, &request));
    }
    for (int depth = 0; depth < sub->setting.solver->grids.depth; depth++)
        TRY(create_passes(sub, depth));
    return PILEUS_OK;
}

pileus_status flat_solver_create(subdomain *sub) {
    const subdomain_request *setting = &sub->setting;
    executor *place = setting->place;
    executor_note(place, ALLOCATE(sub->flat, 1, &place->cause));
    TRY(place->status);
    flat_solver *flat = sub->flat;
    const route_request request = {.grids = &setting->solver->grids,
                                   .columns = setting->columns,
                                   .modes = setting->modes,
                                   .ranks = setting->team->size,
                                   .rank = setting->team->rank,
                                   .cells = sub->layout.cells,
                                   .on_gpu = place->on_gpu};
    executor_note(place, flat_route_create(&flat->route, &request, &place->cause));
    TRY(upload_modes(sub));
    for (int array = 0; array < ROUTE_ARRAYS; array++)
        if (flat->route.floats[array] > 0)
            TRY(executor_allocate(place, &flat->arrays[array],
                                  flat->route.floats[array] * sizeof(float), GPU_MEMORY_DEVICE));
    return create_legs(sub);
}

void flat_solver_free(subdomain *sub) {
    flat_solver *flat = sub->flat;
    executor *place = sub->setting.place;
    if (!flat)
        return;
    for (int n = 0; n < flat->route.legs; n++)
        exchange_free(&flat->leg[n].exchange);
    for (int array = 0; array < ROUTE_ARRAYS; array++)
        executor_release(place, &flat->arrays[array]);
    for (int depth = 0; depth < MOST_PRESSURE_DEPTH; depth++)
        for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
            executor_release(place, &flat->stencils[depth][axis]);
    executor_release(place, &flat->transforms);
    executor_release(place, &flat->eigenvalues);
    flat_route_free(&flat->route);
    free(flat);
}

static void transform_columns(subdomain *sub, dynamics_kernel kernel, const float *from,
                              scratch_use to) {
    const float *matrices = sub->flat->transforms.memory;
    dynamics_call call = subdomain_call(sub, kernel);
    call.range = kernel == TO_MODES ? call.range : subdomain_with_ring(sub);
    call.range.high[AXIS_Z] = CEIL_DIV(sub->grid.nz, TRANSFORM_BLOCK);
    call.source = matrices + (kernel == TO_MODES ? 0 : sub->setting.solver->vertical.matrix_floats);
    call.in = from;
    call.out[0] = sub->scratch[to].at;
    subdomain_queue(sub, PHASE_PROJECTION, &call);
}

static void run_solves(const task_action *action) {
    const live_leg *leg = action->subject;
    const subdomain_request *setting = &leg->sub->setting;
    const exchange_request *arrival = &leg->route->exchange;
    executor_phase(setting->place, PHASE_MODES);
    pressure_solve(setting->solver, setting->place,
                   (batch_planes){action->from[0], action->to[0], arrival->x.cells,
                                  arrival->to.stride_y, arrival->to.stride_z});
}

static void run_pass(const task_action *action) {
    const live_leg *leg = action->subject;
    executor_phase(leg->sub->setting.place, PHASE_PROJECTION);
    executor_multigrid(leg->sub->setting.place, &leg->call);
}

static void queue_leg(subdomain *sub, live_leg *leg) {
    const route_leg *route = leg->route;
    float *from = array_of(sub, route->from), *to = array_of(sub, route->to);
    if (route->has_exchange)
        exchange_queue(&leg->exchange, sub->queue, &sub->usual, &from, &to);
    task_action work = {TASK_WORK, run_pass, leg, {to}, {NULL}, WHOLE_ARRAY};
    if (route->work == LEG_UP) {
        work.from[1] = array_of(sub, wide_at(route->depth));
        work.to[0] = array_of(sub, written_at(route->depth));
    } else if (route->work != LEG_NO_WORK) {
        work.to[0] = array_of(sub, route[1].from);
    }
    if (route->work == LEG_SOLVE) {
        work.run = run_solves;
        work.written = route->has_exchange ? WHOLE_ARRAY : ARRAY_CELLS;
    }
    if (route->work == LEG_SOLVE || leg->call.modes > 0)
        queue_action(sub->queue, &work);
}

void flat_solve(subdomain *sub, const float *divergence) {
    transform_columns(sub, TO_MODES, divergence, SCRATCH_MODES);
    for (int n = 0; n < sub->flat->route.legs; n++)
        queue_leg(sub, &sub->flat->leg[n]);
    transform_columns(sub, FROM_MODES, sub->scratch[SCRATCH_MODES].at, SCRATCH_LEVELS);
}
