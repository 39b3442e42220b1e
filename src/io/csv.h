/* Tables of numbers with a header, as spreadsheets, pandas, R and NumPy save them. */
#ifndef IO_CSV_H
#define IO_CSV_H

#include "src/io/lines.h"

enum { MOST_CSV_COLUMNS = 1024 };

typedef struct csv_reader {
    line_reader place; /* the path, and the line at which the row begins, for REFUSE() */
    const char *next;  /* in a text from lines_join() */
    int64_t lines_read;
    char separator;                   /* a blank stands for any run of blanks and tabs */
    char decimal_mark;                /* that of the numbers so far, or 0 */
    int count;                        /* of the row's cells, without the empty ones at its end */
    text_span cell[MOST_CSV_COLUMNS]; /* without their quotes and outer blanks */
} csv_reader;

/* Takes the next line as a row, or several lines if a quoted cell spans them. The row may be empty.
 * Call it while *next is not zero. */
pileus_status csv_next_row(csv_reader *csv, pileus_error *error);

/* A column beyond the row's end is empty. */
text_span csv_cell(const csv_reader *csv, int column);

/* A finite number with a decimal point or comma. One whose mark may part thousands is refused.
 * `what` names the column. */
pileus_status csv_number(csv_reader *csv, int column, const char *what, double *number,
                         pileus_error *error);

#endif
