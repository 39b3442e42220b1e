/* The solver's first step. Rank 0 makes the choices, and every rank builds the tree from them. */
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/timer.h"
#include "linalg/analysis/matching.h"
#include "linalg/analysis/ordering.h"
#include "linalg/forecast.h"
#include "linalg/matrix.h"
#include "linalg/solver.h"

static pileus_status choose(const pileus_lu *lu, const pileus_sparse *matrix, analysis_kind kind,
                            lu_choices *choices, lu_graph *graph, pileus_error *error) {
    const ordering_request request = {lu->options.ordering, kind == ANALYSIS_FIRST
                                                                ? lu->options.given_order
                                                                : lu->analysis.numbering.column};
    TRY(matching_find(matrix, choices->row_of_column, choices->column_weight, error));
    TRY(graph_of_matched(matrix, choices->row_of_column, graph, error));
    return ordering_find(graph, request, choices->order, &choices->ordering, error);
}

static pileus_status choose_for_all(const pileus_lu *lu, const pileus_sparse *matrix,
                                    analysis_kind kind, lu_choices *choices, lu_graph *graph,
                                    pileus_error *error) {
    const lu_group *all = solver_ranks(lu);
    const size_t n = (size_t)matrix->n;
    pileus_status status = choices_create(choices, matrix->n, error);
    if (all->rank == 0)
        THEN(status, choose(lu, matrix, kind, choices, graph, error));
    TRY(group_agree(all, status, error));
    group_broadcast(all, choices->row_of_column, n * sizeof(int), 0);
    group_broadcast(all, choices->order, n * sizeof(int), 0);
    group_broadcast(all, choices->column_weight, n * sizeof(double), 0);
    group_broadcast(all, &choices->ordering, sizeof choices->ordering, 0);
    return all->rank == 0 ? PILEUS_OK
                          : graph_of_matched(matrix, choices->row_of_column, graph, error);
}

static pileus_status map_to_ranks(pileus_lu *lu, pileus_error *error) {
    const lu_group *all = solver_ranks(lu);
    lu_mapping *mapping = &lu->mapping;
    mapping->ranks = all->size;
    TRY(group_agree(all, ALLOCATE(mapping->rate, all->size, error), error));
    const bool is_even = group_max(all, lu->options.rank_rate == 0.0) > 0.0;
    mapping->rate[all->rank] = is_even ? 1.0 : lu->options.rank_rate;
    group_sum(all, mapping->rate, (size_t)all->size, EVERY_RANK);
    return group_agree(
        all, mapping_find(mapping, &lu->analysis.tree, lu->options.least_shared_flops, error),
        error);
}

pileus_status solver_analyse(pileus_lu *lu, const pileus_sparse *matrix, analysis_kind kind,
                             pileus_error *error) {
    const bool is_careful = kind == ANALYSIS_CAREFUL;
    lu_choices choices;
    lu_graph graph = {0};
    lu_analysis analysis = {0};
    solver_drop_factors(lu);
    pileus_status status = choose_for_all(lu, matrix, kind, &choices, &graph, error);
    if (status != PILEUS_OK && kind != ANALYSIS_FIRST) { /* the earlier analysis remains */
        choices_free(&choices);
        graph_free(&graph);
        return status;
    }
    solver_drop_analysis(lu);
    THEN(status, analysis_build(matrix, &graph, &choices,
                                is_careful ? OWN_SHUFFLED : OWN_BY_CONTACT, &analysis, error));
    lu->analysis = analysis;
    lu->report.ordering = choices.ordering;
    choices_free(&choices);
    graph_free(&graph);
    status = group_agree(solver_ranks(lu), status, error);
    THEN(status, map_to_ranks(lu, error));
    if (status != PILEUS_OK) {
        solver_drop_analysis(lu);
        return status;
    }
    forecast_factors(lu, &lu->report);
    lu->is_analysed = true;
    lu->analysed_hash = matrix->value ? matrix_value_hash(matrix) : 0;
    lu->is_careful = is_careful;
    return PILEUS_OK;
}

pileus_status pileus_lu_analyse(pileus_lu *lu, const pileus_sparse *matrix, pileus_error *error) {
    const double started = timer_now();
    if (!lu)
        return FAIL(error, PILEUS_ERROR_INPUT, "the solver is NULL");
    pileus_status status = matrix_check_pattern(matrix, error);
    if (status == PILEUS_OK && matrix->value)
        status = matrix_check_values(matrix, error);
    TRY(group_agree(solver_ranks(lu), status, error));
    const uint64_t hash = matrix_pattern_hash(matrix);
    TRY(solver_check_same(lu, hash, error));
    lu->n = matrix->n;
    lu->entry_count = matrix->column_start[matrix->n];
    lu->pattern_hash = hash;
    lu->report = (pileus_lu_report){0};
    status = solver_analyse(lu, matrix, ANALYSIS_FIRST, error);
    lu->report.analyse.seconds = timer_now() - started;
    return status;
}
