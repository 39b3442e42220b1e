#include "src/wrf/write.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/io/netcdf_path.h"
#include "src/io/netcdf_seal.h"
#include "src/io/outputs.h"
#include "src/wrf/copy.h"
#include "src/wrf/results.h"
#include "src/wrf/theta.h"
#include "src/wrf/water.h"

static bool is_written(const wrf_output_request *request, const wrf_result *result) {
    return wrf_result_is_written(result, request->input, request->diagnostics);
}

static wrf_results written_results(const wrf_output_request *request) {
    const wrf_results all = wrf_results_of(request->scheme);
    wrf_results written = {0};
    for (int r = 0; r < all.count; r++)
        if (is_written(request, &all.row[r]))
            written.row[written.count++] = all.row[r];
    return written;
}

bool wrf_output_needs(const wrf_output_request *request, int array) {
    const wrf_results written = written_results(request);
    for (int r = 0; r < written.count; r++)
        if (written.row[r].array == array)
            return true;
    return false;
}

/* An input's variable is left out of the copy if it is written anew, or no longer holds. */
static bool is_copied(const wrf_output_request *request, const wrf_variable *variable) {
    const wrf_results all = wrf_results_of(request->scheme);
    return wrf_can_copy(variable) && !wrf_result_named(&all, variable->name) &&
           !wrf_is_merged_into_snow(request->scheme, variable->name);
}

static double output_bytes(const wrf_output_request *request) {
    const wrf_file *input = request->input;
    double bytes = 0.0;
    for (int id = 0; id < input->variables; id++) {
        const wrf_variable variable = wrf_variable_of(input, id);
        bytes += is_copied(request, &variable) ? wrf_copy_bytes(&variable) : 0.0;
    }
    const wrf_results written = written_results(request);
    for (int r = 0; r < written.count; r++)
        bytes += sizeof(float) * domain_cells(input->size) /
                 (written.row[r].is_surface ? input->size.nz : 1);
    return bytes;
}

static void name_what_is_left_out(const wrf_output_request *request, const messenger *messages) {
    const wrf_file *input = request->input;
    if (input->has_groups)
        tell_notice(messages, "the output leaves out the input's NetCDF groups");
    for (int id = 0; id < input->variables; id++) {
        const wrf_variable variable = wrf_variable_of(input, id);
        if (!wrf_can_copy(&variable))
            tell_notice(messages,
                        "the output leaves out %s, whose type or rank no WRF variable has",
                        variable.name);
    }
    const wrf_results all = wrf_results_of(request->scheme);
    for (const wrf_result *result = all.row; result < all.row + all.count; result++)
        if (!is_written(request, result) && wrf_find(input, result->name) != NO_VARIABLE)
            tell_notice(
                messages,
                "the output leaves out %s: no attribute USE_THETA_M says whether it is moist",
                result->name);
}

/* The first thing of the input's that the output lacks, or nothing. */
static pileus_error first_loss(const wrf_output_request *request) {
    const wrf_file *input = request->input;
    const wrf_results all = wrf_results_of(request->scheme);
    pileus_error loss = {""};
    for (int id = input->variables - 1; id >= 0; id--) {
        const wrf_variable variable = wrf_variable_of(input, id);
        const wrf_result *result = wrf_result_named(&all, variable.name);
        if (result ? !is_written(request, result) : !is_copied(request, &variable))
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

static pileus_status check_place(const wrf_output_request *request, pileus_error *error) {
    if (is_in_place(request))
        TRY(outputs_check_in_place((named_output){"-o", request->path, FILE_MICROPHYSICS},
                                   first_loss(request).message, error));
    TRY(netcdf_check_path(request->path, error));
    return pending_probe(request->path, fmin(output_bytes(request), 1e18), error);
}

static void put_int(const netcdf_output *output, int variable, const char *name, int value) {
    output_must(output, nc_put_att_int(output->nc, variable, name, NC_INT, 1, &value));
}

static void define_attributes(const wrf_copier *copier, const wrf_output_request *request) {
    const netcdf_output *output = copier->output;
    wrf_copy_attributes(copier, NC_GLOBAL, NC_GLOBAL, false);
    put_int(output, NC_GLOBAL, "MP_PHYSICS", request->scheme->mp_physics);
    put_int(output, NC_GLOBAL, "PILEUS_FORMAT_VERSION", WRF_OUTPUT_VERSION);
    output_text(output, NC_GLOBAL, "PILEUS_VERSION", pileus_version());
    output_must(output, nc_put_att_float(output->nc, NC_GLOBAL, "PILEUS_DT", NC_FLOAT, 1,
                                         &request->settings.dt));
    put_int(output, NC_GLOBAL, "PILEUS_STEPS", request->steps);
    put_int(output, NC_GLOBAL, "PILEUS_CONSERVE", request->settings.conserve);
    const bool holds_only_copy = output->team->rank == 0 && is_in_place(request) &&
                                 file_kind_of(request->path) != FILE_MICROPHYSICS;
    if (team_max(output->team, holds_only_copy) > 0.0)
        put_int(output, NC_GLOBAL, IN_PLACE_ATTRIBUTE, 1);
}

/* WRF's usual attributes, and over them any that the input gives the variable, but its units. */
static void define_result(const wrf_copier *copier, const wrf_result *result) {
    const wrf_file *input = copier->input;
    netcdf_output *output = copier->output;
    const bool surface = result->is_surface, counts = result->form == FORM_FULL_BUCKETS;
    const int *axis = copier->axis_dimension;
    const int of_cells[] = {axis[DIM_TIME], axis[DIM_LEVEL], axis[DIM_Y], axis[DIM_X]};
    const int of_columns[] = {axis[DIM_TIME], axis[DIM_Y], axis[DIM_X]};
    const int id = output_define(output, result->name, counts ? NC_INT : NC_FLOAT, surface ? 3 : 4,
                                 surface ? of_columns : of_cells);
    put_int(output, id, "FieldType", counts ? 106 : 104);
    output_text(output, id, "MemoryOrder", surface ? "XY " : "XYZ");
    output_text(output, id, "description", result->description);
    output_text(output, id, "units", result->units);
    output_text(output, id, "stagger", "");
    const int vapour = wrf_find(input, "QVAPOR"), original = wrf_find(input, result->name);
    if (nc_inq_attid(input->nc, vapour, "coordinates", NULL) == NC_NOERR)
        output_must(output, nc_copy_att(input->nc, vapour, "coordinates", output->nc, id));
    if (original != NO_VARIABLE)
        wrf_copy_attributes(copier, original, id, true);
}

static void floats_to_ints(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const int whole = (int)lroundf(values[i]);
        memcpy(&values[i], &whole, sizeof whole);
    }
}

static pileus_status write_result(const wrf_copier *copier, const wrf_result *result,
                                  const model_patch *patch, pileus_error *error) {
    const netcdf_output *output = copier->output;
    const column_box box = patch->box;
    const bool surface = result->is_surface;
    float *values = memory_allocate(surface ? box_columns(box) : grid_cells(&patch->grid),
                                    sizeof *values, error);
    pileus_status status = values ? wrf_result_values(result, copier->input, patch, values, error)
                                  : PILEUS_ERROR_MEMORY;
    status = team_agree(output->team, status, error);
    if (status == PILEUS_OK) {
        if (result->form == FORM_FULL_BUCKETS)
            floats_to_ints(values, box_columns(box));
        const size_t start[] = {0, 0, (size_t)box.y, (size_t)box.x};
        const size_t count[] = {1, surface ? 1 : (size_t)patch->grid.nz, (size_t)box.ny,
                                (size_t)box.nx};
        int id = 0;
        output_must(output, nc_inq_varid(output->nc, result->name, &id));
        output_put(output, id, start + surface, count + surface, values);
    }
    free(values);
    return status;
}

/* Parallel HDF5 cannot write strings, which xarray makes, so they are copied apart. */
static int define_copies(const wrf_copier *copier, const wrf_output_request *request,
                         bool strings) {
    int others = 0;
    for (int id = 0; id < copier->input->variables; id++) {
        const wrf_variable variable = wrf_variable_of(copier->input, id);
        if (is_copied(request, &variable) && (variable.type == NC_STRING) == strings)
            wrf_copy_definition(copier, &variable);
        else
            others += is_copied(request, &variable);
    }
    return others;
}

static pileus_status write_copies(const wrf_copier *copier, const wrf_output_request *request,
                                  bool strings, pileus_error *error) {
    for (int id = 0; id < copier->input->variables; id++) {
        const wrf_variable variable = wrf_variable_of(copier->input, id);
        if (is_copied(request, &variable) && (variable.type == NC_STRING) == strings)
            TRY(wrf_copy_values(copier, &variable, error));
    }
    return PILEUS_OK;
}

static pileus_status write_strings_alone(const wrf_copier *copier,
                                         const wrf_output_request *request, pileus_error *error) {
    output_reopen_alone(copier->output);
    define_copies(copier, request, true);
    output_must(copier->output, netcdf_seal(copier->output->nc));
    return write_copies(copier, request, true, error);
}

/* All but the strings, whose number it gives. */
static int define_contents(const wrf_copier *copier, const wrf_output_request *request) {
    define_attributes(copier, request);
    const int strings = define_copies(copier, request, false);
    const wrf_results written = written_results(request);
    for (int r = 0; r < written.count; r++)
        define_result(copier, &written.row[r]);
    output_must(copier->output, netcdf_seal(copier->output->nc));
    return strings;
}

/* The library reads names and attributes that it will not write, so the header is first defined in
 * memory. */
static pileus_status rehearse(const wrf_output_request *request, const rank_team *team,
                              pileus_error *error) {
    int result = NC_NOERR;
    netcdf_output output = {.team = team, .first_failure = &result};
    output_must(&output, nc_create("pileus-rehearsal", NC_NETCDF4 | NC_DISKLESS, &output.nc));
    wrf_copier copier;
    pileus_status status = wrf_copy_start(&copier, request->input, &output, error);
    if (status == PILEUS_OK)
        define_contents(&copier, request);
    output_must(&output, nc_close(output.nc));
    if (result != NC_NOERR)
        status = FAIL(error, PILEUS_ERROR_INPUT,
                      "%s has a name or an attribute that NetCDF-4 cannot hold (%s); if it is "
                      "damaged, copy it again",
                      request->input->path, nc_strerror(result));
    return team_agree(team, status, error);
}

pileus_status wrf_output_check(const wrf_output_request *request, const rank_team *team,
                               pileus_error *error) {
    TRY(team_agree(team, team->rank == 0 ? check_place(request, error) : PILEUS_OK, error));
    TRY(rehearse(request, team, error));
    name_what_is_left_out(request, team->messages);
    return PILEUS_OK;
}

static pileus_status write_contents(const wrf_output_request *request, const model_patch *patch,
                                    netcdf_output *output, pileus_error *error) {
    wrf_copier copier;
    TRY(wrf_copy_start(&copier, request->input, output, error));
    const int strings = define_contents(&copier, request);
    output_end_definitions(output, copier.axis_dimension[DIM_TIME]);
    const wrf_results written = written_results(request);
    for (int r = 0; r < written.count; r++)
        TRY(write_result(&copier, &written.row[r], patch, error));
    TRY(write_copies(&copier, request, false, error));
    output_close(output);
    const bool has_more = strings > 0 && output->team->rank == 0;
    return team_agree(output->team,
                      has_more ? write_strings_alone(&copier, request, error) : PILEUS_OK, error);
}

pileus_status wrf_write(const wrf_output_request *request, const model_patch *patch,
                        const rank_team *team, pileus_error *error) {
    netcdf_output output;
    pileus_status status = output_create(&output, team, request->path, request->abandon, error);
    THEN(status, write_contents(request, patch, &output, error));
    if (status == PILEUS_OK)
        return output_commit(&output, error);
    output_discard(&output);
    return status;
}
