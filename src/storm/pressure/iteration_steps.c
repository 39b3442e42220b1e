#include "src/storm/pressure/iteration_steps.h"

#include <stdlib.h>

#include "base/common.h"
#include "base/timer.h"
#include "src/storm/pressure/flat.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's. */
static void merge_for_mpi(void *more, void *into, int *count, MPI_Datatype *type) {
    (void)type;
    for (int n = 0; n < *count; n++)
        merge_totals((reduction_totals *)into + n, (const reduction_totals *)more + n);
}

static int blocks_of(const subdomain *sub) {
    return CEIL_DIV(sub->grid.nz, PARTIAL_LEVELS);
}

pileus_status iteration_create(subdomain *sub) {
    executor *place = sub->setting.place;
    if (case_iterates(sub->setting.storm))
        executor_note(place, ALLOCATE(sub->iteration, 1, &place->cause));
    pressure_iteration *own = sub->iteration;
    if (!own)
        return place->status;
    MPI_Type_contiguous(sizeof(reduction_totals), MPI_BYTE, &own->totals_type);
    MPI_Type_commit(&own->totals_type);
    MPI_Op_create(merge_for_mpi, true, &own->merge);
    TRY(array_create(&own->change, place, sub->layout.cells, GPU_MEMORY_DEVICE));
    TRY(array_create(&own->step, place, sub->layout.cells, GPU_MEMORY_DEVICE));
    TRY(array_create(&own->image_step, place, sub->layout.cells, GPU_MEMORY_DEVICE));
    const array_shape partials = {.size = (size_t)blocks_of(sub) * sub->layout.columns.size};
    for (int value = 0; value < REDUCED_VALUES; value++)
        TRY(array_create(&own->partial[value], place, partials, GPU_MEMORY_DEVICE));
    TRY(executor_allocate(place, &own->totals, sizeof(reduction_totals), GPU_MEMORY_PINNED));
    TRY(executor_allocate(place, &own->running, sizeof(reduction_totals), GPU_MEMORY_DEVICE));
    TRY(executor_allocate(place, &own->lengths_on_host, sizeof(step_lengths), GPU_MEMORY_PINNED));
    TRY(executor_allocate(place, &own->lengths, sizeof(step_lengths), GPU_MEMORY_DEVICE));
    if (!sub->grid.terrain)
        return PILEUS_OK;
    exchange_request ring = subdomain_halo_request(sub);
    ring.levels = ring.array_count = ring.reach_low = ring.reach_high = 1;
    ring.tag = ITERATION_TAGS;
    return exchange_create(&own->ground_ring, place, sub->setting.team, &ring);
}

void iteration_free(subdomain *sub) {
    pressure_iteration *own = sub->iteration;
    if (!own)
        return;
    executor *place = sub->setting.place;
    exchange_free(&own->ground_ring);
    array_free(&own->change, place);
    array_free(&own->step, place);
    array_free(&own->image_step, place);
    for (int value = 0; value < REDUCED_VALUES; value++)
        array_free(&own->partial[value], place);
    gpu_buffer *const buffers[] = {&own->totals, &own->running, &own->lengths_on_host,
                                   &own->lengths};
    for (int b = 0; b < COUNT_OF(buffers); b++)
        executor_release(place, buffers[b]);
    MPI_Op_free(&own->merge);
    MPI_Type_free(&own->totals_type);
    free(own);
}

/* A column's mean lies below its lowest level, where a gradient gives it no weight. */
static pressure_change as_change(const grid_array *array) {
    return (pressure_change){array->at, array->at - array->shape.stride_z};
}

pressure_change change_so_far(const subdomain *sub) {
    return as_change(&sub->iteration->change);
}

static float *residual_of(const subdomain *sub) {
    return sub->scratch[SCRATCH_REPORTED].at;
}

/* An image has no mean, so the ground's residual takes that place. */
static float *ground_residual_of(const subdomain *sub) {
    return sub->grid.terrain ? as_change(&sub->iteration->image_step).mean : NULL;
}

/* With the partial results from `first` to `last`. */
static dynamics_call call_on_blocks(const subdomain *sub, dynamics_kernel kernel,
                                    reduced_value first, reduced_value last) {
    dynamics_call call = subdomain_call(sub, kernel);
    call.range.high[AXIS_Z] = blocks_of(sub);
    for (reduced_value value = first; value <= last; value++)
        call.out[value] = sub->iteration->partial[value].at;
    return call;
}

void find_true_residual(subdomain *sub, const field_set *winds) {
    dynamics_call call = call_on_blocks(sub, FIND_RESIDUAL, GREATEST_RESIDUAL, GREATEST_WIND);
    call.air = air_of(winds);
    call.out[CELLS_OUT] = residual_of(sub);
    call.out[GROUND_OUT] = ground_residual_of(sub);
    subdomain_queue(sub, PHASE_PROJECTION, &call);
}

static void set_ground_rise_of(subdomain *sub, scratch_use array, const float *rise) {
    dynamics_call call = subdomain_call(sub, SET_GROUND_RISE);
    call.range = subdomain_with_ring(sub);
    call.range.high[AXIS_Z] = 1;
    call.in = rise;
    call.out[0] = sub->scratch[array].at;
    if (sub->grid.terrain)
        subdomain_queue(sub, PHASE_PROJECTION, &call);
}

void precondition(subdomain *sub) {
    float *ground = ground_residual_of(sub);
    if (ground)
        exchange_queue(&sub->iteration->ground_ring, sub->queue, &sub->usual, &ground, &ground);
    flat_solve(sub, residual_of(sub));
    set_ground_rise_of(sub, SCRATCH_LEVELS, ground);
}

void leave_scratch(subdomain *sub) {
    set_ground_rise_of(sub, SCRATCH_LEVELS, NULL);
    set_ground_rise_of(sub, SCRATCH_IMAGE, NULL);
}

void find_image_of_answer(subdomain *sub, const field_set *winds) {
    const pressure_change answer = flat_answer(sub);
    dynamics_call call = call_on_blocks(sub, FIND_IMAGE, PRODUCT_SUM, ENERGY_SUM);
    call.in = answer.levels;
    call.source = answer.mean;
    call.start = residual_of(sub);
    call.out[CELLS_OUT] = sub->scratch[SCRATCH_IMAGE].at;
    subdomain_queue(sub, PHASE_PROJECTION, &call);

    dynamics_call sides[SIDES];
    const int count = relief_calls(sub, winds, mean_of_change(sub, answer), sides);
    for (dynamics_call *side = sides; side < sides + count; side++) {
        side->kernel = ADD_RELIEF;
        side->range.low[side->axis] -= side->outward > 0; /* from the face to the cell inside */
        side->range.high[side->axis] -= side->outward > 0;
        side->out[0] = NULL;
        side->out[ENERGY_SUM] = call.out[ENERGY_SUM];
        side->out[CELLS_OUT] = call.out[CELLS_OUT];
        subdomain_queue(sub, PHASE_PROJECTION, side);
    }
}

/* After step 0 the change is that step, so it is not stored twice. */
static void extend_change_by_step(subdomain *sub, int step, bool is_mean) {
    const pressure_change parts[] = {flat_answer(sub), as_change(&sub->iteration->step),
                                     change_so_far(sub)};
    const float *answer = is_mean ? parts[0].mean : parts[0].levels;
    float *last = is_mean ? parts[1].mean : parts[1].levels,
          *sum = is_mean ? parts[2].mean : parts[2].levels;
    dynamics_call call = subdomain_call(sub, EXTEND_CHANGE);
    call.range.high[AXIS_Z] = is_mean ? 1 : field_levels(sub->table, sub->table->pressure);
    call.source = sub->iteration->lengths.memory;
    call.in = answer;
    call.start = step == 0 ? NULL : step == 1 ? sum : last;
    call.out[0] = step == 0 ? sum : last;
    call.out[1] = step == 0 ? NULL : sum;
    queue_with_ring(sub, &call);
}

/* Numbers go through memory and not the calls, so that a GPU's graphs serve again. A reduction must
 * come first, as its wait ensures that nothing still reads the last ones. */
static const float *hand_to_kernels(subdomain *sub, step_lengths lengths) {
    pressure_iteration *own = sub->iteration;
    executor *place = sub->setting.place;
    step_lengths *on_host = place->on_gpu ? own->lengths_on_host.memory : own->lengths.memory;
    *on_host = lengths;
    if (place->on_gpu)
        executor_queue_copy(place, own->lengths.memory, on_host, sizeof lengths, COMPUTE_STREAM);
    return own->lengths.memory;
}

void take_step(subdomain *sub, step_lengths lengths, int step) {
    pressure_iteration *own = sub->iteration;
    dynamics_call call = call_on_blocks(sub, REDUCE_RESIDUAL, GREATEST_RESIDUAL, GREATEST_RESIDUAL);
    call.source = hand_to_kernels(sub, lengths);
    call.in = sub->scratch[SCRATCH_IMAGE].at;
    call.start = step == 0 ? NULL : own->image_step.at;
    call.out[CELLS_OUT] = residual_of(sub);
    call.out[GROUND_OUT] = ground_residual_of(sub);
    call.out[STEP_OUT] = own->image_step.at;
    subdomain_queue(sub, PHASE_PROJECTION, &call);
    extend_change_by_step(sub, step, false);
    extend_change_by_step(sub, step, true);
}

static reduction_totals reduce_on_all_ranks(subdomain *sub, reduction_call call) {
    pressure_iteration *own = sub->iteration;
    executor *place = sub->setting.place;
    call.stride = (int)sub->grid.stride_z;
    call.totals = own->totals.memory;
    call.running = own->running.memory;
    queue_run(sub->queue);
    executor_reduce(place, &call);
    reduction_totals all = {.peak = {peak_of(&call, WILD_VALUE, 0, 0)}};
    if (place->status == PILEUS_OK)
        all = *call.totals;
    const double began = timer_now();
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, own->totals_type, own->merge, sub->setting.team->all);
    place->seconds[PHASE_WAITING] += timer_now() - began;
    return all;
}

reduction_totals reduce_over_domain(subdomain *sub, reduced_value first) {
    const column_box box = sub->layout.box;
    const int domain_nx = sub->table->domain.nx;
    reduction_call call = {.first = (int)first,
                           .nx = box.nx,
                           .ny = box.ny,
                           .blocks = blocks_of(sub),
                           .domain_nx = domain_nx,
                           .first_column = box.x + (int64_t)box.y * domain_nx};
    for (int value = 0; value < REDUCED_VALUES; value++)
        call.partial[value] = sub->iteration->partial[value].at;
    return reduce_on_all_ranks(sub, call);
}

/* Its levels stand in for the partial sums. */
const float *share_mean_of_first_column(subdomain *sub, const float *field) {
    const column_box box = sub->layout.box;
    const int columns = box.x == 0 && box.y == 0 && box_columns(box) > 0;
    reduction_call call = {.first = PRODUCT_SUM, .nx = columns, .ny = 1, .blocks = sub->grid.nz};
    for (int value = 0; value < REDUCED_VALUES; value++)
        call.partial[value] = field;
    const reduction_totals all = reduce_on_all_ranks(sub, call);
    const float mean = (float)(total_of(&all, PRODUCT_SUM) / sub->grid.nz);
    return hand_to_kernels(sub, (step_lengths){.fresh = mean});
}
