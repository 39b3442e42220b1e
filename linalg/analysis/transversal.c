/* Pothen and Fan (1990): in each phase, disjoint depth-first searches from all free columns. */
#include "linalg/analysis/transversal.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"

typedef struct column_visit {
    int phase;     /* the latest in which it was reached */
    int came_from; /* the column before it on the path */
    int tried;     /* of its entries, in this phase */
    bool is_spent; /* none of its rows is free, and a matched row stays so */
} column_visit;

typedef struct search {
    const pileus_sparse *matrix;
    const lu_matching *matching;
    column_visit *visits;
    int phase;
} search;

static double size_of(const pileus_sparse *matrix, int64_t k) {
    return matrix->value ? fabs(matrix->value[k]) : 1.0;
}

/* The largest entry's, for want of a better guide. */
static int free_row(const search *work, int column) {
    const pileus_sparse *matrix = work->matrix;
    int best = UNMATCHED;
    double largest = 0.0;
    if (work->visits[column].is_spent)
        return UNMATCHED;
    for (int64_t k = matrix->column_start[column]; k < matrix->column_start[column + 1]; k++)
        if (work->matching->column_of_row[matrix->row[k]] == UNMATCHED &&
            size_of(matrix, k) > largest) {
            largest = size_of(matrix, k);
            best = matrix->row[k];
        }
    work->visits[column].is_spent = best == UNMATCHED;
    return best;
}

/* Phases go through the entries in opposite directions, which is known to need far fewer. */
static int next_column(const search *work, int column) {
    const pileus_sparse *matrix = work->matrix;
    const int64_t first = matrix->column_start[column], end = matrix->column_start[column + 1];
    for (int *tried = &work->visits[column].tried; *tried < end - first; ++*tried) {
        const int64_t k = work->phase % 2 ? first + *tried : end - 1 - *tried;
        const int next = work->matching->column_of_row[matrix->row[k]];
        if (size_of(matrix, k) > 0.0 && work->visits[next].phase != work->phase)
            return next;
    }
    return UNMATCHED;
}

static bool augment_from(const search *work, int start) {
    for (int column = start, from = UNMATCHED; column != UNMATCHED;) {
        column_visit *visit = &work->visits[column];
        if (visit->phase != work->phase)
            *visit = (column_visit){work->phase, from, 0, visit->is_spent};
        int row = free_row(work, column);
        if (row != UNMATCHED) {
            for (; column != UNMATCHED; column = work->visits[column].came_from) {
                const int given_up = work->matching->row_of_column[column];
                matching_join(work->matching, row, column);
                row = given_up;
            }
            return true;
        }
        from = column;
        column = next_column(work, column);
        column = column != UNMATCHED ? column : visit->came_from;
    }
    return false;
}

/* Names an empty row or column if there is one, since that is the likeliest mistake. */
static pileus_status explain(const search *work, int missing, pileus_error *error) {
    const pileus_sparse *matrix = work->matrix;
    int row = UNMATCHED, empty_column = UNMATCHED, *entries_of_row = NULL;
    TRY(ALLOCATE(entries_of_row, matrix->n, error));
    for (int j = matrix->n - 1; j >= 0; j--) {
        int entries = 0;
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++) {
            entries += size_of(matrix, k) > 0.0;
            entries_of_row[matrix->row[k]] += size_of(matrix, k) > 0.0;
        }
        empty_column = entries == 0 ? j : empty_column;
    }
    for (int i = 0; i < matrix->n; i++)
        if (work->matching->column_of_row[i] == UNMATCHED &&
            (row == UNMATCHED || (entries_of_row[row] > 0 && entries_of_row[i] == 0)))
            row = i;
    error_set(error, "the matrix is structurally singular, of rank %d at most: row %d (from 1) %s",
              matrix->n - missing, row + 1,
              row >= 0 && entries_of_row[row]
                  ? "is one of a set of rows whose non-zeros lie in too few columns"
                  : "has no non-zero entry");
    if (empty_column != UNMATCHED)
        error_append(error, ", and column %d is all zeros", empty_column + 1);
    free(entries_of_row);
    return PILEUS_ERROR_SINGULAR;
}

pileus_status transversal_complete(const pileus_sparse *matrix, const lu_matching *matching,
                                   pileus_error *error) {
    search work = {matrix, matching, NULL, 0};
    TRY(ALLOCATE(work.visits, matrix->n, error));
    int missing = 0;
    for (bool grew = true; grew;) {
        grew = false;
        missing = 0;
        work.phase++;
        for (int j = 0; j < matrix->n; j++)
            if (matching->row_of_column[j] == UNMATCHED) {
                const bool found = augment_from(&work, j);
                grew |= found;
                missing += !found;
            }
    }
    free(work.visits);
    return missing ? explain(&work, missing, error) : PILEUS_OK;
}
