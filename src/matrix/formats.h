/* The readers of each format, and the list that they all fill: a shape, and entries in any order.
 */
#ifndef MATRIX_FORMATS_H
#define MATRIX_FORMATS_H

#include "base/messenger.h"
#include "src/io/numbers.h"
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

    const char *path; /* for messages */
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
void entries_note_unended(const entry_list *list);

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
pileus_status entries_to_matrix(const entry_list *list, pileus_sparse *matrix, pileus_error *error);
pileus_status entries_to_columns(const entry_list *list, dense_columns *columns,
                                 pileus_error *error);

/* Matrix Market (Boisvert, Pozo and Remington, NISTIR 5935). Reading starts at the banner. */
bool market_is_banner(const char *line);
pileus_status market_read(line_reader *lines, entry_list *list, pileus_error *error);

/* Harwell- and Rutherford-Boeing (Duff, Grimes and Lewis, 1992 and 1997). The header's second line
 * has counts of lines, and its third a type such as RUA. Reading starts at the third. A list that
 * is for right-hand sides gets those that the file carries, or else the matrix. */
bool boeing_is_counts(const char *line, bool *has_right_sides);
bool boeing_is_type(const char *line);
pileus_status boeing_read(line_reader *lines, bool has_right_sides, entry_list *list,
                          pileus_error *error);

/* Their lists of numbers lie in the columns of a Fortran format, such as (1P,4(1X,D19.12)). */
enum { MOST_FIELDS = 256 };

typedef struct fortran_field {
    int column, width;
    number_style style;
} fortran_field;

typedef struct fortran_format {
    fortran_field field[MOST_FIELDS];
    int fields;
    int restart_field, restart_column; /* lines after the first begin at the last outer group */
} fortran_format;

/* Takes the format at the cursor, which is in the current line, and moves past it. It knows I, F,
 * E, D, G, ES, EN, X and P, with repeats and groups. */
pileus_status fortran_parse(const line_reader *lines, const char **cursor, const char *what,
                            fortran_format *format, pileus_error *error);

/* One READ statement, which begins on the next line. The caller sets the members up to `count`. */
typedef struct fortran_list {
    line_reader *lines;
    const fortran_format *format;
    const char *what; /* the name of one of its numbers, for messages */
    int64_t count;

    int64_t done;
    text_span word[MOST_FIELDS]; /* of the current line */
    int first_field, next, held;
    bool implied_point; /* a value had no point, and the format gave it decimals */
} fortran_list;

pileus_status fortran_next_whole(fortran_list *list, int64_t *number, pileus_error *error);
pileus_status fortran_next_real(fortran_list *list, double *number, pileus_error *error);

/* Right-hand sides as a plain table, with blanks, commas or semicolons between its columns. */
typedef struct plain_table {
    int32_t rows, columns;
    int64_t comma_line;   /* the first line with a comma that might lie within a number */
    bool commas_separate; /* some comma cannot lie within a number, so none does */
} plain_table;

/* Takes the current line, unless it is a comment. */
pileus_status table_take_line(plain_table *table, const line_reader *lines, entry_list *list,
                              pileus_error *error);

/* Takes the lines after the current one, and gives the list its shape. */
pileus_status table_finish(plain_table *table, line_reader *lines, entry_list *list,
                           pileus_error *error);

#endif
