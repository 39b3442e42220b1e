/* Each iteration corrects the winds themselves, and the next residual is their divergence. So every
 * residual is a true one, and no rounding can gather unseen. The step lengths follow Chronopoulos
 * and Gear (1989), and need one reduction. */
#include "src/storm/pressure/iteration.h"

#include <stdlib.h>

#include "base/common.h"
#include "base/timer.h"
#include "physics/dynamics/pressure/reduction.h"
#include "src/storm/pressure/flat.h"
#include "src/storm/pressure/projection.h"

/* A divergence times the cell's shorter side may be this share of the greatest wind, or of the
 * second number if that is more. */
static const double TOLERANCE = 1e-6, LEAST_WIND = 10.0;

/* The solve is checked once the forecast of its residual is under this many tolerances. Over
 * terrain that is early, so that no flat solve is wasted. Over flat ground it is late, so that only
 * the winds' rounding is left, as by the direct solver. */
static const double AIM_OVER_TERRAIN = 3.0, AIM_OVER_FLAT = 0.1;

/* The share of a residual that a first cycle of multigrid is taken to leave. */
static const double FIRST_CYCLE_RATE = 0.1;

/* In exact arithmetic, a direction keeps about half or more of the energy of the flat solver's
 * answer. With less than this, rounding has spoilt the recurrence, which then starts afresh. */
static const double LEAST_ENERGY_KEPT = 0.25;

/* The increment = fresh times the flat solver's answer + old times the last increment. */
typedef struct step_lengths {
    float fresh, old;
} step_lengths;

typedef struct pressure_iteration {
    grid_array increment, partial[REDUCED_VALUES];
    gpu_buffer totals, running, lengths, lengths_on_host;
    box_exchange ground_ring;
    MPI_Datatype totals_type;
    MPI_Op merge;

    double tolerance;
    iteration_counts counts;
    plane_peak unsolved;
} pressure_iteration;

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
    TRY(array_create(&own->increment, place, sub->layout.cells, GPU_MEMORY_DEVICE));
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
    array_free(&own->increment, place);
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

/* These borrow scratch arrays that are free during a step. */
static float *residual_of(const subdomain *sub) {
    return sub->scratch[SCRATCH_REPORTED].at;
}

static pressure_change increment_of(const subdomain *sub) {
    return (pressure_change){sub->iteration->increment.at, sub->scratch[SCRATCH_REPORTED + 1].at};
}

/* Over terrain nothing reads the level below the increment, so the ground's rise waits there. */
static float *ground_rise_of(const subdomain *sub) {
    return sub->grid.terrain ? sub->iteration->increment.at - sub->grid.stride_z : NULL;
}

static void find_residual_of(subdomain *sub, const field_set *winds) {
    dynamics_call call = subdomain_call(sub, FIND_RESIDUAL);
    call.range.high[AXIS_Z] = blocks_of(sub);
    call.air = air_of(winds);
    call.out[GREATEST_RESIDUAL] = sub->iteration->partial[GREATEST_RESIDUAL].at;
    call.out[GREATEST_WIND] = sub->iteration->partial[GREATEST_WIND].at;
    call.out[RESIDUAL_OUT] = residual_of(sub);
    call.out[GROUND_RISE_OUT] = ground_rise_of(sub);
    subdomain_queue(sub, PHASE_PROJECTION, &call);
}

static void set_ground_rise_to(subdomain *sub, const float *rise) {
    dynamics_call call = subdomain_call(sub, SET_GROUND_RISE);
    call.range = subdomain_with_ring(sub);
    call.range.high[AXIS_Z] = 1;
    call.in = rise;
    call.out[0] = flat_answer(sub).levels;
    subdomain_queue(sub, PHASE_PROJECTION, &call);
}

static void precondition(subdomain *sub) {
    float *rise = ground_rise_of(sub);
    if (rise)
        exchange_queue(&sub->iteration->ground_ring, sub->queue, &sub->usual, &rise, &rise);
    flat_solve(sub, residual_of(sub));
    if (rise)
        set_ground_rise_to(sub, rise);
}

static void weigh_answer(subdomain *sub, const field_set *winds) {
    const grid_array *partial = sub->iteration->partial;
    const pressure_change answer = flat_answer(sub);
    dynamics_call call = subdomain_call(sub, WEIGH_CHANGE);
    call.range.high[AXIS_Z] = blocks_of(sub);
    call.in = answer.levels;
    call.source = answer.mean;
    call.start = residual_of(sub);
    call.out[PRODUCT_SUM] = partial[PRODUCT_SUM].at;
    call.out[ENERGY_SUM] = partial[ENERGY_SUM].at;
    subdomain_queue(sub, PHASE_PROJECTION, &call);

    dynamics_call sides[SIDES];
    const int count = relief_calls(sub, winds, mean_of_change(sub, answer), sides);
    for (dynamics_call *side = sides; side < sides + count; side++) {
        side->kernel = WEIGH_RELIEF;
        side->range.low[side->axis] -= side->outward > 0; /* from the face to the cell inside */
        side->range.high[side->axis] -= side->outward > 0;
        side->range.high[AXIS_Z] = 1;
        side->out[0] = NULL;
        side->out[ENERGY_SUM] = partial[ENERGY_SUM].at;
        subdomain_queue(sub, PHASE_PROJECTION, side);
    }
}

/* Of the whole domain. */
typedef struct iteration_totals {
    double product, energy;
    double excess; /* the greatest residual over the tolerance */
    bool is_wild;
    unsigned worst_column;
} iteration_totals;

static iteration_totals reduce_from(subdomain *sub, reduced_value first) {
    pressure_iteration *own = sub->iteration;
    executor *place = sub->setting.place;
    const column_box box = sub->layout.box;
    const int domain_nx = sub->table->domain.nx;
    reduction_call call = {.first = (int)first,
                           .nx = box.nx,
                           .ny = box.ny,
                           .blocks = blocks_of(sub),
                           .stride = (int)sub->grid.stride_z,
                           .first_column = box.x + box.y * domain_nx,
                           .domain_nx = domain_nx,
                           .totals = own->totals.memory,
                           .running = own->running.memory};
    for (int value = 0; value < REDUCED_VALUES; value++)
        call.partial[value] = own->partial[value].at;
    queue_run(sub->queue);
    executor_reduce(place, &call);
    reduction_totals all = {.peak = {peak_of(&call, WILD_VALUE, 0, 0)}};
    if (place->status == PILEUS_OK)
        all = *call.totals;
    const double began = timer_now();
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, own->totals_type, own->merge, sub->setting.team->all);
    place->seconds[PHASE_WAITING] += timer_now() - began;
    const double residual = total_of(&all, GREATEST_RESIDUAL);
    own->tolerance = TOLERANCE * fmax(total_of(&all, GREATEST_WIND), LEAST_WIND);
    return (iteration_totals){.product = total_of(&all, PRODUCT_SUM),
                              .energy = total_of(&all, ENERGY_SUM),
                              .excess = residual / own->tolerance,
                              .is_wild = !(residual >= 0.0 && residual < (double)WILD_VALUE),
                              .worst_column = (unsigned)all.peak[0]};
}

/* The lengths go through memory and not the calls, so that a GPU's graphs serve again. */
static void find_increment(subdomain *sub, step_lengths lengths, bool is_first) {
    pressure_iteration *own = sub->iteration;
    executor *place = sub->setting.place;
    step_lengths *on_host = place->on_gpu ? own->lengths_on_host.memory : own->lengths.memory;
    *on_host = lengths;
    if (place->on_gpu)
        executor_queue_copy(place, own->lengths.memory, on_host, sizeof lengths, COMPUTE_STREAM);
    const pressure_change answer = flat_answer(sub), increment = increment_of(sub);
    for (int is_mean = 0; is_mean <= 1; is_mean++) {
        dynamics_call call = subdomain_call(sub, COMBINE);
        call.range.high[AXIS_Z] = is_mean ? 1 : field_levels(sub->table, sub->table->pressure);
        call.source = own->lengths.memory;
        call.in = is_mean ? answer.mean : answer.levels;
        call.out[0] = is_mean ? increment.mean : increment.levels;
        call.start = is_first ? NULL : call.out[0];
        queue_with_ring(sub, &call);
    }
}

/* What an iteration hands to the next. */
typedef struct recurrence {
    double product, length, excess;
} recurrence;

/* The direction is z + beta times the last one, and the increment is `length` times that. */
static step_lengths next_lengths(recurrence *last, iteration_totals now) {
    const double beta = now.product / last->product,
                 energy = now.energy - beta * now.product / last->length;
    const bool goes_on = last->length > 0.0 && energy > LEAST_ENERGY_KEPT * now.energy;
    const double length = now.product / (goes_on ? energy : now.energy);
    const step_lengths lengths = {(float)length,
                                  goes_on ? (float)(length * beta / last->length) : 0.0f};
    *last = (recurrence){now.product, length, now.excess};
    return lengths;
}

/* Whether the residual that follows `now` is worth a reduction of its own. */
static bool may_be_solved(const subdomain *sub, const recurrence *last, iteration_totals now) {
    const double first_rate = sub->setting.storm->pressure_depth > 0 ? FIRST_CYCLE_RATE : 0.0,
                 rate = last->length > 0.0 ? now.excess / last->excess : first_rate;
    return now.excess <= 1.0 ||
           rate * now.excess <= (sub->grid.terrain ? AIM_OVER_TERRAIN : AIM_OVER_FLAT);
}

static void record_solve(subdomain *sub, int iterations, iteration_totals end) {
    pressure_iteration *own = sub->iteration;
    own->counts.solves++;
    own->counts.iterations += iterations;
    own->counts.most = GREATER(own->counts.most, iterations);
    if ((end.excess <= 1.0 && !end.is_wild) || own->unsolved.value > 0.0f)
        return;
    const domain_size domain = sub->table->domain;
    const int column = (int)(end.worst_column % (unsigned)(domain.nx * domain.ny));
    own->unsolved = (plane_peak){end.is_wild ? WILD_VALUE : (float)end.excess,
                                 {column % domain.nx, column / domain.nx, 0}};
}

/* A residual under the tolerance still gets one iteration. It may be smooth, and then stands for a
 * far greater error in the wind. */
void iterate(subdomain *sub, const field_set *winds, float dt) {
    recurrence last = {.product = 1.0, .length = -1.0};
    iteration_totals now;
    int count = 0;
    find_residual_of(sub, winds);
    for (bool is_over = false; !is_over;) {
        precondition(sub);
        weigh_answer(sub, winds);
        now = reduce_from(sub, PRODUCT_SUM);
        if (now.is_wild || !(now.product > 0.0 && now.energy > 0.0))
            break;
        const bool checks = ++count == MOST_ITERATIONS || may_be_solved(sub, &last, now);
        find_increment(sub, next_lengths(&last, now), count == 1);
        correct_winds(sub, winds, dt, increment_of(sub));
        find_residual_of(sub, winds);
        if (checks) {
            now = reduce_from(sub, GREATEST_RESIDUAL);
            is_over = now.is_wild || now.excess <= 1.0 || count == MOST_ITERATIONS;
        }
    }
    if (sub->grid.terrain) /* the eddies' arrays have zeros above the lid */
        set_ground_rise_to(sub, NULL);
    record_solve(sub, count, now);
}

plane_peak iteration_take_record(subdomain *sub, iteration_counts *counts) {
    pressure_iteration *own = sub->iteration;
    if (!own)
        return (plane_peak){0};
    const plane_peak unsolved = own->unsolved;
    counts->solves += own->counts.solves;
    counts->iterations += own->counts.iterations;
    counts->most = GREATER(counts->most, own->counts.most);
    own->counts = (iteration_counts){0};
    own->unsolved = (plane_peak){0};
    return unsolved;
}

double iteration_tolerance(const subdomain *sub) {
    return sub->iteration->tolerance;
}
