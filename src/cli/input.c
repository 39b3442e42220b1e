#include "src/cli/input.h"

#include "base/memory.h"
#include "src/balance/partition.h"
#include "src/cli/options/scheme_keys.h"
#include "src/cli/process/session.h"
#include "src/cli/report.h"
#include "src/wrf/file.h"
#include "src/wrf/read.h"
#include "src/wrf/scheme.h"

static pileus_status open_with_scheme(wrf_input *input, pileus_error *error) {
    const cli_options *options = input->options;
    wrf_file *file = &input->file;
    input->scheme = options->scheme ? options->scheme : scheme_at(0);
    TRY(options->inputs[0] ? wrf_open(file, options->inputs[0], options->time, error)
                           : wrf_open_sample(file, input->scheme, options->time, error));
    if (!options->scheme)
        input->scheme = wrf_usual_scheme(file);
    TRY(keys_choose_hail(options, input->scheme, &input->settings.hail, error));
    if (input->settings.hail == HAIL_AS_USUAL)
        TRY(wrf_read_hail(file, input->scheme, &input->settings.hail, error));
    return keys_set_parameters(options, input->scheme, &input->settings, error);
}

pileus_status input_open(wrf_input *input, const cli_options *options, const rank_team *team,
                         pileus_error *error) {
    *input = (wrf_input){.options = options, .team = team, .settings = options->settings};
    wrf_file *file = &input->file;
    TRY(team_agree(team, open_with_scheme(input, error), error));
    const double nx = (double)file->size.nx * options->tile_x,
                 ny = (double)file->size.ny * options->tile_y;
    if (nx > 1 << 30 || ny > 1 << 30)
        return BAD_INPUT(error, "--tile %dx%d makes %.0f x %.0f columns; the limit is 2^30 a side",
                         options->tile_x, options->tile_y, nx, ny);
    input->tiled = (domain_size){(int)nx, (int)ny, file->size.nz};
    const double own = wrf_number(file, NC_GLOBAL, "DT", 0.0);
    if (input->settings.dt == 0.0f)
        input->settings.dt = own >= 1e-6 && own <= (double)MP_MAX_DT ? (float)own : 6.0f;
    return PILEUS_OK;
}

void input_close(wrf_input *input) {
    patch_free(&input->patch);
    wrf_close(&input->file);
}

static pileus_status create_own_patch(wrf_input *input, pileus_error *error) {
    AUTO_FREE column_box *boxes = NULL;
    TRY(ALLOCATE(boxes, input->team->size, error));
    partition_even(input->file.size, input->team->size, boxes);
    return patch_create(&input->patch, input->scheme, input->file.size, boxes[input->team->rank],
                        error);
}

/* An earlier run's parameters, like its step, are a record and not a setting. */
static void notice_earlier_parameters(const wrf_input *input) {
    text_value earlier;
    wrf_text(&input->file, NC_GLOBAL, PARAMETERS_ATTRIBUTE, earlier.text, sizeof earlier.text);
    if (earlier.text[0] && input->options->set_count == 0)
        tell_notice(input->team->messages,
                    "%s was made with %s; this run takes the defaults, as it has no --set",
                    input->file.path, earlier.text);
}

pileus_status input_read(wrf_input *input, const rank_hardware *hardware, int extra, double copies,
                         pileus_error *error) {
    const microphysics_scheme *scheme = input->scheme;
    const rank_team *team = input->team;
    wrf_file *file = &input->file;
    const domain_size size = file->size;
    const text_value what = formatted("the grid of %s (%d x %d x %d%s)", file->path, size.nx,
                                      size.ny, size.nz, copies > 3.0 ? ", tiled" : "");
    const double bytes =
        copies * patch_peak_bytes(scheme, extra, (double)size.nx * size.ny / team->size, size.nz);
    TRY(resources_check_memory(team, bytes, 0.0, what.text, error));
    TRY(team_agree(team, create_own_patch(input, error), error));
    TRY(team_agree(team, wrf_read_patch(file, &input->patch, hardware->request.threads, error),
                   error));
    TRY(team_agree(team, wrf_supply_numbers(file, &input->patch, &input->settings, error), error));
    double gap = 0.0;
    TRY(team_agree(team, wrf_theta_gap(file, &input->patch, &gap, error), error));
    file->theta_gap = team_max(team, gap);
    wrf_give_notices(file, scheme, team->messages);
    wrf_name_supplied_numbers(file, scheme, team->messages);
    notice_earlier_parameters(input);
    wrf_warn_of_imbalance(file, &input->patch, team->messages);
    return PILEUS_OK;
}

wrf_output_request input_output_request(const wrf_input *input) {
    const cli_options *options = input->options;
    return (wrf_output_request){.input = &input->file,
                                .path = options->output,
                                .diagnostics = options->diagnostics,
                                .rates = options->process_rates,
                                .scheme = input->scheme,
                                .settings = input->settings,
                                .steps = options->steps,
                                .abandon = team_abandon};
}

text_value input_scheme_text(const wrf_input *input) {
    const microphysics_scheme *scheme = input->scheme;
    const bool hail = microphysics_has_hail(scheme, input->settings.hail);
    const text_value name = formatted("%s%s", scheme->title,
                                      hail               ? " with hail"
                                      : scheme->hail_key ? " with graupel"
                                                         : ""),
                     parameters = wrf_parameters_text(scheme, &input->settings);
    return parameters.text[0] ? formatted("%s (%s)", name.text, parameters.text) : name;
}

void input_add_to_report(const wrf_input *input, json_t *report) {
    const wrf_file *file = &input->file;
    const microphysics_scheme *scheme = input->scheme;
    json_t *parameters = json_object();
    for (int p = 0; p < scheme->parameter_count; p++)
        if (input->settings.parameter[p] != 0.0f)
            json_object_set_new(parameters, scheme->parameters[p].name,
                                json_real((double)input->settings.parameter[p]));
    ADD_MEMBERS(report, "{s{so sI si si si s[ii]} ss si sb so}", "input", "path",
                report_text(file->path), "time", (json_int_t)file->time, "nx", file->size.nx, "ny",
                file->size.ny, "nz", file->size.nz, "tile", input->options->tile_x,
                input->options->tile_y, "scheme", scheme->name, "mp_physics", scheme->mp_physics,
                "hail", microphysics_has_hail(scheme, input->settings.hail), "parameters",
                parameters);
}
