/* The solver's files. An input is known by its contents, is read once, and may be a pipe or "-"
 * for standard input. A fault in one is PILEUS_ERROR_INPUT, with the file, the line and the cause.
 * After a failure there is nothing to free. */
#ifndef MATRIX_MATRIX_FILE_H
#define MATRIX_MATRIX_FILE_H

#include "base/messenger.h"
#include "src/matrix/matrix.h"

/* A square matrix, from Matrix Market or from Harwell- or Rutherford-Boeing. Its rows are in
 * order, with duplicates added up. The zeros of an array are left out, and all others kept.
 * `carries_right_sides` may be NULL. Release it with matrix_free(). */
pileus_status matrix_read(const char *path, pileus_sparse *matrix, bool *carries_right_sides,
                          const messenger *messages, pileus_error *error);

/* Any number of columns of `rows` values, in the same formats or as a plain table. If a
 * Harwell-Boeing file carries right-hand sides, those are read. */
pileus_status matrix_read_columns(const char *path, int32_t rows, dense_columns *columns,
                                  const messenger *messages, pileus_error *error);

/* A permutation of `n` columns, from a list of whole numbers that count from 0 or from 1, or a
 * Matrix Market array of them. The result counts from 0, and the caller frees it. */
pileus_status matrix_read_order(const char *path, int32_t n, int32_t **order, pileus_error *error);

/* Writes a Matrix Market array that reads back to the same bits. It appears only when whole. */
pileus_status matrix_write_columns(const char *path, const dense_columns *columns,
                                   pileus_error *error);

/* Checks that a file of so many values could be written. It leaves nothing behind. */
pileus_status matrix_probe_columns(const char *path, double values, pileus_error *error);

#endif
