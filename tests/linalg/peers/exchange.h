/* The scratch file through which the benchmark gives a solver's process a system, and gets back its
 * solution and figures. So no solver's memory counts a reader's, and none checks its own answer. */
#ifndef PEERS_EXCHANGE_H
#define PEERS_EXCHANGE_H

#include <stdbool.h>

#include "base/status.h"
#include "pileus/sparse.h"

enum { ANALYSE_S, FACTOR_S, SOLVE_S, TOTAL_S, PEAK_BYTES, ENTRIES, BACKWARD_ERROR, FIGURES };

typedef struct exchange_head {
    int32_t n;
    int64_t entries;
    bool solved;
    double figure[FIGURES];
    pileus_error cause; /* unless solved */
} exchange_head;

/* The matrix is there twice: by columns, and then by rows. */
typedef enum exchange_part {
    PART_HEAD,
    PART_B,
    PART_X,
    PART_COLUMN_STARTS,
    PART_ROW_IDS,
    PART_COLUMN_VALUES,
    PART_ROW_STARTS,
    PART_COLUMN_IDS,
    PART_ROW_VALUES
} exchange_part;

typedef struct exchange_file {
    int descriptor;
    exchange_head head;
} exchange_file;

pileus_status exchange_put(const exchange_file *file, exchange_part part, const void *data,
                           pileus_error *error);
pileus_status exchange_get(const exchange_file *file, exchange_part part, void *data,
                           pileus_error *error);

#endif
