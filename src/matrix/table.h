/* Right-hand sides as a plain table: a line for each row, with blanks, commas or semicolons between
 * its columns. */
#ifndef MATRIX_TABLE_H
#define MATRIX_TABLE_H

#include "src/matrix/entries.h"

/* All zeros is an empty one. */
typedef struct plain_table {
    int32_t rows, columns;
    int64_t comma_line;   /* the first with a comma that might lie within a number */
    bool commas_separate; /* some comma cannot */
} plain_table;

/* Takes the current line, unless it is a comment. */
pileus_status table_take_line(plain_table *table, const line_reader *lines, entry_list *list,
                              pileus_error *error);

/* Takes the lines after the current one, and gives the list its shape. */
pileus_status table_finish(plain_table *table, line_reader *lines, entry_list *list,
                           pileus_error *error);

#endif
