/* The functions of include/pileus/wrf.h. */
#include "pileus/wrf.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "gpu/microphysics/arguments.h"
#include "gpu/microphysics/run.h"
#include "src/wrf/field.h"
#include "src/wrf/read.h"
#include "src/wrf/scheme.h"
#include "src/wrf/write_parts.h"

struct pileus_wrf_state {
    pileus_context *context;
    wrf_file file;
    wrf_output_request request;
    wrf_results results;
    model_patch patch;
    microphysics_call call;    /* on all the patch's arrays */
    microphysics_state fields; /* the same, without the diagnostics */
    bool is_settled;           /* the patch is up to date, with its diagnostics */
    pileus_wrf_info info;
    text_value parameters;
};

pileus_wrf_axis pileus_wrf_axis_named(const char *dimension) {
    static const pileus_wrf_axis PUBLIC[WRF_DIMS] = {[DIM_TIME] = PILEUS_WRF_TIME,
                                                     [DIM_LEVEL] = PILEUS_WRF_Z,
                                                     [DIM_Y] = PILEUS_WRF_Y,
                                                     [DIM_X] = PILEUS_WRF_X};
    return dimension ? PUBLIC[wrf_axis_named(dimension)] : PILEUS_WRF_OTHER;
}

double pileus_wrf_units_factor(const char *stated, const char *usual) {
    return stated && usual ? wrf_units_factor(stated, usual) : (double)NAN;
}

static pileus_status choose_settings(pileus_wrf_state *state, const pileus_wrf_request *given,
                                     pileus_error *error) {
    const wrf_file *file = &state->file;
    const microphysics_scheme *scheme = wrf_usual_scheme(file);
    if (given->settings.scheme)
        TRY(arguments_find_scheme(given->settings.scheme, &scheme, error));
    microphysics_settings settings;
    TRY(arguments_take_settings(scheme, &given->settings, &settings, error));
    if (settings.hail == HAIL_AS_USUAL)
        TRY(wrf_read_hail(file, scheme, &settings.hail, error));
    const bool hail = microphysics_has_hail(scheme, settings.hail);
    for (int p = 0; p < scheme->parameter_count; p++)
        if (settings.parameter[p] == parameter_default(&scheme->parameters[p], hail))
            settings.parameter[p] = 0.0f;
    state->request = (wrf_output_request){.input = file,
                                          .diagnostics = given->diagnostics,
                                          .rates = given->rates,
                                          .scheme = scheme,
                                          .settings = settings};
    state->parameters = wrf_parameters_text(scheme, &settings);
    state->info = (pileus_wrf_info){file->size.nx,       file->size.ny, file->size.nz,
                                    scheme_info(scheme), hail,          state->parameters.text};
    return PILEUS_OK;
}

static pileus_status create_patch(pileus_wrf_state *state, pileus_error *error) {
    const domain_size size = state->file.size;
    TRY(patch_create(&state->patch, state->request.scheme, size,
                     (column_box){0, 0, size.nx, size.ny}, error));
    bool is_needed[MOST_MP_ARRAYS];
    wrf_output_extras(&state->request, is_needed);
    for (int a = 0; a < MOST_MP_ARRAYS; a++)
        if (is_needed[a])
            TRY(patch_add_array(&state->patch, a, error));
    return patch_call(&state->patch, &state->request.settings, &state->call, error);
}

static pileus_status read_patch(pileus_wrf_state *state, pileus_error *error) {
    wrf_file *file = &state->file;
    const messenger messages = {file->dataset->listener, file->dataset->data, true};
    TRY(wrf_read_patch(file, &state->patch, context_host(state->context).threads, error));
    TRY(wrf_supply_numbers(file, &state->patch, &state->request.settings, error));
    TRY(wrf_theta_gap(file, &state->patch, &file->theta_gap, error));
    wrf_give_notices(file, state->request.scheme, &messages);
    wrf_name_supplied_numbers(file, state->request.scheme, &messages);
    wrf_warn_of_imbalance(file, &state->patch, &messages);
    return PILEUS_OK;
}

static pileus_status begin(pileus_wrf_state *state, const pileus_wrf_dataset *dataset,
                           const pileus_wrf_request *request, pileus_error *error) {
    TRY(wrf_open_dataset(&state->file, dataset, request->time, error));
    TRY(choose_settings(state, request, error));
    state->results = wrf_results_of(&state->request);
    TRY(create_patch(state, error));
    TRY(read_patch(state, error));
    microphysics_call step = state->call;
    for (int a = 0; a < array_count(step.scheme); a++)
        if (array_is_diagnostic(step.scheme, a))
            step.array[a] = NULL;
    microphysics_state_open(&state->fields, state->context, &step);
    return PILEUS_OK;
}

pileus_status pileus_wrf_create(pileus_context *context, const pileus_wrf_dataset *dataset,
                                const pileus_wrf_request *request, pileus_wrf_state **state,
                                pileus_error *error) {
    if (state)
        *state = NULL;
    if (!context || !request || !state)
        return BAD_INPUT(error, "the context, the request or the place for the state is NULL");
    TRY(ALLOCATE(*state, 1, error));
    (*state)->context = context;
    const pileus_status status = begin(*state, dataset, request, error);
    if (status != PILEUS_OK) {
        pileus_wrf_destroy(*state);
        *state = NULL;
    }
    return status;
}

void pileus_wrf_destroy(pileus_wrf_state *state) {
    if (!state)
        return;
    microphysics_state_close(&state->fields);
    patch_free(&state->patch);
    free(state);
}

const pileus_wrf_info *pileus_wrf_get_info(const pileus_wrf_state *state) {
    return state ? &state->info : NULL;
}

pileus_status pileus_wrf_advance(pileus_wrf_state *state, int steps, pileus_error *error) {
    if (!state)
        return BAD_INPUT(error, "the state is NULL");
    if (steps > INT_MAX - state->request.steps)
        return BAD_INPUT(error, "a state takes at most %d steps in all", INT_MAX);
    state->is_settled = false;
    TRY(microphysics_state_advance(&state->fields, steps, error));
    state->request.steps += steps;
    return PILEUS_OK;
}

/* Among those that are written. NULL past the last. */
static const wrf_result *result_at(const pileus_wrf_state *state, int index) {
    for (int r = 0, written = 0; state && r < state->results.count; r++)
        if (state->results.row[r].is_written && written++ == index)
            return &state->results.row[r];
    return NULL;
}

bool pileus_wrf_result_at(const pileus_wrf_state *state, int index, pileus_wrf_result *result) {
    const wrf_result *row = result_at(state, index);
    if (!row || !result)
        return false;
    *result = (pileus_wrf_result){row->name, row->units, row->description, row->is_surface,
                                  .is_count = row->form == FORM_FULL_BUCKETS};
    if (row->form == FORM_MEAN_RATE) {
        const microphysics_scheme *scheme = state->request.scheme;
        result->from = wrf_name_or_empty(scheme, array_rate(scheme, row->array)->from);
        result->to = wrf_name_or_empty(scheme, array_rate(scheme, row->array)->to);
    }
    return true;
}

static pileus_status settle(pileus_wrf_state *state, pileus_error *error) {
    if (state->is_settled)
        return PILEUS_OK;
    TRY(microphysics_state_fetch(&state->fields, error));
    TRY(microphysics_diagnose(state->context, &state->call, error));
    TRY(microphysics_check_finite(&state->call, state->patch.box, error));
    state->is_settled = true;
    return PILEUS_OK;
}

static void turn_over(float *values, size_t columns, size_t levels) {
    for (size_t k = 0; k < levels / 2; k++) {
        float *low = values + k * columns, *high = values + (levels - 1 - k) * columns;
        for (size_t c = 0; c < columns; c++) {
            const float lower = low[c];
            low[c] = high[c];
            high[c] = lower;
        }
    }
}

pileus_status pileus_wrf_read_result(pileus_wrf_state *state, int index, float *values,
                                     pileus_error *error) {
    const wrf_result *row = result_at(state, index);
    if (!row || !values)
        return BAD_INPUT(error, "the state or the values are NULL, or there is no result %d",
                         index);
    TRY(settle(state, error));
    TRY(wrf_result_values(row, &state->request, &state->patch, values, error));
    if (state->file.reversed[DIM_LEVEL] && !row->is_surface)
        turn_over(values, box_columns(state->patch.box), (size_t)state->patch.grid.nz);
    return PILEUS_OK;
}

bool pileus_wrf_keeps(const pileus_wrf_state *state, const char *variable) {
    return state && variable && wrf_still_holds(&state->request, &state->results, variable);
}
