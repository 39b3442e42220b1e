/* The members of lu_device, on a real or a simulated GPU, with no matching, scaling or refinement
 * to cover for them. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "gpu/lu/state.h"
#include "tests/gpu/lu/device_run.h"

static bool is_simulated;

/* Partial pivoting among the summed rows bounds L by 1 there, and by 1 / THRESHOLD elsewhere. */
static void check_multipliers(const lu_block *block) {
    const double *value = block->values[SIDE_L];
    double excess = 0.0;
    for (size_t k = 0; k < triangle_values(block->pivots); k++)
        excess = fmax(excess, fabs(*value++));
    for (int j = 0; j < block->pivots; j++)
        for (int i = block->pivots; i < block->listed + block->border_count; i++)
            excess = fmax(excess, fabs(*value++) * (i < block->listed ? 1.0 : THRESHOLD));
    if (excess > 1.0 + 1e-15)
        CHECK(false, "a multiplier is %g times its bound", excess);
}

static void check_solves(device_run *run, const pileus_sparse *matrix, int count, int side,
                         bool in_halves) {
    const size_t values = (size_t)matrix->n * (size_t)count;
    const int *vertex = run->analysis.tree.vertex;
    double *b = NULL;
    uint64_t seed = 7;
    MUST(ALLOCATE(b, 3 * values, &test_error));
    const lu_vectors vectors = {matrix->n, count, side, b + values, b + 2 * values};
    for (size_t i = 0; i < values; i++)
        vectors.y[i] = b[(size_t)(vertex[i / count] * count) + i % count] = next_random(&seed);
    for (int kind = in_halves ? SWEEP_FORWARD : SWEEP_BOTH;
         kind <= (in_halves ? SWEEP_BACKWARD : SWEEP_BOTH); kind++) {
        bool done = false;
        MUST(run->device.sweep(run->device.state, &run->factors, kind, &vectors, &done,
                               &test_error));
        CHECK(done, "the device declined");
    }
    for (size_t i = 0; i < values; i++)
        vectors.y[(size_t)(vertex[i / count] * count) + i % count] = vectors.x[i];
    for (int v = 0; v < count; v++) {
        const double error = backward_error_of(matrix, side == SIDE_U, b + v, vectors.y + v, count);
        CHECK(error < UNREFINED_ERROR, "vector %d of %d, side %d: %g", v, count, side, error);
    }
    free(b);
}

static void check_factors(pileus_sparse matrix, pileus_ordering method) {
    for (int uses_cublas = 0; uses_cublas < 2; uses_cublas++) {
        device_run run;
        open_device(&run, uses_cublas);
        factor_on_device(&run, &matrix, method);
        REQUIRE(!run.progress.is_pending[run.analysis.tree.count - 1] && run.factors.count == 1);
        for (int64_t b = 0; b < run.factors.segments->count; b++)
            check_multipliers(&run.factors.segments->blocks[b]);
        if (uses_cublas) /* the sweep then uploads the host's copy */
            run.device.forget(run.device.state);
        check_solves(&run, &matrix, uses_cublas ? 1 : 6, SIDE_L, false);
        check_solves(&run, &matrix, uses_cublas ? 5 : 1, SIDE_U, true);
        close_device(&run);
    }
    matrix_free(&matrix);
}

static void a_grid_is_factored_and_swept(void) {
    check_factors(cube_matrix(is_simulated ? 8 : 40), PILEUS_ORDERING_METIS);
}

static void fronts_of_every_shape_swap_rows(void) {
    const int orders[] = {1, 2, 13, 14, 29, 30, 61, 62, 64, 65, 97, is_simulated ? 520 : 2500, 33};
    check_factors(bordered_matrix(orders, COUNT_OF(orders), 3), PILEUS_ORDERING_GIVEN);
}

/* So deep that factors come down while levels are still being queued. */
static void a_chain_has_a_level_for_each_front(void) {
    pileus_sparse matrix;
    MUST(matrix_of_grid((grid_size){2, {700, 1, 1}}, &matrix, &test_error));
    check_factors(matrix, PILEUS_ORDERING_GIVEN);
}

static double largest_difference(const double *a, const double *b, ptrdiff_t b_step, int count) {
    double largest = 0.0;
    for (int i = 0; i < count && !isnan(largest); i++)
        largest = fabs(a[i] - b[i * b_step]) <= largest ? largest : fabs(a[i] - b[i * b_step]);
    return largest;
}

static double entry_in(const lu_block *block, int side, int i, int j) {
    const int pivots = block->pivots;
    return block->values[side][i < pivots ? j * pivots - j * (j + 1) / 2 + i
                                          : (int)triangle_values(pivots) + j * block_rest(block) +
                                                i - pivots];
}

/* By the definition in lu_vectors, for one vector and L going forward. */
static void sweep_on_host(const lu_segment *segment, double *y, double *x) {
    for (const lu_block *block = segment->blocks; block < segment->blocks + segment->count; block++)
        for (int j = 0; j < block->pivots; j++)
            for (int i = j + 1; i < block->pivots + block_rest(block); i++)
                y[block_id_at(block, SIDE_L, i)] -=
                    entry_in(block, SIDE_L, i, j) * y[block_id_at(block, SIDE_L, j)];
    for (int64_t b = segment->count - 1; b >= 0; b--) {
        const lu_block *block = &segment->blocks[b];
        for (int j = block->pivots - 1; j >= 0; j--) {
            double sum = y[block_id_at(block, SIDE_L, j)];
            for (int i = j + 1; i < block->pivots + block_rest(block); i++)
                sum -= entry_in(block, SIDE_U, i, j) * x[block_id_at(block, SIDE_U, i)];
            x[block_id_at(block, SIDE_U, j)] = sum * entry_in(block, SIDE_U, j, j);
        }
    }
}

/* As on a rank that has only some of the blocks: the other ids take products, and give values. */
static void check_partial_sweeps(device_run *run, int count) {
    enum { MOST = 256, MOST_VECTORS = 3 };
    const int n = run->analysis.tree.n;
    double y[MOST_VECTORS * MOST] = {0}, x[MOST_VECTORS * MOST] = {0},
                            host_y[MOST_VECTORS][MOST] = {{0}}, host_x[MOST_VECTORS][MOST] = {{0}};
    uint64_t seed = 9;
    REQUIRE(n <= MOST && count <= MOST_VECTORS);
    for (int k = 0; k < n * count; k++) {
        y[k] = host_y[k % count][k / count] = next_random(&seed);
        x[k] = host_x[k % count][k / count] = next_random(&seed);
    }
    bool done = false;
    for (int kind = SWEEP_FORWARD; kind <= SWEEP_BACKWARD; kind++)
        MUST(run->device.sweep(run->device.state, &run->factors, kind,
                               &(lu_vectors){n, count, SIDE_L, y, x}, &done, &test_error));
    for (int v = 0; v < count; v++) {
        for (int s = 0; s < run->factors.count; s++)
            sweep_on_host(&run->factors.segments[s], host_y[v], host_x[v]);
        CHECK(largest_difference(host_y[v], y + v, count, n) < 1e-11, "the forward sweep of %d", v);
        CHECK(largest_difference(host_x[v], x + v, count, n) < 1e-9, "the backward sweep of %d", v);
    }
}

/* In a small and in a large front, one column is far larger in the border than in the block. */
static void a_front_that_would_delay_is_left_with_its_ancestors(void) {
    const int orders[] = {10, 80, 12, 90, 5}, border = 6, weak_columns[] = {4, 10 + 80 + 12 + 50};
    pileus_sparse matrix = bordered_matrix(orders, COUNT_OF(orders), border);
    for (int w = 0; w < COUNT_OF(weak_columns); w++)
        matrix_writable(&matrix).value[matrix.column_start[weak_columns[w] + 1] - 1] = 1e5;
    device_run run;
    open_device(&run, false);
    factor_on_device(&run, &matrix, PILEUS_ORDERING_GIVEN);
    for (int node = 0; node < run.analysis.tree.count; node++) {
        const lu_node *front = &run.analysis.tree.nodes[node];
        const bool is_left = front->own == 10 || front->own == 90 || front->parent == NO_NODE;
        CHECK(run.progress.is_pending[node] == is_left && !run.progress.updates[node] == is_left,
              "the front with %d pivots", front->own);
    }
    check_partial_sweeps(&run, 1);
    check_partial_sweeps(&run, 3);
    close_device(&run);
    matrix_free(&matrix);
}

/* The three steps of lu_panel, for one column. */
static void apply_on_host(const lu_panel *panel, double *column) {
    for (int k = 0; k < panel->pivots; k++) {
        const double held = column[k];
        column[k] = column[panel->swaps[k]];
        column[panel->swaps[k]] = held;
    }
    for (int k = 0; k < panel->pivots; k++)
        for (int i = k + 1; i < panel->rows; i++)
            column[i] -= panel->values[i + k * panel->stride] * column[k];
}

/* More panels and targets than the device has slots and marks for. */
static void check_held_front(bool uses_cublas) {
    enum { ORDER = 211, COLUMNS = 75, NEAR = 9, STRIDE = 213, PANELS = 10, SUMMED = 190 };
    static double values[COLUMNS][STRIDE], expected[COLUMNS][STRIDE], lower[SUMMED][ORDER];
    static double upper[SUMMED][COLUMNS];
    uint64_t seed = 3;
    for (int k = 0; k < COLUMNS * STRIDE; k++)
        expected[k / STRIDE][k % STRIDE] = values[k / STRIDE][k % STRIDE] = next_random(&seed);
    lu_front front = {ORDER, SUMMED, COLUMNS, 0, values[0], STRIDE, NULL, NULL};
    device_run run;
    open_device(&run, uses_cublas);
    lu_device_state *state = run.device.state;
    REQUIRE(run.device.hold_front(state, &front));
    CHECK(!uses_cublas || state->blas, "cuBLAS did not load; is its folder in LD_LIBRARY_PATH?");
    int row = 0;
    for (int p = 0; p < PANELS; p++) {
        lu_panel panel = {row, ORDER - row, p == 1 ? 70 : p + 1, lower[0], ORDER, {0}, {0}};
        for (int k = 0; k < panel.pivots; k++) {
            panel.swaps[k] = k + (7 * k + p) % (SUMMED - row - k);
            for (int i = 0; i < panel.rows; i++)
                lower[k][i] = 0.1 * next_random(&seed);
        }
        run.device.apply_panel(state, &panel, (panel_target){0, NEAR, upper[row], COLUMNS}, true);
        run.device.apply_panel(
            state, &panel, (panel_target){NEAR, COLUMNS - NEAR, upper[row] + NEAR, COLUMNS}, false);
        for (int j = 0; j < COLUMNS; j++)
            apply_on_host(&panel, expected[j] + row);
        row += panel.pivots;
        if (p % 4 == 3)
            run.device.fetch_columns(state, &front, row, 0, NEAR);
        CHECK(p % 4 != 3 ||
                  largest_difference(&expected[1][row], &values[1][row], 1, ORDER - row) < 1e-13,
              "a column fetched after panel %d", p);
    }
    run.device.fetch_columns(state, &front, row, 0, COLUMNS);
    run.device.release_front(state);
    for (int j = 0; j < COLUMNS; j++)
        CHECK(largest_difference(expected[j], &upper[0][j], COLUMNS, row) < 1e-13 &&
                  largest_difference(&expected[j][row], &values[j][row], 1, STRIDE - row) < 1e-13,
              "column %d", j);
    close_device(&run);
}

static void a_held_front_gets_its_panels(void) {
    check_held_front(false);
    check_held_front(true);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(a_grid_is_factored_and_swept),
                               TEST(fronts_of_every_shape_swap_rows),
                               TEST(a_chain_has_a_level_for_each_front),
                               TEST(a_front_that_would_delay_is_left_with_its_ancestors),
                               TEST(a_held_front_gets_its_panels)};
    return find_gpu(&is_simulated) ? suite_run(tests, COUNT_OF(tests), argc, argv) : SKIPPED;
}
