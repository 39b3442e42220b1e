#include "tests/case/tables.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"

/* With a constant lapse rate, pressure is a power of temperature. The air is too dry to matter. */
table table_clean(void) {
    table ascent = {.count = 25};
    for (int r = 0; r < ascent.count; r++) {
        const double kelvin = 300.15 - 0.007 * 500.0 * r;
        ascent.rows[r] = (table_row){.pressure = 920.0 * pow(kelvin / 300.15, 9.81 / 287.0 / 0.007),
                                     .height = 800.0 + 500.0 * r,
                                     .temperature = kelvin - 273.15,
                                     .dew_point = kelvin - 333.15,
                                     .direction = 160.0 + 5.0 * r,
                                     .speed = 10.0 + 2.0 * r + 6.0 * (r % 2)};
    }
    return ascent;
}

void table_insert(table *ascent, int place, table_row row) {
    memmove(&ascent->rows[place + 1], &ascent->rows[place],
            (size_t)(ascent->count++ - place) * sizeof row);
    ascent->rows[place] = row;
}

void table_print(const table *ascent, table_format format, char text[TABLE_BYTES]) {
    static const struct {
        const char *heading, *missing, *separator;
    } FORMATS[TABLE_FORMATS] = {
        [AS_WYOMING] = {"      PRES      HGHT      TEMP      DWPT      DRCT      SKNT", "", ""},
        [AS_CSV] = {"pressure_hPa,geopotential height_m,temperature_C,dew point temperature_C,"
                    "wind direction_degree,wind speed_knot",
                    "", ","},
        [AS_SPC] = {"%RAW%", "-9999.00", ","}};
    int used = snprintf(text, TABLE_BYTES, "%s\n", FORMATS[format].heading);
    for (const table_row *row = ascent->rows; row < ascent->rows + ascent->count; row++) {
        const double cells[] = {row->pressure,  row->height,    row->temperature,
                                row->dew_point, row->direction, row->speed};
        for (int c = 0; c < COUNT_OF(cells); c++) {
            char number[32];
            snprintf(number, sizeof number, "%.2f", cells[c]);
            used += snprintf(text + used, (size_t)(TABLE_BYTES - used), "%10s%s",
                             isnan(cells[c]) ? FORMATS[format].missing : number,
                             c + 1 < COUNT_OF(cells) ? FORMATS[format].separator : "\n");
        }
    }
}
