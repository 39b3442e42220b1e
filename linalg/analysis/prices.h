/* The prices from which the matching starts. */
#ifndef ANALYSIS_PRICES_H
#define ANALYSIS_PRICES_H

#include "base/status.h"
#include "pileus/sparse.h"

/* An entry costs -log2 |a|, which is infinite for a zero. No cost is under the sum of its row's and
 * column's prices. The higher their total is, the less the matching has to search. */
typedef struct price_list {
    double *cost, *row, *column;
    double cost_span;
} price_list;

/* The values may be NULL. Free it even after a failure. */
pileus_status prices_find(const pileus_sparse *matrix, price_list *prices, pileus_error *error);
void prices_free(price_list *prices);

#endif
