/* What a reader finds in a file: a shape, and entries in any order. */
#ifndef MATRIX_ENTRIES_H
#define MATRIX_ENTRIES_H

#include "base/messenger.h"
#include "src/io/lines.h"
#include "src/matrix/matrix.h"

/* The sign that an entry has on the other side of the diagonal. */
typedef enum mirror_sign { SKEW = -1, GENERAL = 0, SYMMETRIC = 1 } mirror_sign;

typedef struct matrix_entry {
    int32_t row, column; /* from 0 */
    double value;
} matrix_entry;

/* The caller sets the first three members. */
typedef struct entry_list {
    bool is_right_side;  /* any other matrix must be square */
    int32_t wanted_rows; /* of a right-hand side */
    const messenger *messages;

    int32_t rows, columns;
    mirror_sign mirror;
    bool carries_right_sides; /* besides the matrix */
    int64_t promised, count, capacity;
    matrix_entry *entry; /* the caller frees it */
} entry_list;

/* What a header claims. */
typedef struct claimed_shape {
    int64_t rows, columns;
    double entries, least_bytes; /* the least that so many entries take in a file */
    mirror_sign mirror;
} claimed_shape;

/* Sets the list's shape, or refuses the current line. It allocates nothing. */
pileus_status entries_set_shape(entry_list *list, const line_reader *lines, claimed_shape shape,
                                pileus_error *error);

/* Makes room for one more of `size` bytes in an array that doubles, up to `most` of them. */
pileus_status grow_array(void *array_pointer, size_t size, int64_t *capacity, int64_t most,
                         pileus_error *error);

/* Refuses an index, counted from 1, that is not one of `count`. */
pileus_status refuse_index(const line_reader *lines, const char *what, int64_t index, int64_t count,
                           pileus_error *error);

/* For a number that is the very end of the file, and so may have been cut short. */
void entries_note_unended(const entry_list *list, const line_reader *lines);

static inline pileus_status entries_add(entry_list *list, const line_reader *lines,
                                        matrix_entry entry, pileus_error *error) {
    if (list->mirror == SKEW && entry.row == entry.column && entry.value != 0.0)
        return REFUSE(lines, error, "a skew-symmetric matrix has zeros on its diagonal, not %g",
                      entry.value);
    if (list->count == list->capacity)
        TRY(grow_array(&list->entry, sizeof entry, &list->capacity, list->promised, error));
    list->entry[list->count++] = entry;
    return PILEUS_OK;
}

/* These mirror the entries, and add up those given twice. The matrix has its rows in order. */
pileus_status entries_to_matrix(const entry_list *list, const char *path, pileus_sparse *matrix,
                                pileus_error *error);
pileus_status entries_to_columns(const entry_list *list, const char *path, dense_columns *columns,
                                 pileus_error *error);

#endif
