/* A storm's placement: its split, its moves, the host's copy, and the loss of a GPU. */
#include <math.h>

#include "base/common.h"
#include "base/text.h"
#include "base/timer.h"
#include "src/storm/inside.h"
#include "src/storm/pressure/iteration.h"
#include "src/storm/pressure/route.h"

/* With its halos and padding. */
static double field_bytes(const storm_case *storm, double columns) {
    const double nx = fmin(storm->y.cells == 1 ? columns : sqrt(columns), storm->x.cells);
    const double rows = storm->y.cells == 1 ? 1.0 : columns / fmax(nx, 1.0) + 2 * HALO;
    return (nx + 4 * HALO) * rows * (storm->z.cells + 2) * sizeof(float);
}

/* Over terrain, the microphysics takes its base state from the terrain's arrays. */
static double subdomain_bytes(const storm_case *storm, double columns, double modes) {
    const field_table table = field_table_of(storm);
    const int base_arrays = case_has_terrain(storm) ? BASE_ARRAYS + WORK_ARRAYS
                            : storm->microphysics   ? FIXED_ARRAYS
                                                    : 0;
    const double arrays = field_count(&table, 0) - field_count(&table, IS_BY_COLUMN) +
                          2.0 * field_count(&table, IS_CARRIED) +
                          field_count(&table, CARRIED_AMOUNT) + field_count(&table, IS_MONOTONIC) +
                          SCRATCH_ARRAYS + base_arrays + ITERATION_ARRAYS * case_iterates(storm);
    return arrays * field_bytes(storm, columns) + flat_solver_bytes(storm, columns, modes);
}

/* Every rank has the whole domain's heights, with and without their ripples. */
static double terrain_bytes(const storm_case *storm) {
    return case_has_terrain(storm) ? 2.0 * sizeof(float) * storm->x.cells * storm->y.cells : 0.0;
}

/* The ground has three windows on the host. In the executor it has the band, about as much for the
 * grid's rows, and two more that a GPU's host holds for it. */
enum { WINDOWS_ON_HOST = 3, WINDOWS_IN_EXECUTOR = 4, WINDOWS_SHOWN = 2 };

static double window_bytes(const storm_case *storm, double columns) {
    return ground_window_bytes(storm) * columns / storm->x.cells / storm->y.cells;
}

static double parcel_bytes(const storm_case *storm, double columns) {
    return live_parcels_bytes(storm, columns / storm->x.cells / storm->y.cells);
}

double storm_model_bytes(const storm_case *storm, double columns, double modes) {
    return subdomain_bytes(storm, columns, modes) + parcel_bytes(storm, columns) +
           pressure_bytes(storm, modes) + WINDOWS_IN_EXECUTOR * window_bytes(storm, columns);
}

/* Beside its copy, a GPU's host has the messages of halos and transposes. */
enum { BUFFERS_FOR_GPU = 5 };

double storm_host_bytes(const storm_case *storm, double columns, double modes, bool has_gpu,
                        bool may_go_back) {
    const field_table table = field_table_of(storm);
    const double copy = (field_count(&table, 0) - field_count(&table, IS_BY_COLUMN)) *
                        field_bytes(storm, columns),
                 window = window_bytes(storm, columns);
    const double always = terrain_bytes(storm) + WINDOWS_ON_HOST * window +
                          diagnostic_count(&table) * field_bytes(storm, columns);
    if (has_gpu && !may_go_back)
        return always + WINDOWS_SHOWN * window + copy + parcel_bytes(storm, columns) +
               BUFFERS_FOR_GPU * field_bytes(storm, columns) +
               pressure_factoring_bytes(storm, modes);
    return always + storm_model_bytes(storm, columns, modes) + (may_go_back ? 2.0 * copy : 0.0);
}

static double host_bytes(const storm_model *model, column_box columns, column_box modes) {
    return storm_host_bytes(model->storm, (double)box_columns(columns), modes.ny,
                            model->engine->gpu != NO_GPU, model->may_go_back);
}

static column_box own_box(const storm_model *model, storm_work work) {
    return model->shares.balancer[work].boxes[model->team->rank];
}

pileus_status storm_check_memory(const storm_case *storm, const rank_team *team, double bytes,
                                 double held, pileus_error *error) {
    const text_value what =
        formatted("a storm of %d x %d x %d cells", storm->x.cells, storm->y.cells, storm->z.cells);
    return resources_check_memory(team, bytes, held, what.text, error);
}

pileus_status model_check_memory(const storm_model *model, column_box columns, column_box modes,
                                 pileus_error *error) {
    const double held =
        model->subdomain.setting.place
            ? host_bytes(model, own_box(model, WORK_COLUMNS), own_box(model, WORK_MODES))
            : 0.0;
    return storm_check_memory(model->storm, model->team, host_bytes(model, columns, modes), held,
                              error);
}

bool model_fits_on_hosts(const storm_model *model) {
    const column_box columns = own_box(model, WORK_COLUMNS), modes = own_box(model, WORK_MODES);
    const double bytes = storm_host_bytes(model->storm, (double)box_columns(columns), modes.ny,
                                          false, model->may_go_back);
    pileus_error ignored;
    return resources_check_memory(model->team, bytes, host_bytes(model, columns, modes), "",
                                  &ignored) == PILEUS_OK;
}

static double gpu_bytes(const storm_model *model, column_box columns, column_box modes) {
    return storm_model_bytes(model->storm, (double)box_columns(columns), modes.ny);
}

/* A GPU that runs out of memory is given up for good, so such a move is not made. One that is
 * nearly full may still shed work. */
static bool proposal_fits(storm_model *model) {
    const column_box columns = shares_proposed(&model->shares, WORK_COLUMNS)[model->team->rank],
                     modes = shares_proposed(&model->shares, WORK_MODES)[model->team->rank];
    pileus_context *context = model->engine->context;
    bool fits = true;
    if (box_columns(columns) + box_columns(modes) > 0 && context_enter_gpu(context)) {
        const double room = (double)(context_spare_bytes(context) + context->device_bytes),
                     now =
                         gpu_bytes(model, own_box(model, WORK_COLUMNS), own_box(model, WORK_MODES));
        fits = gpu_bytes(model, columns, modes) <= fmax(USABLE_GPU_SHARE * room, now);
        context_leave_gpu(context);
    }
    pileus_error ignored;
    return !team_any(model->team, !fits) &&
           model_check_memory(model, columns, modes, &ignored) == PILEUS_OK;
}

pileus_status model_gather_reports(storm_model *model, bool *lost, pileus_error *error) {
    rank_report *own = &model->own;
    pileus_status status = executor_finish(&model->place, error);
    if (status == PILEUS_ERROR_DEVICE && model->place.on_gpu)
        status = context_give_up_gpu(model->engine->context, error, error);
    THEN(status, executor_finish(&model->host, error));
    THEN(status, engine_follow_fallback(model->engine, &own->lost_gpu, error));
    own->has_failed = status != PILEUS_OK;
    own->has_new_rates = !own->has_failed && (own->has_new_rates || own->lost_gpu);
    for (int work = 0; work < STORM_WORKS && own->has_new_rates; work++)
        own->worker[work] =
            storm_worker(&model->engine->known, model->storm, work, model->team->size);
    team_gather(model->team, own, model->reports, sizeof *own);
    *own = (rank_report){0};
    bool failed = *lost = false;
    for (int r = 0; r < model->team->size; r++) {
        const rank_report *report = &model->reports[r];
        failed = failed || report->has_failed;
        *lost = *lost || report->lost_gpu;
        model->wants_to_stop = model->wants_to_stop || report->wants_to_stop;
        model->wants_to_save = model->wants_to_save || report->wants_to_save;
        if (report->has_new_rates)
            shares_set_rates(&model->shares, r, report->worker);
    }
    if (*lost) /* the lost GPU may have caused the instability */
        model->inquiry = (instability){0};
    return failed ? team_agree(model->team, status, error) : PILEUS_OK;
}

void model_take_down(storm_model *model) {
    subdomain_free(&model->subdomain);
    executor_close(&model->place);
    field_set_free(&model->second_copy, &model->host);
    for (int d = 0; d < DIAGNOSTICS; d++)
        array_free(&model->state.diagnostic[d], &model->host);
    array_free(&model->state.on_ground, &model->host);
}

static void create_host_arrays(storm_model *model) {
    storm_state *state = &model->state;
    const field_layout *layout = &state->fields.layout;
    if (model->may_go_back)
        field_set_create(&model->second_copy, &model->host, &model->table, layout, 0);
    for (int d = 0; d < DIAGNOSTICS; d++)
        if (has_diagnostic(&model->table, d))
            array_create(&state->diagnostic[d], &model->host, layout->cells, GPU_MEMORY_DEVICE);
    array_shape planes = layout->columns;
    planes.size *= (size_t)column_fields(&model->table);
    array_create(&state->on_ground, &model->host, planes, GPU_MEMORY_DEVICE);
}

/* Factoring comes first, because that is where a GPU with no room for the factors is given up. */
static void set_up(storm_model *model) {
    pileus_context *context = model->engine->context;
    const column_box modes = own_box(model, WORK_MODES);
    executor_note(&model->host, pressure_take_modes(&model->solver, context, modes.y, modes.ny,
                                                    &model->host.cause));
    model->usage.modes = modes.ny;
    executor_open(&model->place, context);
    if (!model->place.on_gpu) {
        trial_destroy(model->trial);
        model->trial = NULL;
    } else if (!model->trial) {
        model_try_gpu(model);
    }
    create_host_arrays(model);
    const subdomain_request request = {.storm = model->storm,
                                       .team = model->team,
                                       .place = &model->place,
                                       .solver = &model->solver,
                                       .columns = model->shares.balancer[WORK_COLUMNS].boxes,
                                       .modes = model->shares.balancer[WORK_MODES].boxes,
                                       .path = model->usage.path,
                                       .ground = &model->ground,
                                       .parcels = &model->state.parcels,
                                       .frame = &model->state.frame,
                                       .copy = &model->state.fields,
                                       .borrows_copy = !model->place.on_gpu && !model->may_go_back};
    subdomain_create(&model->subdomain, &request);
    model->is_cold = !model->place.on_gpu && box_columns(model->state.fields.layout.box) > 0;
}

static bool should_move(storm_model *model, bool fresh) {
    const case_clock *clock = &model->storm->clock;
    const int64_t steps_left =
        clock_steps_left(clock, model->state.copy_ticks, model->copy.pace.wanted);
    if (model->balances && fresh)
        shares_take_stock(&model->shares, &model->state.fields);
    if (model->balances && shares_propose(&model->shares, fresh, steps_left) &&
        proposal_fits(model))
        return true;
    shares_settle(&model->shares, false);
    return false;
}

static pileus_status place(storm_model *model, bool moves, pileus_error *error) {
    ground_go_back(&model->ground);
    model_take_time_back(model);
    for (bool lost = true; lost; moves = lost && should_move(model, true)) {
        model_take_down(model);
        box_move move = {.from = model->shares.balancer[WORK_COLUMNS].boxes,
                         .to = shares_proposed(&model->shares, WORK_COLUMNS)};
        move.layout = layout_with_halos(model->table.domain, move.to[model->team->rank]);
        if (moves && move.from != move.to)
            TRY(field_set_move(&model->state.fields, &model->host, model->team, move, error));
        shares_settle(&model->shares, moves);
        if (moves)
            timeline_add_move(&model->timeline);
        if (model->storm->parcels.count > 0)
            TRY(parcels_deal(&model->state.parcels, model->storm, model->team,
                             model->shares.balancer[WORK_COLUMNS].boxes, error));
        set_up(model);
        TRY(model_gather_reports(model, &lost, error));
    }
    subdomain_fill_halos(&model->subdomain);
    executor_phase(&model->place, PHASE_IDLE);
    model->gpus = (int)team_sum(model->team, model->place.on_gpu);
    model->wants_move = model->has_projected = false;
    return PILEUS_OK;
}

pileus_status model_place_afresh(storm_model *model, pileus_error *error) {
    model->state.setbacks++;
    return place(model, should_move(model, true), error);
}

pileus_status model_rebalance(storm_model *model, pileus_error *error) {
    model->wants_move = false;
    return should_move(model, false) ? place(model, true, error) : PILEUS_OK;
}

pileus_status model_copy_to_host(storm_model *model, bool diagnostics, bool *lost,
                                 pileus_error *error) {
    const double began = timer_now();
    field_set *copy = model->may_go_back ? &model->second_copy : &model->state.fields;
    for (int d = 0; d < DIAGNOSTICS && diagnostics; d++)
        if (has_diagnostic(&model->table, d))
            subdomain_diagnose(&model->subdomain, d, &model->state.diagnostic[d]);
    executor_phase(&model->place, PHASE_IDLE);
    live_ground_download(&model->subdomain.ground);
    live_parcels_download(&model->subdomain.parcels, &model->second_parcels);
    subdomain_fetch(&model->subdomain, copy);
    TRY(model_vouch_for_copy(model, copy, lost, error));
    if (*lost)
        return PILEUS_OK;
    if (model->may_go_back)
        SWAP(field_set, model->state.fields, model->second_copy);
    SWAP(parcel_list, model->state.parcels, model->second_parcels);
    model_keep_time(model);
    ground_keep(&model->ground);
    const double now = timer_now();
    model->next_copy_at = now + fmax(SECONDS_BETWEEN_COPIES, (now - began) / MOST_COPYING_SHARE);
    model->wants_copy = false;
    shares_take_stock(&model->shares, &model->state.fields);
    return PILEUS_OK;
}
