#include "src/device/engine.h"

#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"
#include "src/device/rates/solver_rates.h"
#include "src/device/rates/tuner.h"
#include "src/device/rates/worker.h"
#include "src/fields/patch.h"

void engine_load(const rate_store *store, device_record *record, chosen_settings *settings,
                 pileus_error *trouble) {
    store_load(store, record, trouble);
    AUTO_FREE device_record *others = NULL;
    const int count = settings_are_own(record) ? 0 : store_load_all(store, &others);
    *settings = settings_choose(record, others, count);
}

void engine_tell_trouble(const rank_team *team, pileus_error *trouble) {
    if (team_first_failure(team, trouble->message[0] ? PILEUS_ERROR_WRITE : PILEUS_OK, trouble) !=
        PILEUS_OK)
        tell_notice(team->messages, "%s", trouble->message);
    trouble->message[0] = '\0';
}

/* Sets the context's settings to those of the device, and gives its record. */
static device_record load_settings(const rank_engine *engine, int gpu, pileus_context *context,
                                   pileus_error *trouble) {
    device_record record = {.identity = hardware_identity(&engine->hardware, gpu)};
    chosen_settings settings;
    engine_load(&engine->store, &record, &settings, trouble);
    context->options.tuning = settings.tuning;
    return record;
}

static void load_device(rank_engine *engine) {
    engine->known = load_settings(engine, engine->gpu, engine->context, &engine->trouble);
    engine->fresh = (device_record){.identity = engine->known.identity};
    engine->rates_are_borrowed = false;
}

pileus_status engine_open_host(const rank_engine *engine, pileus_context **host,
                               pileus_error *error) {
    TRY(hardware_open(&engine->hardware, NO_GPU, host, error));
    load_settings(engine, NO_GPU, *host, NULL);
    return PILEUS_OK;
}

static pileus_status open_device(rank_engine *engine, int gpu, pileus_error *error) {
    pileus_context_destroy(engine->context);
    engine->gpu = gpu;
    TRY(hardware_open(&engine->hardware, gpu, &engine->context, error));
    load_device(engine);
    return PILEUS_OK;
}

/* Gives one notice for all the ranks whose message is not empty, and clears the message. */
static void give_notice_once(const rank_team *team, pileus_error *message) {
    const int ranks = (int)team_sum(team, message->message[0] != '\0');
    team_first_failure(team, message->message[0] ? PILEUS_ERROR_DEVICE : PILEUS_OK, message);
    if (ranks == team->size)
        tell_notice(team->messages, "%s", message->message);
    else if (ranks > 0)
        tell_notice(team->messages, "on %d of %d ranks, %s", ranks, team->size, message->message);
    message->message[0] = '\0';
}

/* Given how an attempt on the GPU went, turns to the host if that failed and the user allows it. */
static pileus_status or_use_host(rank_engine *engine, pileus_status status, pileus_error *error) {
    if (status == PILEUS_OK || engine->gpu == NO_GPU ||
        engine->hardware.request.device != PILEUS_DEVICE_AUTO)
        return status;
    error_set(&engine->fallback, "%s; running on the CPU", error->message);
    return open_device(engine, NO_GPU, error);
}

/* If a GPU drops off the bus, its rank shares another or uses the CPU. This tells the user. */
static void notice_missing_gpus(const rank_hardware *hardware, const rank_team *team) {
    const char *text = getenv("SLURM_GPUS_ON_NODE");
    const long booked = text ? strtol(text, NULL, 10) : 0;
    int seen = 0;
    for (int g = 0; g < hardware->visible; g++)
        seen += hardware->looks_after[g];
    MPI_Allreduce(MPI_IN_PLACE, &seen, 1, MPI_INT, MPI_SUM, team->node);
    pileus_error notice = {""};
    if (seen > 0 && seen < booked && seen < team->node_size)
        error_set(&notice, "the job has %ld GPUs on the node, and its ranks see only %d", booked,
                  seen);
    give_notice_once(team, &notice);
}

pileus_status engine_open(rank_engine *engine, const rank_team *team, hardware_request request,
                          pileus_error *error) {
    *engine = (rank_engine){.team = team, .gpu = NO_GPU, .store = store_locate()};
    rank_hardware *hardware = &engine->hardware;
    TRY(hardware_bind(hardware, team, request, error));
    if (request.device == PILEUS_DEVICE_AUTO && hardware->misses_gpu)
        error_set(&engine->fallback, "no GPU can be used: %s; running on the CPU",
                  hardware->why_no_gpu.message);
    TRY(team_agree(team, or_use_host(engine, open_device(engine, hardware->gpu, error), error),
                   error));
    give_notice_once(team, &engine->fallback);
    if (!request.bound)
        notice_missing_gpus(hardware, team);
    if (hardware->request.threads > hardware->cores.allowed)
        tell_notice(team->messages,
                    "%d threads will share the %d core%s that the rank is bound to; see mpirun "
                    "--bind-to or srun --cpus-per-task",
                    hardware->request.threads, hardware->cores.allowed,
                    hardware->cores.allowed > 1 ? "s" : "");
    return PILEUS_OK;
}

pileus_status engine_calibrate_device(const rank_hardware *hardware, int gpu, device_record *record,
                                      pileus_error *error) {
    AUTO(close_context) pileus_context *context = NULL;
    TRY(hardware_open(hardware, gpu, &context, error));
    return tuner_calibrate(context, record, error);
}

static pileus_status calibrate(rank_engine *engine, pileus_error *error) {
    if (record_is_calibrated(&engine->known) && !worker_doubts_calibration(&engine->known))
        return PILEUS_OK;
    device_record measured = {.identity = engine->known.identity};
    pileus_status status =
        engine->gpu == NO_GPU ? engine_calibrate_device(&engine->hardware, NO_GPU, &measured, error)
                              : tuner_calibrate(engine->context, &measured, error);
    engine->rates_are_borrowed = engine->gpu != NO_GPU && status == PILEUS_ERROR_MEMORY;
    if (engine->rates_are_borrowed) {
        measured = (device_record){.identity = hardware_identity(&engine->hardware, NO_GPU)};
        status = engine_calibrate_device(&engine->hardware, NO_GPU, &measured, error);
    }
    TRY(status);
    record_merge(&engine->known, &measured);
    if (!engine->rates_are_borrowed)
        engine->fresh = measured;
    return PILEUS_OK;
}

/* A failure in mid-run is told at once, by the rank that has it. */
static void alert(const char *message, void *engine) {
    const rank_team *team = ((const rank_engine *)engine)->team;
    tell_line(team->messages, PILEUS_MESSAGE_ALERT, "on rank %d, %s", team->rank, message);
}

/* Steps one warp of columns, the least that a GPU must manage. A failure now gives one notice for
 * all ranks, and not an alert from each. */
static pileus_status try_gpu(const rank_engine *engine, int levels, pileus_error *error) {
    AUTO(patch_free) model_patch patch = {0};
    double seconds = 0.0;
    TRY(patch_create(&patch, scheme_at(0), (domain_size){GPU_WARP, 1, levels},
                     (column_box){0, 0, GPU_WARP, 1}, error));
    sample_storm_fill(&patch, SAMPLE_CLEAR);
    return measure_step(engine->context, PATH_CALL, &patch, &(microphysics_settings){.dt = 1.0f},
                        &seconds, error);
}

pileus_status engine_prepare(rank_engine *engine, int levels, pileus_error *error) {
    const int gpu = engine->gpu;
    pileus_status status = gpu != NO_GPU ? try_gpu(engine, levels, error) : PILEUS_OK;
    THEN(status, calibrate(engine, error));
    status = or_use_host(engine, status, error);
    if (engine->gpu != gpu)
        THEN(status, calibrate(engine, error));
    return engine_arm(engine, status, error);
}

pileus_status engine_arm(rank_engine *engine, pileus_status status, pileus_error *error) {
    TRY(team_agree(engine->team, status, error));
    give_notice_once(engine->team, &engine->fallback);
    if (context_enter_gpu(engine->context)) { /* calibration's chunks may fill a small GPU */
        context_release_slots(engine->context);
        context_leave_gpu(engine->context);
    }
    pileus_options *options = &engine->context->options;
    if (engine->gpu != NO_GPU)
        options->device = engine->hardware.request.device;
    options->notice = alert;
    options->notice_data = engine;
    return PILEUS_OK;
}

static pileus_status find_host_rates(rank_engine *engine, pileus_lu_rates *measured,
                                     pileus_error *error) {
    device_record record = {.identity = hardware_identity(&engine->hardware, NO_GPU)};
    store_load(&engine->store, &record, &engine->trouble);
    *measured = record.solver;
    if (solver_rates_has_fronts(measured, false))
        return PILEUS_OK;
    AUTO(close_context) pileus_context *host = NULL;
    TRY(engine_open_host(engine, &host, error));
    return solver_calibrate(host, measured, error);
}

static pileus_status add_gpu_rates(rank_engine *engine, pileus_lu_rates *measured,
                                   pileus_error *error) {
    if (engine->gpu == NO_GPU)
        return PILEUS_OK;
    solver_rates_merge(measured, &engine->known.solver);
    return solver_rates_has_fronts(measured, true)
               ? PILEUS_OK
               : or_use_host(engine, solver_calibrate(engine->context, measured, error), error);
}

/* A GPU too small to be calibrated will leave the large fronts to the host. */
pileus_status engine_lu_rates(rank_engine *engine, pileus_lu_rates *rates, double *rank_rate,
                              pileus_error *error) {
    enum { LARGE_CLASS = 8 };
    pileus_lu_rates measured = {0};
    pileus_status status = find_host_rates(engine, &measured, error);
    THEN(status, add_gpu_rates(engine, &measured, error));
    TRY(engine_arm(engine, status, error));
    *rates = solver_rates_complete(&measured, engine->hardware.request.threads);
    const double on_host = rates->host_flops_per_second[LARGE_CLASS],
                 on_gpu = fmax(rates->gpu_flops_per_second[LARGE_CLASS],
                               rates->cublas_flops_per_second[LARGE_CLASS]);
    if (engine->gpu == NO_GPU || !solver_rates_has_fronts(&measured, true))
        *rank_rate = on_host;
    else if (engine->hardware.request.device == PILEUS_DEVICE_GPU)
        *rank_rate = on_gpu;
    else
        *rank_rate = fmax(on_host, on_gpu);
    return PILEUS_OK;
}

pileus_status engine_follow_fallback(rank_engine *engine, bool *changed, pileus_error *error) {
    if (engine->gpu == NO_GPU || pileus_context_uses_gpu(engine->context))
        return PILEUS_OK;
    *changed = true;
    engine->gpu = NO_GPU;
    load_device(engine);
    return calibrate(engine, error);
}

static bool has_rates(const device_record *record) {
    int sizes = 0;
    for (int kernel = 0; kernel < KERNELS; kernel++)
        sizes += record->curve[kernel].sizes;
    return sizes > 0;
}

/* Thousands of ranks may have the same kind of CPU, so only the first with each device writes. */
static bool writes_for_device(const rank_engine *engine) {
    const device_identity *who = &engine->fresh.identity;
    const int colour = (int)((hash_text(who->name) ^ hash_text(who->uuid)) >> 34);
    const bool has_fresh_rates = has_rates(&engine->fresh) && !engine->rates_are_borrowed;
    MPI_Comm alike = MPI_COMM_NULL;
    int place = -1;
    MPI_Comm_split(engine->team->all, has_fresh_rates ? colour : MPI_UNDEFINED, 0, &alike);
    if (has_fresh_rates) {
        MPI_Comm_rank(alike, &place);
        MPI_Comm_free(&alike);
    }
    return place == 0;
}

void engine_store_rates(rank_engine *engine) {
    if (writes_for_device(engine))
        store_add(&engine->store, &engine->fresh, &engine->trouble);
    engine->fresh = (device_record){.identity = engine->fresh.identity};
    engine_tell_trouble(engine->team, &engine->trouble);
}

void engine_close(rank_engine *engine) {
    pileus_context_destroy(engine->context);
    engine->context = NULL;
}
