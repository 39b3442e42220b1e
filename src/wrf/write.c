#include "src/wrf/write.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "src/io/netcdf_file.h"
#include "src/io/outputs.h"
#include "src/wrf/read.h"
#include "src/wrf/scheme.h"
#include "src/wrf/write_parts.h"

typedef struct wrf_writer {
    const wrf_output_request *request;
    const wrf_file *input;
    wrf_results results;
    wrf_copier copier; /* unset until the output is begun */
} wrf_writer;

static bool is_copied(const wrf_writer *w, const wrf_variable *variable) {
    return wrf_can_copy(variable) && wrf_still_holds(w->request, &w->results, variable->name);
}

static double output_bytes(const wrf_writer *w) {
    const wrf_file *input = w->input;
    double bytes = 0.0;
    for (int id = 0; id < input->variables; id++) {
        const wrf_variable variable = wrf_variable_of(input, id);
        bytes += is_copied(w, &variable) ? wrf_copy_bytes(&variable) : 0.0;
    }
    for (int r = 0; r < w->results.count; r++)
        if (w->results.row[r].is_written)
            bytes += sizeof(float) * domain_cells(input->size) /
                     (w->results.row[r].is_surface ? input->size.nz : 1);
    return bytes;
}

static void name_what_is_outdated(const wrf_writer *w, const messenger *messages) {
    enum { MOST_NAMED = 7 };
    pileus_error names = {""};
    int count = 0;
    for (int id = 0; id < w->input->variables; id++) {
        const wrf_variable variable = wrf_variable_of(w->input, id);
        if (!wrf_result_named(&w->results, variable.name) &&
            wrf_is_outdated(w->input, w->request->scheme, variable.name) && count++ < MOST_NAMED)
            error_append(&names, "%s%s", count > 1 ? ", " : "", variable.name);
    }
    if (count > MOST_NAMED)
        error_append(&names, " and %d more", count - MOST_NAMED);
    if (count > 0)
        tell_notice(messages, "the output leaves out %s, which this run does not keep up to date",
                    names.message);
}

static void name_what_is_left_out(const wrf_writer *w, const messenger *messages) {
    name_what_is_outdated(w, messages);
    if (w->input->has_groups)
        tell_notice(messages, "the output leaves out the input's NetCDF groups");
    for (int id = 0; id < w->input->variables; id++) {
        const wrf_variable variable = wrf_variable_of(w->input, id);
        if (!wrf_can_copy(&variable))
            tell_notice(messages,
                        "the output leaves out %s, whose type or rank no WRF variable has",
                        variable.name);
    }
    for (int r = 0; r < w->results.count; r++)
        if (!w->results.row[r].is_written &&
            wrf_find(w->input, w->results.row[r].name) != NO_VARIABLE)
            tell_notice(
                messages,
                "the output leaves out %s: no attribute USE_THETA_M says whether it is moist",
                w->results.row[r].name);
}

/* The first thing of the input's that the output lacks, or nothing. */
static pileus_error first_loss(const wrf_writer *w) {
    const wrf_file *input = w->input;
    pileus_error loss = {""};
    for (int id = input->variables - 1; id >= 0; id--) {
        const wrf_variable variable = wrf_variable_of(input, id);
        const wrf_result *result = wrf_result_named(&w->results, variable.name);
        if (result ? !result->is_written : !is_copied(w, &variable))
            error_set(&loss, "%s", variable.name);
        else if (result && variable.type == NC_DOUBLE)
            error_set(&loss, "the double precision of %s", variable.name);
    }
    if (input->theta_gap > WRF_THETA_TOLERANCE)
        error_set(&loss, "THM, which disagrees with T");
    if (input->has_groups)
        error_set(&loss, "its NetCDF groups");
    if (input->times > 1)
        error_set(&loss, "all but one of its %zu times", input->times);
    return loss;
}

static bool is_in_place(const wrf_output_request *request) {
    return !request->input->is_built_in && paths_are_same(request->input->path, request->path);
}

static pileus_status check_place(const wrf_writer *w, pileus_error *error) {
    const char *path = w->request->path;
    if (is_in_place(w->request))
        TRY(outputs_check_in_place((named_output){"-o", path, FILE_MICROPHYSICS},
                                   first_loss(w).message, error));
    TRY(netcdf_check_path(path, error));
    return pending_probe(path, fmin(output_bytes(w), 1e18), error);
}

void wrf_describe(const netcdf_output *output, int variable, wrf_attributes attributes) {
    output_number(output, variable, "FieldType", NC_INT, attributes.type);
    output_text(output, variable, "MemoryOrder", attributes.order);
    output_text(output, variable, "description", attributes.description);
    output_text(output, variable, "units", attributes.units);
    output_text(output, variable, "stagger", attributes.stagger);
}

static void define_attributes(const wrf_copier *copier, const wrf_output_request *request) {
    const netcdf_output *output = copier->output;
    wrf_copy_attributes(copier, NC_GLOBAL, NC_GLOBAL, false);
    wrf_record_scheme(output, request->scheme, &request->settings);
    output_number(output, NC_GLOBAL, "PILEUS_FORMAT_VERSION", NC_INT, WRF_OUTPUT_VERSION);
    output_text(output, NC_GLOBAL, "PILEUS_VERSION", pileus_version());
    output_number(output, NC_GLOBAL, "PILEUS_DT", NC_FLOAT, (double)request->settings.dt);
    output_number(output, NC_GLOBAL, "PILEUS_STEPS", NC_INT, request->steps);
    output_number(output, NC_GLOBAL, "PILEUS_CONSERVE", NC_INT, request->settings.conserve);
    const bool holds_only_copy = output->team->rank == 0 && is_in_place(request) &&
                                 file_kind_of(request->path) != FILE_MICROPHYSICS;
    if (team_any(output->team, holds_only_copy))
        output_number(output, NC_GLOBAL, IN_PLACE_ATTRIBUTE, NC_INT, 1);
}

/* WRF's usual attributes, and over them any that the input gives the variable, but its units. A
 * rate takes none of the input's, which may describe another scheme's process. */
static void define_result(const wrf_writer *w, const wrf_result *result) {
    const wrf_copier *copier = &w->copier;
    const microphysics_scheme *scheme = w->request->scheme;
    const wrf_file *input = copier->input;
    netcdf_output *output = copier->output;
    const bool surface = result->is_surface, counts = result->form == FORM_FULL_BUCKETS;
    const int *axis = copier->axis_dimension;
    const int of_cells[] = {axis[DIM_TIME], axis[DIM_LEVEL], axis[DIM_Y], axis[DIM_X]};
    const int of_columns[] = {axis[DIM_TIME], axis[DIM_Y], axis[DIM_X]};
    const int id = output_define(output, result->name, counts ? NC_INT : NC_FLOAT, surface ? 3 : 4,
                                 surface ? of_columns : of_cells);
    wrf_describe(output, id,
                 (wrf_attributes){counts ? WRF_INTEGERS : WRF_FLOATS, surface ? "XY " : "XYZ",
                                  result->description, result->units, ""});
    const int vapour = wrf_find(input, "QVAPOR"), original = wrf_find(input, result->name);
    if (nc_inq_attid(input->nc, vapour, "coordinates", NULL) == NC_NOERR)
        output_must(output, nc_copy_att(input->nc, vapour, "coordinates", output->nc, id));
    if (result->form == FORM_MEAN_RATE) {
        wrf_describe_rate(output, id, scheme, array_rate(scheme, result->array));
    } else if (original != NO_VARIABLE) {
        wrf_copy_attributes(copier, original, id, true);
    }
}

static void floats_to_ints(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const int whole = (int)lroundf(values[i]);
        memcpy(&values[i], &whole, sizeof whole);
    }
}

static pileus_status write_result(const wrf_writer *w, const wrf_result *result,
                                  const model_patch *patch, pileus_error *error) {
    const netcdf_output *output = w->copier.output;
    const column_box box = patch->box;
    const bool surface = result->is_surface;
    AUTO_FREE float *values = NULL;
    pileus_status status =
        ALLOCATE_UNSET(values, surface ? box_columns(box) : grid_cells(&patch->grid), error);
    THEN(status, wrf_result_values(result, w->request, patch, values, error));
    TRY(team_agree(output->team, status, error));
    if (result->form == FORM_FULL_BUCKETS)
        floats_to_ints(values, box_columns(box));
    const size_t start[] = {0, 0, (size_t)box.y, (size_t)box.x};
    const size_t count[] = {1, surface ? 1 : (size_t)patch->grid.nz, (size_t)box.ny,
                            (size_t)box.nx};
    output_put(output, result->name, start + surface, count + surface, values);
    return PILEUS_OK;
}

/* Parallel HDF5 cannot write strings, which xarray makes, so they are copied apart. */
static int define_copies(const wrf_writer *w, bool strings) {
    int others = 0;
    for (int id = 0; id < w->input->variables; id++) {
        const wrf_variable variable = wrf_variable_of(w->input, id);
        if (is_copied(w, &variable) && (variable.type == NC_STRING) == strings)
            wrf_copy_definition(&w->copier, &variable);
        else
            others += is_copied(w, &variable);
    }
    return others;
}

static pileus_status write_copies(const wrf_writer *w, bool strings, pileus_error *error) {
    for (int id = 0; id < w->input->variables; id++) {
        const wrf_variable variable = wrf_variable_of(w->input, id);
        if (is_copied(w, &variable) && (variable.type == NC_STRING) == strings)
            TRY(wrf_copy_values(&w->copier, &variable, error));
    }
    return PILEUS_OK;
}

static pileus_status write_strings_alone(const wrf_writer *w, pileus_error *error) {
    output_reopen_alone(w->copier.output);
    define_copies(w, true);
    output_must(w->copier.output, netcdf_seal(w->copier.output->nc));
    return write_copies(w, true, error);
}

/* All but the strings, whose number it gives. */
static int define_contents(const wrf_writer *w) {
    define_attributes(&w->copier, w->request);
    const int strings = define_copies(w, false);
    for (int r = 0; r < w->results.count; r++)
        if (w->results.row[r].is_written)
            define_result(w, &w->results.row[r]);
    output_must(w->copier.output, netcdf_seal(w->copier.output->nc));
    return strings;
}

/* The library reads names and attributes that it will not write, so the header is first defined in
 * memory. */
static pileus_status rehearse(wrf_writer w, const rank_team *team, pileus_error *error) {
    int result = NC_NOERR;
    netcdf_output output = {.team = team, .first_failure = &result};
    output_must(&output, nc_create("pileus-rehearsal", NC_NETCDF4 | NC_DISKLESS, &output.nc));
    pileus_status status = wrf_copy_start(&w.copier, w.input, &output, error);
    if (status == PILEUS_OK)
        define_contents(&w);
    output_must(&output, nc_close(output.nc));
    if (result != NC_NOERR)
        status = BAD_INPUT(error,
                           "%s has a name or an attribute that NetCDF-4 cannot hold (%s); if it is "
                           "damaged, copy it again",
                           w.input->path, nc_strerror(result));
    return team_agree(team, status, error);
}

pileus_status wrf_output_check(const wrf_output_request *request, const rank_team *team,
                               pileus_error *error) {
    const wrf_writer w = {request, request->input, .results = wrf_results_of(request)};
    TRY(ON_FIRST_RANK(team, check_place(&w, error), error));
    TRY(rehearse(w, team, error));
    name_what_is_left_out(&w, team->messages);
    return PILEUS_OK;
}

static pileus_status write_contents(const wrf_output_request *request, const model_patch *patch,
                                    netcdf_output *output, pileus_error *error) {
    wrf_writer w = {request, request->input, .results = wrf_results_of(request)};
    TRY(wrf_copy_start(&w.copier, w.input, output, error));
    const int strings = define_contents(&w);
    output_end_definitions(output, w.copier.axis_dimension[DIM_TIME]);
    for (int r = 0; r < w.results.count; r++)
        if (w.results.row[r].is_written)
            TRY(write_result(&w, &w.results.row[r], patch, error));
    TRY(write_copies(&w, false, error));
    output_close(output);
    return strings > 0 ? ON_FIRST_RANK(output->team, write_strings_alone(&w, error), error)
                       : PILEUS_OK;
}

pileus_status wrf_write(const wrf_output_request *request, const model_patch *patch,
                        const rank_team *team, pileus_error *error) {
    netcdf_output output;
    pileus_status status = output_create(&output, team, request->path, request->abandon, error);
    THEN(status, write_contents(request, patch, &output, error));
    return output_finish(&output, status, error);
}
