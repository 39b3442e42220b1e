/* Making a solver, and the checks that its steps share. */
#include "linalg/solver.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "linalg/matrix.h"
#include "pileus/lu_mpi.h"

static pileus_status resolve_options(pileus_lu_options *options, pileus_error *error) {
    if ((unsigned)options->ordering > PILEUS_ORDERING_GIVEN)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "options.ordering is %d, which is no pileus_ordering", (int)options->ordering);
    if (!(options->pivot_threshold >= 0.0 && options->pivot_threshold <= 1.0))
        return FAIL(error, PILEUS_ERROR_INPUT, "options.pivot_threshold is %g; it must be 0 to 1",
                    options->pivot_threshold);
    if (!(options->rank_rate >= 0.0) || isinf(options->rank_rate))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "options.rank_rate is %g; it must be finite, and 0 or more",
                    options->rank_rate);
    if (!(options->least_shared_flops >= 0.0))
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "options.least_shared_flops is %g; it must be 0 or more",
                    options->least_shared_flops);
    options->pivot_threshold = options->pivot_threshold > 0.0 ? options->pivot_threshold : 0.01;
    options->least_shared_flops =
        options->least_shared_flops > 0.0 ? options->least_shared_flops : 1e9;
    return PILEUS_OK;
}

pileus_status lu_solver_create(lu_host host, lu_device device, const pileus_lu_options *options,
                               pileus_lu **lu, pileus_error *error) {
    pileus_lu_options resolved = options ? *options : (pileus_lu_options){0};
    pileus_status status = resolve_options(&resolved, error);
    *lu = NULL;
    THEN(status, ALLOCATE(*lu, 1, error));
    if (status == PILEUS_OK)
        **lu = (pileus_lu){
            .host = host, .device = device, .options = resolved, .ranks = ranks_alone()};
    else if (device.state)
        device.destroy(device.state);
    return status;
}

void pileus_lu_destroy(pileus_lu *lu) {
    if (!lu)
        return;
    solver_drop_analysis(lu);
    if (lu->device.state)
        lu->device.destroy(lu->device.state);
    ranks_leave(&lu->ranks);
    free(lu);
}

pileus_status pileus_lu_share(pileus_lu *lu, MPI_Comm ranks, pileus_error *error) {
    if (!lu || ranks == MPI_COMM_NULL)
        return FAIL(error, PILEUS_ERROR_INPUT, "the solver or the communicator is null");
    solver_drop_analysis(lu);
    ranks_leave(&lu->ranks);
    lu->ranks = ranks_join(ranks);
    /* Ranks that differed in these would take different turns, and wait for each other. */
    pileus_lu_options first = lu->options;
    group_broadcast(solver_ranks(lu), &first, sizeof first, 0);
    lu->options.pivot_threshold = first.pivot_threshold;
    lu->options.accept_ill_conditioned = first.accept_ill_conditioned;
    lu->options.skip_condition = first.skip_condition;
    lu->options.least_shared_flops = first.least_shared_flops;
    return PILEUS_OK;
}

const pileus_lu_report *pileus_lu_get_report(const pileus_lu *lu) {
    return lu ? &lu->report : NULL;
}

void solver_drop_factors(pileus_lu *lu) {
    if (lu->device.state)
        lu->device.forget(lu->device.state);
    sweeper_free(&lu->sweeper);
    factors_free(&lu->factors);
    lu->is_factored = false;
}

void solver_drop_analysis(pileus_lu *lu) {
    solver_drop_factors(lu);
    analysis_free(&lu->analysis);
    mapping_free(&lu->mapping);
    lu->is_analysed = lu->is_careful = false;
}

static pileus_status check_matrix(const pileus_lu *lu, const pileus_sparse *matrix,
                                  pileus_error *error) {
    if (matrix && matrix->column_start && matrix->n == lu->n &&
        matrix->column_start[lu->n] == lu->entry_count && (matrix->row || lu->entry_count == 0) &&
        matrix_pattern_hash(matrix) == lu->pattern_hash)
        return matrix_check_values(matrix, error);
    TRY(matrix_check_pattern(matrix, error));
    return FAIL(error, PILEUS_ERROR_INPUT,
                "the matrix's pattern is not the one that was analysed, of order %d with %lld "
                "entries; analyse it again",
                lu->n, (long long)lu->entry_count);
}

pileus_status solver_check_matrix(const pileus_lu *lu, const pileus_sparse *matrix,
                                  pileus_error *error) {
    return group_agree(solver_ranks(lu), check_matrix(lu, matrix, error), error);
}

pileus_status solver_check_same(const pileus_lu *lu, uint64_t hash, pileus_error *error) {
    const lu_group *all = solver_ranks(lu);
    uint64_t first = hash;
    group_broadcast(all, &first, sizeof first, 0);
    return group_agree(all,
                       hash == first
                           ? PILEUS_OK
                           : FAIL(error, PILEUS_ERROR_INPUT,
                                  "ranks 0 and %d were given different input; each needs the same",
                                  all->rank),
                       error);
}

pileus_status solver_adopt_factors(pileus_lu *lu, pileus_error *error) {
    pileus_lu_report *report = &lu->report;
    double flops = 0.0;
    report->rank_entries = 0;
    for (int s = 0; s < lu->factors.count; s++)
        for (int64_t b = 0; b < lu->factors.segments[s].count; b++) {
            const lu_block *block = &lu->factors.segments[s].blocks[b];
            report->rank_entries +=
                front_entries(block->listed + block->border_count, block->pivots);
            flops += front_flops(block->listed + block->border_count, block->pivots);
        }
    report->rank_flops = flops;
    double sums[] = {(double)report->rank_entries, flops, report->rank_entries > 0};
    group_sum(solver_ranks(lu), sums, COUNT_OF(sums), EVERY_RANK);
    report->entries = (int64_t)sums[0];
    report->flops = sums[1];
    report->ranks_used = GREATER((int)sums[2], 1);
    lu->sweeper = (lu_sweeper){.factors = &lu->factors,
                               .numbering = &lu->analysis.numbering,
                               .ranks = &lu->ranks,
                               .device = lu->device.state ? &lu->device : NULL,
                               .host = lu->host};
    TRY(group_agree(solver_ranks(lu), sweeper_prepare(&lu->sweeper, error), error));
    lu->is_factored = true;
    return PILEUS_OK;
}
