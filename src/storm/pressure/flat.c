#include "src/storm/pressure/flat.h"

#include <stdlib.h>

#include "base/common.h"

typedef struct flat_solver {
    gpu_buffer transforms, right_sides, solutions;
    box_exchange to_modes, from_modes; /* or, for modes that are solved in place, their ring */
} flat_solver;

/* A GPU that has all the columns and modes solves them where they lie. */
static bool solves_in_place(const subdomain *sub) {
    return sub->setting.place->on_gpu && sub->setting.team->size == 1;
}

static pileus_status create_exchanges(subdomain *sub) {
    const subdomain_request *setting = &sub->setting;
    const domain_size domain = sub->table->domain;
    const box_spread modes = {setting->modes, domain.nx, (ptrdiff_t)domain.nx * domain.ny, true};
    exchange_request there = subdomain_halo_request(sub);
    there.array_count = 1;
    there.tag = FLAT_SOLVER_TAGS;
    exchange_request back = there;
    back.reach_low = back.reach_high = 1;
    back.tag++;
    if (!solves_in_place(sub)) {
        there.to = back.from = modes;
        there.is_in_place = back.is_in_place = false;
        TRY(exchange_create(&sub->flat->to_modes, setting->place, setting->team, &there));
    }
    return exchange_create(&sub->flat->from_modes, setting->place, setting->team, &back);
}

pileus_status flat_solver_create(subdomain *sub) {
    const subdomain_request *setting = &sub->setting;
    executor *place = setting->place;
    executor_note(place, ALLOCATE(sub->flat, 1, &place->cause));
    TRY(place->status);
    flat_solver *flat = sub->flat;
    const vertical_modes *vertical = &setting->solver->vertical;
    const size_t matrix = vertical->matrix_floats * sizeof(float);
    const size_t planes = (size_t)setting->storm->x.cells * (size_t)setting->storm->y.cells *
                          (size_t)setting->solver->count * sizeof(float);
    TRY(executor_allocate(place, &flat->transforms, 2 * matrix, GPU_MEMORY_DEVICE));
    float *transforms = flat->transforms.memory;
    executor_upload(place, transforms, vertical->forward, matrix);
    executor_upload(place, transforms + vertical->matrix_floats, vertical->backward, matrix);
    if (!solves_in_place(sub)) {
        TRY(executor_allocate(place, &flat->right_sides, planes, GPU_MEMORY_DEVICE));
        TRY(executor_allocate(place, &flat->solutions, planes, GPU_MEMORY_DEVICE));
    }
    return create_exchanges(sub);
}

void flat_solver_free(subdomain *sub) {
    flat_solver *flat = sub->flat;
    if (!flat)
        return;
    exchange_free(&flat->to_modes);
    exchange_free(&flat->from_modes);
    executor_release(sub->setting.place, &flat->transforms);
    executor_release(sub->setting.place, &flat->right_sides);
    executor_release(sub->setting.place, &flat->solutions);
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
    const subdomain *sub = action->subject;
    const dynamics_grid *grid = &sub->grid;
    const int nx = sub->table->domain.nx;
    batch_planes planes = {action->from[0], action->to[0], nx, nx,
                           (ptrdiff_t)nx * sub->table->domain.ny};
    if (solves_in_place(sub)) {
        planes.row_stride = grid->stride_y;
        planes.member_stride = grid->stride_z;
    }
    executor_phase(sub->setting.place, PHASE_MODES);
    pressure_solve(sub->setting.solver, sub->setting.place, planes);
}

static void solve_modes(subdomain *sub) {
    flat_solver *flat = sub->flat;
    const bool is_in_place = solves_in_place(sub);
    float *modes = sub->scratch[SCRATCH_MODES].at;
    float *right_sides = is_in_place ? modes : flat->right_sides.memory,
          *solutions = is_in_place ? modes : flat->solutions.memory;
    if (!is_in_place)
        exchange_queue(&flat->to_modes, sub->queue, &sub->usual, &modes, &right_sides);
    queue_action(sub->queue, &(task_action){TASK_WORK,
                                            run_solves,
                                            sub,
                                            {right_sides},
                                            {solutions},
                                            is_in_place ? ARRAY_CELLS : WHOLE_ARRAY});
    exchange_queue(&flat->from_modes, sub->queue, &sub->usual, &solutions, &modes);
}

void flat_solve(subdomain *sub, const float *divergence) {
    transform_columns(sub, TO_MODES, divergence, SCRATCH_MODES);
    solve_modes(sub);
    transform_columns(sub, FROM_MODES, sub->scratch[SCRATCH_MODES].at, SCRATCH_LEVELS);
}
