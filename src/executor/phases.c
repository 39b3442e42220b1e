/* Waiting for an executor, and where its time goes. The host reads its clock at each change of
 * phase, and a GPU sets a stamp in its stream. */
#include "base/status.h"
#include "base/timer.h"
#include "physics/dynamics/pressure/reduction.h"
#include "src/executor/on_gpu.h"

/* A stamp holds up the kernels on either side of it. So after the first steps, only one in this
 * many has them between its phases. The arrays have changed places twice by then, so it is always
 * the same graphs that have them. */
enum { FIRST_TIMED_STEPS = 2, TIMED_STEP_INTERVAL = 12 };

static void charge(executor *place, work_phase phase, double seconds) {
    const bool is_work = (phase < PHASE_WAITING || phase == PHASE_ANY_WORK) && place->context;
    place->seconds[phase] += is_work ? context_slow_down(place->context, seconds) : seconds;
}

static void add_stamp(executor *place, work_phase next) {
    gpu_mark **stamp = &place->stamp[place->stamps];
    if (!*stamp)
        ON_GPU(place, *stamp = gpu->create_timed_mark(device));
    if (*stamp) {
        ON_GPU(place, gpu->set_timed_mark(device, *stamp, COMPUTE_STREAM));
        place->phase_before[place->stamps++] = place->phase;
    }
    place->phase = next;
}

static void await_gpu(executor *place) {
    ON_GPU(place, executor_note(place, gpu->wait(device, GPU_ALL_STREAMS, &place->cause)));
}

/* Leaves the GPU idle, with all its stamps free. */
static void read_stamps(executor *place) {
    if (place->phase != PHASE_IDLE)
        add_stamp(place, PHASE_IDLE);
    await_gpu(place);
    for (int s = 1; s < place->stamps; s++)
        ON_GPU(place, charge(place, place->phase_before[s],
                             gpu->seconds_between(device, place->stamp[s - 1], place->stamp[s])));
    place->stamps = 0;
}

void executor_phase(executor *place, work_phase phase) {
    if (place->is_in_step && !place->times_phases && phase < PHASE_WAITING)
        phase = PHASE_ANY_WORK;
    if (phase == place->phase)
        return;
    if (place->on_gpu) {
        if (place->stamps == MOST_STAMPS - 1)
            read_stamps(place);
        add_stamp(place, phase);
        return;
    }
    charge(place, place->phase, timer_now() - place->phase_began);
    place->phase_began = timer_now();
    place->phase = phase;
}

/* A GPU that imitates a slower one reads its clock at every wait, as that is when it loses time. */
void executor_wait(executor *place) {
    const work_phase phase = place->phase;
    if (place->on_gpu)
        (place->context->slowdown > 1 ? read_stamps : await_gpu)(place);
    executor_phase(place, phase);
}

/* The wait frees the stamps. So the next graph has the same ones, however many came before it. */
void executor_reduce(executor *place, const reduction_call *call) {
    executor_phase(place, PHASE_PROJECTION);
    if (!place->on_gpu) {
        reduce_on_host(place->host.threads, call);
        executor_phase(place, PHASE_IDLE);
        return;
    }
    ON_GPU(place, gpu->reduce(device, call, COMPUTE_STREAM));
    place->host_bytes += sizeof *call->totals;
    read_stamps(place);
}

void executor_begin_step(executor *place) {
    if (!place->on_gpu)
        return;
    place->is_in_step = true;
    place->times_phases =
        place->steps < FIRST_TIMED_STEPS || place->steps % TIMED_STEP_INTERVAL == 0;
    place->steps++;
    executor_submit(place);
}

static void end_step(executor *place) {
    double work = 0.0;
    for (int phase = 0; phase < PHASE_WAITING; phase++)
        work += place->seconds[phase];
    for (int phase = 0; phase < PHASE_WAITING; phase++) {
        if (place->times_phases && work > 0.0)
            place->share[phase] = place->seconds[phase] / work;
        place->seconds[phase] += place->share[phase] * place->seconds[PHASE_ANY_WORK];
    }
    place->seconds[PHASE_ANY_WORK] = 0.0;
    place->is_in_step = false;
    executor_submit(place);
}

pileus_status executor_finish(executor *place, pileus_error *error) {
    if (place->on_gpu)
        read_stamps(place);
    executor_phase(place, PHASE_IDLE);
    if (place->is_in_step)
        end_step(place);
    return place->status ? FAIL(error, place->status, "%s", place->failure.message) : PILEUS_OK;
}

work_counts executor_counts(const executor *place) {
    if (!place->on_gpu)
        return (work_counts){0};
    const gpu_counts counts = place->context->backend->counts(place->context->device);
    return (work_counts){(double)counts.kernels, (double)counts.launches, (double)counts.waits,
                         (double)place->host_bytes};
}
