/* Matching, ordering and the tree, against plain and slow ways of finding the same. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "linalg/analysis/matching.h"
#include "linalg/analysis/ordering.h"
#include "linalg/analysis/transversal.h"
#include "linalg/factor/assembly.h"
#include "tests/linalg/samples.h"

enum { SMALL = 7, MEDIUM = 90 };

static double best_product(const double *array, int column, unsigned rows_taken) {
    double best = column == SMALL ? 1.0 : 0.0;
    for (int i = 0; i < SMALL && column < SMALL; i++)
        if (!(rows_taken >> i & 1U) && array[i * SMALL + column] != 0.0)
            best = fmax(best, fabs(array[i * SMALL + column]) *
                                  best_product(array, column + 1, rows_taken | 1U << i));
    return best;
}

static double product_of(const double *array, const int *row_of_column) {
    double product = 1.0;
    unsigned rows = 0;
    for (int j = 0; j < SMALL; j++) {
        product *= fabs(array[row_of_column[j] * SMALL + j]);
        rows |= 1U << row_of_column[j];
    }
    return rows == (1U << SMALL) - 1 ? product : -1.0;
}

static void the_matching_has_the_largest_product(void) {
    int singular = 0;
    for (int seed = 0; seed < 300; seed++) {
        double *array = sample_values(SMALL * SMALL, (uint64_t)seed), weights[SMALL];
        for (int k = 0; k < SMALL * SMALL;
             k++) /* a diagonal that is nearly as good would be kept */
            array[k] = array[k] > 0.1 && k > 0 ? pow(1e8, array[k]) : 0.0;
        pileus_sparse matrix = sample_of_array(SMALL, array);
        int rows[SMALL], columns[SMALL];
        const double best = best_product(array, 0, 0);
        const pileus_status expected = best > 0.0 ? PILEUS_OK : PILEUS_ERROR_SINGULAR;
        singular += best == 0.0;
        if (CHECK(matching_find(&matrix, rows, weights, &test_error) == expected, "seed %d",
                  seed) &&
            best > 0.0) {
            CHECK_NEAR(product_of(array, rows), best, 1e-12);
            for (int k = 0; k < SMALL * SMALL; k++) {
                const double *row = array + rows[k / SMALL] * SMALL;
                CHECK(row[k % SMALL] * weights[k % SMALL] <=
                          2.001 * row[k / SMALL] * weights[k / SMALL],
                      "seed %d", seed);
            }
        }
        memset(rows, UNMATCHED, sizeof rows);
        memset(columns, UNMATCHED, sizeof columns);
        CHECK(transversal_complete(&matrix, &(lu_matching){rows, columns}, &test_error) ==
                      expected &&
                  (best == 0.0 || product_of(array, rows) > 0.0),
              "seed %d", seed);
        matrix_free(&matrix);
        free(array);
    }
    CHECK(singular > 20 && singular < 200, "%d were singular", singular);
}

static void an_empty_row_is_named(void) {
    pileus_sparse matrix = sample_of_array(3, (double[]){1, 2, 3, 0, 9, 0, 4, 5, 6});
    matrix_writable(&matrix).value[3] = 0.0; /* a stored zero is no entry */
    int rows[3];
    double weights[3];
    CHECK(matching_find(&matrix, rows, weights, &test_error) == PILEUS_ERROR_SINGULAR,
          "it was matched");
    CHECK_HAS(test_error.message,
              "structurally singular, of rank 2 at most: row 2 (from 1) has no");
    matrix_free(&matrix);
}

/* Eliminates on an array, in the tree's order. Each column's fill must lie in its node's front. */
static int64_t check_fronts(const lu_graph *graph, const lu_tree *tree) {
    bool filled[MEDIUM][MEDIUM] = {{false}};
    int id_of[MEDIUM];
    int64_t zeros = 0;
    for (int id = 0; id < MEDIUM; id++)
        id_of[tree->vertex[id]] = id;
    for (int v = 0; v < MEDIUM; v++)
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            filled[id_of[v]][id_of[graph->neighbour[e]]] = true;
    for (const lu_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        for (int j = node->first; j < node->first + node->own; j++) {
            int entries = 0, covered = 0;
            for (int i = j + 1; i < MEDIUM; i++) {
                entries += filled[j][i];
                for (int k = j + 1; k < MEDIUM; k++)
                    filled[i][k] |= filled[j][i] && filled[j][k];
            }
            for (int place = j + 1 - node->first; place < node->own + node->border; place++) {
                covered += filled[j][node_id_at(tree, node, place)];
                zeros += !filled[j][node_id_at(tree, node, place)];
            }
            CHECK(covered == entries, "column %d", j);
        }
        for (int64_t at = node->border_at; at < node->border_at + node->border; at++)
            CHECK(node_id_at(tree, &tree->nodes[node->parent], tree->place[at]) == tree->border[at],
                  "a place");
    }
    return zeros;
}

static void fronts_hold_the_fill(void) {
    for (int seed = 0; seed < 36; seed++) {
        pileus_sparse matrix = sample_matrix((sample_kind)(seed % FULL), MEDIUM, (uint64_t)seed);
        const merging_rule rule = {seed % 2 * 30, seed % 2 * 0.1,
                                   (own_order)(seed % 2 ? seed % 3 : 0)};
        lu_graph graph;
        lu_tree tree;
        int order[MEDIUM];
        pileus_ordering used;
        MUST(graph_of_matrix(&matrix, NULL, &graph, &test_error));
        MUST(ordering_find(&graph, (ordering_request){(pileus_ordering)(1 + seed / 12), NULL},
                           order, &used, &test_error));
        MUST(tree_build(&graph, order, rule, &tree, &test_error));
        CHECK((check_fronts(&graph, &tree) > 0) == seed % 2, "seed %d: only merging stores zeros",
              seed);
        tree_free(&tree);
        graph_free(&graph);
        matrix_free(&matrix);
    }
}

static pileus_lu_report analysed(const pileus_sparse *matrix, pileus_ordering ordering) {
    trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){.ordering = ordering});
    MUST(pileus_lu_analyse(solver.lu, matrix, &test_error));
    const pileus_lu_report report = *solver.report;
    trial_close(&solver);
    return report;
}

static void landmarks_beat_metis_on_grids(void) {
    pileus_sparse grids[] = {sample_grid(130, 100, 1), sample_grid(24, 22, 20)};
    for (int g = 0; g < COUNT_OF(grids); g++) {
        const pileus_lu_report chosen = analysed(&grids[g], PILEUS_ORDERING_AUTO),
                               metis = analysed(&grids[g], PILEUS_ORDERING_METIS);
        CHECK(chosen.ordering == PILEUS_ORDERING_LANDMARKS &&
                  chosen.predicted_flops < 0.85 * metis.predicted_flops,
              "%g against %g", chosen.predicted_flops, metis.predicted_flops);
        matrix_free(&grids[g]);
    }
}

/* A diagonal with `full` first rows and columns, whose entries are the larger. */
static pileus_sparse arrow(int n, int full) {
    pileus_sparse matrix;
    MUST(matrix_allocate(&matrix, n, (2 * full + 1) * (int64_t)n, &test_error));
    const matrix_arrays to = matrix_writable(&matrix);
    double *random = sample_values((2 * full + 1) * (int64_t)n, 3);
    for (int j = 0, count = 0; j < n; to.column_start[++j] = count)
        for (int k = 0; k < (j < full ? n : full + 1); k++, count++) {
            to.row[count] = j < full || k < full ? k : j;
            to.value[count] = to.row[count] == j ? 1.0 : 2.0 + random[count];
        }
    free(random);
    return matrix;
}

static void dense_rows_cost_only_their_length(void) {
    for (int full = 1; full <= 60; full += 59) {
        pileus_sparse matrix = arrow(full == 1 ? 30000 : 1500, full);
        const double entries = (double)matrix_entries(&matrix);
        trial solver = trial_open(1, PILEUS_ISA_BEST, (pileus_lu_options){0});
        MUST(trial_factor(&solver, &matrix));
        CHECK((double)solver.report->entries < 3 * entries, "%ld entries",
              (long)solver.report->entries);
        CHECK(solver.report->peak_bytes < 64 * entries + 400.0 * matrix.n, "%g bytes",
              solver.report->peak_bytes);
        CHECK(trial_error(&solver, &matrix, (pileus_lu_system){.count = 1}) < 1e-15, "%s",
              test_error.message);
        trial_close(&solver);
        matrix_free(&matrix);
    }
}

static void sizes_pass_32_bits(void) {
    const lu_front front = {.order = 46680, .summed = 46679, .columns = 46680};
    const lu_block block = {.pivots = 256, .listed = 256, .border_count = 20000000};
    CHECK(front_entries(46680, 46679) == 2179022399, "entries");
    CHECK(front_bytes(&front, 128) > (size_t)8 * 46680 * 46680, "bytes");
    CHECK(block_side_values(&block) == 5120032896, "values");
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(the_matching_has_the_largest_product),
                               TEST(an_empty_row_is_named),
                               TEST(fronts_hold_the_fill),
                               TEST(landmarks_beat_metis_on_grids),
                               TEST(dense_rows_cost_only_their_length),
                               TEST(sizes_pass_32_bits)};
    return suite_run(tests, COUNT_OF(tests), argc, argv);
}
