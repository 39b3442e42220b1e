#include "linalg/analysis/prices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

/* Costs that span more bits than this may be mostly the work of a scaling. */
static const double WILD_SPAN = 64.0;

enum { AVERAGING_ROUNDS = 12 };

static double finite_or_zero(double price) {
    return isinf(price) ? 0.0 : price;
}

/* Sets the highest that the rows' prices allow. */
static void price_columns(const pileus_sparse *matrix, const price_list *prices) {
    for (int j = 0; j < matrix->n; j++) {
        double price = INFINITY;
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++)
            price = LESSER(price, prices->cost[k] - prices->row[matrix->row[k]]);
        prices->column[j] = finite_or_zero(price);
    }
}

/* From any columns' prices: the highest for the rows, and then for the columns. Gives the total. */
static double raise_prices(const pileus_sparse *matrix, const price_list *prices) {
    double *row = prices->row, total = 0.0;
    for (int i = 0; i < matrix->n; i++)
        row[i] = INFINITY;
    for (int j = 0; j < matrix->n; j++)
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++)
            row[matrix->row[k]] = LESSER(row[matrix->row[k]], prices->cost[k] - prices->column[j]);
    for (int i = 0; i < matrix->n; i++)
        row[i] = finite_or_zero(row[i]);
    price_columns(matrix, prices);
    for (int i = 0; i < matrix->n; i++)
        total += row[i] + prices->column[i];
    return total;
}

/* Brings the mean cost of each row, and then of each column, to zero (Curtis and Reid 1972). */
static void average(const pileus_sparse *matrix, const price_list *prices, double *row_count) {
    const int64_t *start = matrix->column_start;
    memset(prices->row, 0, (size_t)matrix->n * sizeof *prices->row);
    memset(row_count, 0, (size_t)matrix->n * sizeof *row_count);
    for (int j = 0; j < matrix->n; j++)
        for (int64_t k = start[j]; k < start[j + 1]; k++) {
            prices->row[matrix->row[k]] += finite_or_zero(prices->cost[k] - prices->column[j]);
            row_count[matrix->row[k]] += !isinf(prices->cost[k]);
        }
    for (int i = 0; i < matrix->n; i++)
        prices->row[i] /= GREATER(row_count[i], 1.0);
    for (int j = 0; j < matrix->n; j++) {
        double sum = 0.0, count = 0.0;
        for (int64_t k = start[j]; k < start[j + 1]; k++) {
            sum += finite_or_zero(prices->cost[k] - prices->row[matrix->row[k]]);
            count += !isinf(prices->cost[k]);
        }
        prices->column[j] = sum / GREATER(count, 1.0);
    }
}

/* Means undo a wild scaling, which extremes do not, but are misled by a few wild entries. */
static pileus_status try_means(const pileus_sparse *matrix, price_list *prices, double total,
                               pileus_error *error) {
    const size_t n = (size_t)matrix->n;
    price_list other = *prices;
    TRY(ALLOCATE(other.row, 3 * n, error));
    other.column = other.row + n;
    for (int round = 0; round < AVERAGING_ROUNDS; round++)
        average(matrix, &other, other.column + n);
    if (raise_prices(matrix, &other) > total + (double)n)
        memcpy(prices->row, other.row, 2 * n * sizeof *prices->row);
    free(other.row);
    return PILEUS_OK;
}

/* The columns start with half of what they might have. So a huge diagonal entry is shared by its
 * row and its column, and the other entries of neither are taken for pivots. */
pileus_status prices_find(const pileus_sparse *matrix, price_list *prices, pileus_error *error) {
    const int64_t entries = matrix->column_start[matrix->n];
    double least = 0.0, most = 0.0;
    *prices = (price_list){0};
    TRY(ALLOCATE_UNSET(prices->cost, entries, error));
    TRY(ALLOCATE(prices->row, 2 * (int64_t)matrix->n, error));
    prices->column = prices->row + matrix->n;
    for (int64_t k = 0; k < entries; k++) {
        prices->cost[k] = matrix->value ? -log2(fabs(matrix->value[k])) : 0.0;
        least = LESSER(least, prices->cost[k]);
        most = GREATER(most, finite_or_zero(prices->cost[k]));
    }
    prices->cost_span = most - least;
    price_columns(matrix, prices);
    for (int j = 0; j < matrix->n; j++)
        prices->column[j] /= 2;
    const double total = raise_prices(matrix, prices);
    return prices->cost_span > WILD_SPAN ? try_means(matrix, prices, total, error) : PILEUS_OK;
}

void prices_free(price_list *prices) {
    free(prices->cost);
    free(prices->row);
}
