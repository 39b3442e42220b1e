/* What the readers of soundings share. */
#ifndef CASE_SOUNDING_FORMATS_H
#define CASE_SOUNDING_FORMATS_H

#include "src/case/sounding.h"
#include "src/io/lines.h"

enum { MOST_SOUNDING_ROWS = 50000, MOST_PRESSURE = 1200 /* hPa */ };

typedef struct sounding_text {
    line_reader place; /* only its path and number, for REFUSE() */
    text_span rest;
    text_span line; /* it begins at NULL after the last */
    int row_room;   /* no reader finds more rows than this */
} sounding_text;

/* Moves to the next line that is not blank. False after the last. */
bool sounding_next_line(sounding_text *text);

typedef struct quantity {
    const char *what, *unit;
    double least, most;
} quantity;

/* Refuses what is not a number from `least` to `most`. */
pileus_status sounding_number(const sounding_text *text, text_span word, const quantity *kind,
                              double *number, pileus_error *error);

/* Places in a row's values, in the order of its members. */
typedef enum row_value {
    OBSERVED_PRESSURE,
    OBSERVED_HEIGHT,
    OBSERVED_TEMPERATURE,
    OBSERVED_DEW_POINT,
    OBSERVED_DIRECTION,
    OBSERVED_SPEED,
    OBSERVED_COUNT,
    LOG_PRESSURE = OBSERVED_COUNT,
    VIRTUAL_TEMPERATURE,
    THETA,
    VAPOUR,
    WIND_U,
    WIND_V,
    ROW_VALUES
} row_value;

/* What is missing is NaN. */
typedef struct ascent_row {
    union {
        struct {
            /* As observed: hPa, m above the sea, Celsius, degrees and m/s. */
            double pressure, height, temperature, dew_point, direction, speed;
            double log_pressure, virtual_temperature, theta, qv, u, v; /* derived, in SI units */
        };
        double value[ROW_VALUES];
    };
    int line;
} ascent_row;

typedef struct ascent {
    const char *path;
    const messenger *messages;
    int count;
    ascent_row *rows;
    bool has_odd_mark; /* a notice was given of an unusual mark for a missing value */
} ascent;

static inline bool is_known(double value) {
    return !isnan(value);
}

static inline bool is_placed(const ascent_row *row) {
    return is_known(row->pressure) && is_known(row->height);
}

/* From 0 at `low` to 1 at `high`. */
static inline double share_of(const ascent_row *low, const ascent_row *row, const ascent_row *high,
                              row_value along) {
    const double span = high->value[along] - low->value[along];
    return span == 0.0 ? 0.0 : (row->value[along] - low->value[along]) / span;
}

static inline double at_share(const ascent_row *low, const ascent_row *high, double share,
                              row_value which) {
    return low->value[which] + share * (high->value[which] - low->value[which]);
}

/* Whether the current line heads a table of Wyoming's or the SPC's. */
bool ascent_begins(const sounding_text *text);

/* Reads the table that starts at the current line. The caller allocates the levels. */
pileus_status ascent_read(sounding_text *text, sounding *profile, pileus_error *error);

/* From the row `ground` up, marks implausible temperatures and dew points as missing. */
pileus_status ascent_pass_over_spikes(ascent *table, int ground, pileus_error *error);

/* Corrects the ground's pressure or height, if only that disagrees with the rows above. A large
 * error that could be in either is refused. */
pileus_status ascent_mend_ground(ascent *table, int ground, pileus_error *error);

/* The depth in metres that two rows' pressures give, and whether their heights agree with it. */
double ascent_thickness(const ascent_row *from, const ascent_row *to);
bool ascent_layer_fits(const ascent_row *low, const ascent_row *high);

/* Gives every row a pressure and a height that agree. The first row is the ground, and all have a
 * virtual temperature. */
pileus_status ascent_place_rows(ascent *table, pileus_error *error);

/* Works out a row's missing pressure or height from a row that has both. */
void ascent_place_from(ascent_row *row, const ascent_row *placed);

/* The rows are overwritten. */
pileus_status ascent_to_sounding(ascent *table, sounding *profile, pileus_error *error);

#endif
