/* Duff and Koster (2001): the assignment problem with costs -log2 |a|, by shortest augmenting
 * paths. The prices keep cost - row price - column price at 0 or above, and at 0 on the matching.
 * So 2^price is the scaling that makes matched entries 1, and no other entry larger. */
#include "linalg/analysis/matching.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "linalg/analysis/prices.h"
#include "linalg/analysis/scaling.h"
#include "linalg/analysis/transversal.h"

/* The searches may read each entry this many times on average, and a small matrix more. */
static const int64_t READS_PER_ENTRY = 100, FREE_READS = 20000000;

/* A diagonal within 2^this of the matching, after scaling, keeps a symmetric pattern symmetric. */
static const double TOLERATED_SLACK = 3.0;

enum { UNREACHED = -1, SETTLED = -2 };

typedef struct row_state {
    double price, distance;
    int via;   /* the column from which it was reached */
    int place; /* in the heap, or one of the above */
} row_state;

typedef struct assignment {
    const pileus_sparse *matrix;
    lu_matching matching;
    price_list prices; /* those of the rows move into `rows` */
    row_state *rows;
    int *heap, *reached; /* rows */
    int heap_count, reached_count;
    int64_t reads_left;
} assignment;

static void heap_put(assignment *work, int place, int row) {
    work->heap[place] = row;
    work->rows[row].place = place;
}

static void heap_raise(assignment *work, int row) {
    const row_state *rows = work->rows;
    int place = rows[row].place == UNREACHED ? work->heap_count++ : rows[row].place;
    for (; place > 0 && rows[work->heap[(place - 1) / 2]].distance > rows[row].distance;
         place = (place - 1) / 2)
        heap_put(work, place, work->heap[(place - 1) / 2]);
    heap_put(work, place, row);
}

static int heap_take(assignment *work) {
    const row_state *rows = work->rows;
    const int nearest = work->heap[0], last = work->heap[--work->heap_count];
    int place = 0;
    while (place < work->heap_count / 2) {
        int child = 2 * place + 1;
        child += child + 1 < work->heap_count &&
                 rows[work->heap[child + 1]].distance < rows[work->heap[child]].distance;
        if (rows[work->heap[child]].distance >= rows[last].distance)
            break;
        heap_put(work, place, work->heap[child]);
        place = child;
    }
    heap_put(work, place, last);
    work->rows[nearest].place = SETTLED;
    return nearest;
}

static double slack(const assignment *work, int64_t k, int column) {
    return work->prices.cost[k] - work->rows[work->matrix->row[k]].price -
           work->prices.column[column];
}

typedef struct path_end {
    int row;
    double length;
} path_end;

static void scan_column(assignment *work, int column, double distance, path_end *end) {
    const int64_t *start = work->matrix->column_start;
    work->reads_left -= start[column + 1] - start[column];
    for (int64_t k = start[column]; k < start[column + 1]; k++) {
        const int i = work->matrix->row[k];
        row_state *row = &work->rows[i];
        const double through = distance + GREATER(slack(work, k, column), 0.0);
        if (!(through < end->length && through < row->distance) || row->place == SETTLED)
            continue;
        if (isinf(row->distance))
            work->reached[work->reached_count++] = i;
        row->distance = through;
        row->via = column;
        if (work->matching.column_of_row[i] == UNMATCHED)
            *end = (path_end){i, through};
        else
            heap_raise(work, i);
    }
}

static bool augment_from(assignment *work, int start) {
    const lu_matching *matching = &work->matching;
    path_end end = {UNMATCHED, INFINITY};
    work->heap_count = work->reached_count = 0;
    scan_column(work, start, 0.0, &end);
    while (work->heap_count > 0 && work->rows[work->heap[0]].distance < end.length) {
        const int i = heap_take(work);
        scan_column(work, matching->column_of_row[i], work->rows[i].distance, &end);
    }
    if (end.row == UNMATCHED)
        return false;
    work->prices.column[start] += end.length;
    for (int k = 0; k < work->reached_count; k++) {
        row_state *row = &work->rows[work->reached[k]];
        if (row->place == SETTLED) {
            row->price -= end.length - row->distance;
            work->prices.column[matching->column_of_row[work->reached[k]]] +=
                end.length - row->distance;
        }
        row->distance = INFINITY;
        row->place = UNREACHED;
    }
    for (int i = end.row; i != UNMATCHED;) {
        const int column = work->rows[i].via, given_up = matching->row_of_column[column];
        matching_join(matching, i, column);
        i = given_up;
    }
    return true;
}

/* The place of the column's diagonal entry, or -1. */
static int64_t find_diagonal(const pileus_sparse *matrix, int j) {
    for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++)
        if (matrix->row[k] == j)
            return k;
    return -1;
}

/* Matches those whose slack is within the limit, and tells whether that was all of them. */
static bool match_diagonal(const assignment *work, double most_slack, bool for_real) {
    bool all = true;
    for (int j = 0; j < work->matrix->n; j++) {
        const int64_t k = find_diagonal(work->matrix, j);
        const bool suits = k >= 0 && slack(work, k, j) <= most_slack;
        if (suits && for_real)
            matching_join(&work->matching, j, j);
        all &= suits;
    }
    return all;
}

static void weigh_columns(const assignment *work, double *column_weight) {
    double least = INFINITY, most = -INFINITY;
    for (int j = 0; j < work->matrix->n; j++) {
        least = LESSER(least, work->prices.column[j]);
        most = GREATER(most, work->prices.column[j]);
    }
    if (!scales_are_credible(most - least, work->prices.cost_span))
        return;
    for (int j = 0; j < work->matrix->n; j++)
        column_weight[j] = ldexp(1.0, (int)lround(work->prices.column[j] - 0.5 * (least + most)));
}

static pileus_status assign(assignment *work, double *column_weight, pileus_error *error) {
    const pileus_sparse *matrix = work->matrix;
    const int n = matrix->n;
    TRY(prices_find(matrix, &work->prices, error));
    TRY(ALLOCATE_UNSET(work->rows, n, error));
    TRY(ALLOCATE_UNSET(work->heap, 3 * (int64_t)n, error));
    work->reached = work->heap + n;
    work->matching.column_of_row = work->reached + n;
    memset(work->matching.row_of_column, UNMATCHED, (size_t)n * sizeof(int));
    memset(work->matching.column_of_row, UNMATCHED, (size_t)n * sizeof(int));
    for (int i = 0; i < n; i++)
        work->rows[i] = (row_state){work->prices.row[i], INFINITY, UNMATCHED, UNREACHED};
    match_diagonal(work, 1e-12, true);
    for (int j = 0; j < n; j++)
        if (work->matching.row_of_column[j] == UNMATCHED &&
            (work->reads_left < 0 || !augment_from(work, j)))
            return transversal_complete(matrix, &work->matching, error);
    if (match_diagonal(work, TOLERATED_SLACK, false))
        match_diagonal(work, TOLERATED_SLACK, true);
    weigh_columns(work, column_weight);
    return PILEUS_OK;
}

/* Each diagonal entry is the largest of its column, and of much the same size as the others. */
static bool is_well_posed(const pileus_sparse *matrix) {
    double least = INFINITY, most = 0.0;
    for (int j = 0; j < matrix->n; j++) {
        const int64_t at = find_diagonal(matrix, j);
        if (at < 0)
            return false;
        const double diagonal = matrix->value ? fabs(matrix->value[at]) : 1.0;
        for (int64_t k = matrix->column_start[j]; matrix->value && k < matrix->column_start[j + 1];
             k++)
            if (fabs(matrix->value[k]) > diagonal)
                return false;
        least = LESSER(least, diagonal);
        most = GREATER(most, diagonal);
    }
    return least > most / 4.0;
}

pileus_status matching_find(const pileus_sparse *matrix, int *row_of_column, double *column_weight,
                            pileus_error *error) {
    for (int j = 0; j < matrix->n; j++) {
        row_of_column[j] = j;
        column_weight[j] = 1.0;
    }
    if (is_well_posed(matrix))
        return PILEUS_OK;
    assignment work = {.matrix = matrix,
                       .matching = {.row_of_column = row_of_column},
                       .reads_left =
                           FREE_READS + READS_PER_ENTRY * matrix->column_start[matrix->n]};
    const pileus_status status = assign(&work, column_weight, error);
    prices_free(&work.prices);
    free(work.rows);
    free(work.heap);
    return status;
}
