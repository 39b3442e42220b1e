/* Lists of numbers in the fixed columns of a Fortran format, such as (1P,4(1X,D19.12)). */
#ifndef MATRIX_FORTRAN_H
#define MATRIX_FORTRAN_H

#include "src/io/numbers.h"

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

#endif
