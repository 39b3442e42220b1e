#include "linalg/matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static pileus_status check_starts(const pileus_sparse *matrix, pileus_error *error) {
    if (!matrix || !matrix->column_start)
        return FAIL(error, PILEUS_ERROR_INPUT, "the matrix or its column_start is NULL");
    if (matrix->n < 0 || matrix->n > PILEUS_SPARSE_MAX_ORDER)
        return FAIL(error, PILEUS_ERROR_INPUT, "the matrix's order is %d; it must be 0 to %d",
                    matrix->n, PILEUS_SPARSE_MAX_ORDER);
    const int64_t *start = matrix->column_start;
    if (start[0] != 0)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "column_start[0] is %lld; indices are counted from 0", (long long)start[0]);
    for (int j = 0; j < matrix->n; j++)
        if (start[j + 1] < start[j] || start[j + 1] - start[j] > matrix->n)
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "column_start goes from %lld to %lld at [%d]; a column has 0 to %d entries",
                        (long long)start[j], (long long)start[j + 1], j + 1, matrix->n);
    if (!matrix->row && start[matrix->n] > 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "the matrix's rows are NULL");
    return PILEUS_OK;
}

static pileus_status check_rows(const pileus_sparse *matrix, int *seen_before,
                                pileus_error *error) {
    for (int j = 0; j < matrix->n; j++)
        for (int64_t k = matrix->column_start[j]; k < matrix->column_start[j + 1]; k++) {
            const int i = matrix->row[k];
            if (i < 0 || i >= matrix->n)
                return FAIL(error, PILEUS_ERROR_INPUT, "row[%lld] is %d; it must be 0 to %d",
                            (long long)k, i, matrix->n - 1);
            if (seen_before[i] == j + 1)
                return FAIL(error, PILEUS_ERROR_INPUT,
                            "row[%lld] repeats row %d in its column; add such entries together",
                            (long long)k, i);
            seen_before[i] = j + 1;
        }
    return PILEUS_OK;
}

pileus_status matrix_check_pattern(const pileus_sparse *matrix, pileus_error *error) {
    TRY(check_starts(matrix, error));
    int *seen_before = NULL;
    TRY(ALLOCATE(seen_before, matrix->n, error));
    const pileus_status status = check_rows(matrix, seen_before, error);
    free(seen_before);
    return status;
}

pileus_status matrix_check_values(const pileus_sparse *matrix, pileus_error *error) {
    const int64_t count = matrix->column_start[matrix->n];
    if (!matrix->value && count > 0)
        return FAIL(error, PILEUS_ERROR_INPUT, "the matrix's values are NULL");
    for (int64_t k = 0; k < count; k++)
        if (!isfinite(matrix->value[k]))
            return FAIL(error, PILEUS_ERROR_INPUT, "the matrix's value[%lld] is %g", (long long)k,
                        matrix->value[k]);
    return PILEUS_OK;
}

/* A sum of these has no chain of dependent multiplications, and changes with any one word. */
static inline uint64_t hash_word(uint64_t word, int64_t place) {
    word += (uint64_t)(place + 1) * 0x9e3779b97f4a7c15U;
    word = (word ^ word >> 32) * 0xbf58476d1ce4e5b9U;
    word = (word ^ word >> 29) * 0x94d049bb133111ebU;
    return word ^ word >> 32;
}

uint64_t matrix_pattern_hash(const pileus_sparse *matrix) {
    uint64_t hash = 0;
    for (int j = 0; j <= matrix->n; j++)
        hash += hash_word((uint64_t)matrix->column_start[j], -2 - (int64_t)j);
    for (int64_t k = 0; k < matrix->column_start[matrix->n]; k++)
        hash += hash_word((uint64_t)matrix->row[k], k);
    return hash;
}

uint64_t matrix_value_hash(const pileus_sparse *matrix) {
    uint64_t hash = 0;
    for (int64_t k = 0; k < matrix->column_start[matrix->n]; k++) {
        uint64_t bits = 0;
        memcpy(&bits, &matrix->value[k], sizeof bits);
        hash += hash_word(bits, k);
    }
    return hash;
}
