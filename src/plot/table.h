/* Quantities in time: from a stats.csv, or worked out from history files under the same names. */
#ifndef PLOT_TABLE_H
#define PLOT_TABLE_H

#include "src/plot/frames.h"
#include "src/plot/order.h"

enum { MOST_COLUMNS = 256 };

typedef struct table_column {
    short_text key, name, unit;
    double *values;
} table_column;

typedef struct time_table {
    int rows, room, column_count;
    table_column *columns; /* the first is the time, in minutes */
} time_table;

/* Free the table whatever happens. */
pileus_status table_read(time_table *table, const char *path, pileus_error *error);

/* Of the `wanted` columns, those that the frames allow. A field's name gives its greatest value. */
pileus_status table_survey(time_table *table, const frame_list *frames, const name_list *wanted,
                           pileus_error *error);
void table_free(time_table *table);

/* NULL if there is none. Capitals do not matter. */
const table_column *table_find(const time_table *table, const char *key);

/* Its name and unit come from its key, such as w_max_ms. Add all columns before any row. */
pileus_status table_add_column(time_table *table, const char *key, pileus_error *error);
pileus_status table_add_row(time_table *table, pileus_error *error); /* of NaN */

#endif
