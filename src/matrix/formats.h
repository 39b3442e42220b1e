/* The readers of each format. They all fill a list of entries. */
#ifndef MATRIX_FORMATS_H
#define MATRIX_FORMATS_H

#include "src/io/numbers.h"
#include "src/matrix/entries.h"

/* As lines_open(), but it knows other programs' binary formats, and says how to convert them. */
pileus_status foreign_open(line_reader *lines, const char *path, pileus_error *error);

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
