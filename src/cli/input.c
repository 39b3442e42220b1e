#include "src/cli/input.h"

#include <stdlib.h>

#include "base/memory.h"
#include "src/balance/partition.h"
#include "src/cli/report.h"
#include "src/wrf/file.h"
#include "src/wrf/read.h"

pileus_status input_open(const cli_options *options, const rank_team *team, wrf_file *file,
                         pileus_error *error) {
    const char *path = options->inputs[0];
    return team_agree(team,
                      path ? wrf_open(file, path, options->time, error)
                           : wrf_open_sample(file, options->time, error),
                      error);
}

static pileus_status create_own_patch(const microphysics_scheme *scheme, domain_size size,
                                      const rank_team *team, model_patch *patch,
                                      pileus_error *error) {
    column_box *boxes = NULL;
    TRY(ALLOCATE(boxes, team->size, error));
    partition_even(size, team->size, boxes);
    const pileus_status status = patch_create(patch, scheme, size, boxes[team->rank], error);
    free(boxes);
    return status;
}

pileus_status input_read(wrf_file *file, const microphysics_scheme *scheme, const rank_team *team,
                         const rank_hardware *hardware, double copies, model_patch *patch,
                         pileus_error *error) {
    const domain_size size = file->size;
    pileus_error what;
    error_set(&what, "the grid of %s (%d x %d x %d%s)", file->path, size.nx, size.ny, size.nz,
              copies > 3.0 ? ", tiled" : "");
    const double bytes =
        copies * patch_peak_bytes(scheme, (double)size.nx * size.ny / team->size, size.nz);
    TRY(team_agree(team, resources_check_memory(team, bytes, 0.0, what.message, error), error));
    TRY(team_agree(team, create_own_patch(scheme, size, team, patch, error), error));
    TRY(team_agree(team, wrf_read_patch(file, patch, hardware->request.threads, error), error));
    double gap = 0.0;
    TRY(team_agree(team, wrf_theta_gap(file, patch, &gap, error), error));
    file->theta_gap = team_max(team, gap);
    wrf_give_notices(file, scheme, team->messages);
    wrf_warn_of_imbalance(file, patch, team->messages);
    return PILEUS_OK;
}

microphysics_settings input_settings(const cli_options *options, const wrf_file *file) {
    microphysics_settings settings = options->settings;
    const double own = wrf_number(file, NC_GLOBAL, "DT", 0.0);
    if (settings.dt == 0.0f)
        settings.dt = own >= 1e-6 && own <= (double)MP_MAX_DT ? (float)own : 6.0f;
    return settings;
}

pileus_status input_tiled_size(const cli_options *options, const wrf_file *file, domain_size *size,
                               pileus_error *error) {
    const double nx = (double)file->size.nx * options->tile_x,
                 ny = (double)file->size.ny * options->tile_y;
    if (nx > 1 << 30 || ny > 1 << 30)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--tile %dx%d makes %.0f x %.0f columns; the limit is 2^30 a side",
                    options->tile_x, options->tile_y, nx, ny);
    *size = (domain_size){(int)nx, (int)ny, file->size.nz};
    return PILEUS_OK;
}

json_t *input_to_json(const cli_options *options, const wrf_file *file) {
    return json_pack("{so sI si si si s[ii]}", "path", report_text(file->path), "time",
                     (json_int_t)file->time, "nx", file->size.nx, "ny", file->size.ny, "nz",
                     file->size.nz, "tile", options->tile_x, options->tile_y);
}
