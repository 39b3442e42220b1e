#include "src/run/stepper.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "gpu/microphysics/run.h"
#include "src/balance/balancer.h"

/* A round lasts long enough for the exchange of its times to cost next to nothing. */
static const double LEAST_ROUND = 1e-3, ROUND_PER_RANK = 5e-5;

/* Only the first rounds after a survey refine the stored rates, since the cloud then changes. */
enum { MOST_ROUND_STEPS = 1024, REFINING_ROUNDS = 16 };

/* What a rank tells the others after each round. */
typedef struct round_report {
    int steps;
    double seconds;
    bool failed, has_new_model;
    worker_model model;
} round_report;

typedef struct stepper {
    rank_engine *engine;
    const rank_team *team;
    model_patch *patch;
    const stepping_request *request;
    run_timeline *timeline;
    microphysics_call call; /* one step on the patch */
    step_cost cost;
    int rate_count;
    microphysics_state state;
    pileus_status status; /* this rank's; it keeps in step with the others until they all know */
    pileus_error *error;

    work_balancer balancer;
    round_report own, sent, *all;
    MPI_Request exchange;

    int samples;
    double sample[REFINING_ROUNDS]; /* seconds per step */
} stepper;

static void update_own_model(stepper *s) {
    const double even_share = domain_cells(s->patch->domain) / s->team->size;
    s->own.model = worker_from_record(&s->engine->known, even_share, s->cost);
    s->own.has_new_model = true;
}

/* Call it before the box or the cloud map changes. */
static void refine_rates(stepper *s) {
    if (s->cost.is_as_calibrated && s->samples > 0 && box_columns(s->patch->box) > 0)
        worker_refine(&s->engine->fresh, &s->engine->known,
                      load_of_box(&s->balancer.map, s->patch->box), s->call.substeps,
                      rate_of_samples(0.0, s->sample, s->samples));
    s->samples = 0;
}

static void check_device(stepper *s) {
    bool changed = false;
    THEN(s->status, engine_follow_fallback(s->engine, &changed, s->error));
    s->own.failed = s->status != PILEUS_OK;
    if (changed && !s->own.failed) {
        s->samples = 0;
        update_own_model(s);
    }
}

static void begin_state(stepper *s) {
    s->status = patch_call(s->patch, &s->request->settings, &s->call, s->error);
    if (s->status == PILEUS_OK)
        microphysics_state_open(&s->state, s->engine->context, &s->call);
}

/* Afterwards the patch is up to date. */
static void end_state(stepper *s) {
    THEN(s->status, microphysics_state_fetch(&s->state, s->error));
    microphysics_state_close(&s->state);
    check_device(s);
}

static void run_round(stepper *s, int steps) {
    s->own.steps = steps;
    if (s->status == PILEUS_OK) {
        const double before = s->state.seconds;
        s->status = microphysics_state_advance(&s->state, steps, s->error);
        s->own.seconds = s->state.seconds - before;
        const bool as_calibrated =
            s->engine->gpu == NO_GPU || microphysics_state_is_resident(&s->state);
        if (as_calibrated && s->samples < REFINING_ROUNDS && s->own.seconds > 0.0)
            s->sample[s->samples++] = s->own.seconds / steps;
    }
    check_device(s);
}

/* The report is read only after the next round, so a rank that is a little ahead does not wait. */
static void send_report(stepper *s) {
    s->sent = s->own;
    s->own = (round_report){.failed = s->own.failed, .model = s->own.model};
    MPI_Iallgather(&s->sent, (int)sizeof s->sent, MPI_BYTE, s->all, (int)sizeof s->sent, MPI_BYTE,
                   s->team->all, &s->exchange);
}

/* Returns false if any rank has failed. */
static bool read_reports(stepper *s) {
    MPI_Wait(&s->exchange, MPI_STATUS_IGNORE);
    const int steps = s->all[0].steps;
    bool well = true;
    for (int r = 0; r < s->team->size; r++) {
        const round_report *report = &s->all[r];
        well = well && !report->failed;
        s->timeline->seconds[r] = report->seconds;
        if (report->has_new_model)
            balancer_set_model(&s->balancer, r, report->model);
        else if (steps > 0)
            balancer_observe(&s->balancer, r, report->seconds / steps);
    }
    if (steps > 0)
        timeline_add_round(s->timeline, steps);
    return well;
}

static pileus_status exchange_reports_now(stepper *s) {
    send_report(s);
    return read_reports(s) ? PILEUS_OK : team_agree(s->team, s->status, s->error);
}

/* A move that would not fit in memory is simply not made. */
static pileus_status carry_out_proposal(stepper *s, bool *moved) {
    const column_box *from = s->balancer.boxes, *to = s->balancer.proposal;
    const int nz = s->patch->domain.nz, rank = s->team->rank;
    const microphysics_scheme *scheme = s->patch->scheme;
    const double held = (double)box_columns(from[rank]) * nz *
                        (patch_count_arrays(scheme, AT_CELLS) + s->rate_count) * sizeof(float);
    const double needed =
        patch_peak_bytes(scheme, s->rate_count, (double)box_columns(to[rank]), nz);
    pileus_error ignored;
    *moved = resources_check_memory(s->team, needed, held, "", &ignored) == PILEUS_OK;
    if (*moved)
        TRY(patch_migrate(s->patch, s->team, from, to, s->error));
    balancer_settle(&s->balancer, *moved);
    return PILEUS_OK;
}

/* With the state on the host, the cloud can be surveyed again, for a better split. */
static pileus_status rebalance(stepper *s) {
    end_state(s);
    TRY(exchange_reports_now(s));
    refine_rates(s);
    balancer_survey(&s->balancer, &s->patch->fields, s->team);
    bool moved = false;
    if (balancer_propose(&s->balancer))
        TRY(carry_out_proposal(s, &moved));
    else
        balancer_settle(&s->balancer, false);
    if (moved)
        timeline_add_move(s->timeline);
    begin_state(s);
    return PILEUS_OK;
}

static int next_round_steps(const stepper *s, int left) {
    const double least = fmax(LEAST_ROUND, ROUND_PER_RANK * s->team->size);
    return (int)fmin(ceil(least / balancer_step_seconds(&s->balancer)),
                     LESSER(left, MOST_ROUND_STEPS));
}

static pileus_status run_steps(stepper *s) {
    tell_progress(s->team->messages, "step", 0, s->request->steps);
    bool report_is_out = false;
    begin_state(s);
    for (int left = s->request->steps; left > 0;) {
        const int steps = next_round_steps(s, left);
        run_round(s, steps);
        left -= steps;
        tell_progress(s->team->messages, "step", s->request->steps - left, s->request->steps);
        if (report_is_out && !read_reports(s))
            return team_agree(s->team, s->status, s->error);
        const bool moves = report_is_out && s->request->balance &&
                           balancer_should_move(&s->balancer, s->all[0].steps, left);
        if (moves)
            TRY(rebalance(s));
        else if (left > 0)
            send_report(s);
        report_is_out = !moves;
    }
    end_state(s);
    return exchange_reports_now(s);
}

static pileus_status add_diagnostics(stepper *s) {
    for (int a = 0; a < MOST_MP_ARRAYS; a++)
        if (s->request->is_added[a] && !s->patch->array[a])
            TRY(patch_add_array(s->patch, a, s->error));
    microphysics_call call;
    TRY(patch_call(s->patch, &s->request->settings, &call, s->error));
    return microphysics_diagnose(s->engine->context, &call, s->error);
}

static pileus_status prepare(stepper *s) {
    TRY(timeline_create(s->timeline, s->team->size, s->error));
    for (int a = 0; a < array_count(s->patch->scheme); a++)
        if (s->request->is_added[a] && array_is_rate(s->patch->scheme, a)) {
            TRY(patch_add_array(s->patch, a, s->error));
            s->rate_count++;
        }
    TRY(patch_call(s->patch, &s->request->settings, &s->call, s->error));
    TRY(balancer_create(&s->balancer, s->patch->domain, s->team->size, s->error));
    return ALLOCATE(s->all, s->team->size, s->error);
}

/* From the rates and the cloud alone. It is part of dealing the input out, and is not timed. */
static pileus_status make_first_split(stepper *s) {
    const step_kind kind = {s->patch->scheme, &s->request->settings, s->rate_count > 0};
    TRY(step_cost_measure(kind, s->team, &s->cost, s->error));
    balancer_survey(&s->balancer, &s->patch->fields, s->team);
    update_own_model(s);
    TRY(exchange_reports_now(s));
    bool moved = false;
    if (s->request->balance && balancer_propose_first(&s->balancer, s->request->steps))
        TRY(carry_out_proposal(s, &moved));
    return PILEUS_OK;
}

static pileus_status run_prepared(stepper *s, stepping_report *report) {
    TRY(make_first_split(s));
    MPI_Barrier(s->team->all);
    const double start = timer_now();
    TRY(run_steps(s));
    TRY(team_agree(s->team, add_diagnostics(s), s->error));
    report->seconds = team_max(s->team, timer_now() - start);
    refine_rates(s);
    check_device(s);
    worker_model yardstick = s->balancer.models[0];
    yardstick.fixed = 0.0;
    const double own = worker_seconds(&yardstick, load_of_box(&s->balancer.map, s->patch->box));
    report->work_share = own / team_sum(s->team, own);
    THEN(s->status, microphysics_check_finite(&s->call, s->patch->box, s->error));
    return team_agree(s->team, s->status, s->error);
}

pileus_status stepper_run(rank_engine *engine, model_patch *patch, const stepping_request *request,
                          stepping_report *report, pileus_error *error) {
    stepper s = {.engine = engine,
                 .team = engine->team,
                 .patch = patch,
                 .request = request,
                 .timeline = &report->timeline,
                 .error = error};
    pileus_status status = team_agree(s.team, prepare(&s), error);
    THEN(status, run_prepared(&s, report));
    microphysics_state_close(&s.state);
    balancer_free(&s.balancer);
    free(s.all);
    return status;
}
