/* Predicts the host memory of a job. */
#include <math.h>
#include <sys/stat.h>

#include "base/common.h"
#include "src/cli/submit/submit.h"
#include "src/output/history/history.h"
#include "src/storm/model.h"
#include "src/storm/placement/rates.h"

static const double MOST_ENTRIES_ANALYSED = 3e7;

/* A rank holds a frame of the history until it is written, and it may not compress. */
static double frame_bytes(const storm_case *storm) {
    run_output history = {.storm = storm};
    return variables_choose(storm, &history.variables, NULL) == PILEUS_OK
               ? 2.0 * history_likely_bytes(&history)
               : 0.0;
}

/* Unless a run insists on GPUs, it checks that the hosts could hold the whole model. A benchmark,
 * which has no output folder, also runs the model on them. */
memory_need memory_of_storm(const job_command *job, const storm_case *storm) {
    const cli_options *options = &job->options;
    const double ranks = job->shape.ranks,
                 columns = (double)storm->x.cells * storm->y.cells / ranks,
                 modes = storm_domain(storm, WORK_MODES).ny / ranks;
    const bool may_go_back = job->shape.gpus > 0 && options->hardware.device == PILEUS_DEVICE_AUTO;
    const bool insists =
        job->shape.gpus > 0 && options->output && options->hardware.device == PILEUS_DEVICE_GPU;
    const double for_output = options->output ? frame_bytes(storm) / ranks : 0.0;
    return (memory_need){
        storm_host_bytes(storm, columns, modes, insists, false),
        storm_host_bytes(storm, columns, ceil(modes), insists || may_go_back, may_go_back) +
            for_output};
}

memory_need memory_of_microphysics(const job_command *job, const wrf_output_request *output) {
    const cli_options *options = &job->options;
    const domain_size size = output->input->size;
    bool is_added[MOST_MP_ARRAYS];
    const double patch =
        patch_peak_bytes(output->scheme, options->output ? wrf_output_extras(output, is_added) : 0,
                         (double)size.nx * size.ny / job->shape.ranks, size.nz);
    if (options->output) /* the balancer may give a rank more than its even share */
        return (memory_need){patch, patch * 4.0 / 3.0};
    const double tiles = (double)options->tile_x * options->tile_y;
    const double bandwidth_test = 256e6 / GREATER(job->shape.node_ranks, 1);
    return (memory_need){patch * (1.0 + 1.6 * tiles), patch * (1.0 + 2.0 * tiles) + bandwidth_test};
}

bool memory_can_analyse(double entries) {
    return entries <= MOST_ENTRIES_ANALYSED;
}

/* The solver's memory if it ran on one rank; 0 if that is not known. */
static double solver_bytes(const cli_options *options, const pileus_sparse *matrix,
                           const int32_t *order) {
    struct stat saved;
    if (options->factors)
        return stat(options->factors, &saved) == 0 ? (double)saved.st_size : 0.0;
    if (!memory_can_analyse((double)matrix_entries(matrix)))
        return 0.0;
    const pileus_options one_core = {.device = PILEUS_DEVICE_CPU, .threads = 1};
    pileus_lu_options settings = options->lu;
    settings.given_order = order;
    pileus_context *context = NULL;
    pileus_lu *lu = NULL;
    pileus_status status = pileus_context_create(&one_core, &context, NULL);
    THEN(status, pileus_lu_create(context, &settings, &lu, NULL));
    THEN(status, pileus_lu_analyse(lu, matrix, NULL));
    const double bytes = status == PILEUS_OK ? pileus_lu_get_report(lu)->predicted_bytes : 0.0;
    pileus_lu_destroy(lu);
    pileus_context_destroy(context);
    return bytes;
}

/* Every rank holds the system, and several times the matrix while it reads and analyses it. Delayed
 * pivots, shared fronts and threads make the factors take more than the analysis says. */
memory_need memory_of_system(const job_command *job, const pileus_sparse *matrix,
                             int64_t right_sides, const int32_t *order) {
    const double share = solver_bytes(&job->options, matrix, order) / job->shape.ranks;
    const double entries = matrix_bytes(matrix->n, (double)matrix_entries(matrix)),
                 vectors = 2.0 * sizeof(double) * matrix->n * (double)GREATER(right_sides, 1);
    if (share == 0.0)
        return (memory_need){0.0, 0.0};
    return (memory_need){entries + vectors + share, 6.0 * entries + 2.0 * (vectors + share)};
}
