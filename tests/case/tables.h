/* A made-up ascent whose heights are known exactly, to be blemished and written in any format. */
#ifndef TESTS_CASE_TABLES_H
#define TESTS_CASE_TABLES_H

#include <stddef.h>

enum { TABLE_ROWS = 64, TABLE_BYTES = 8192 };

/* hPa, m, Celsius, degrees and knots. What is missing is NaN. */
typedef struct table_row {
    double pressure, height, temperature, dew_point, direction, speed;
} table_row;

typedef struct table {
    int count;
    table_row rows[TABLE_ROWS];
} table;

typedef enum table_format { AS_WYOMING, AS_CSV, AS_SPC, TABLE_FORMATS } table_format;

/* From 920 hPa at 800 m, with a row every 500 m for 12 km. */
table table_clean(void);
void table_insert(table *ascent, int place, table_row row);

/* Row r is on line r + 2. */
void table_print(const table *ascent, table_format format, char text[TABLE_BYTES]);

#endif
