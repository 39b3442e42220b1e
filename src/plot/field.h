/* What can be drawn: any variable on the grid, or one of a few sums of them. */
#ifndef PLOT_FIELD_H
#define PLOT_FIELD_H

#include "src/plot/colours.h"
#include "src/plot/echo.h"
#include "src/plot/frames.h"
#include "src/plot/variable.h"

enum { MOST_TERMS = 5 };

typedef struct field_term {
    grid_variable variable;
    double weight;
} field_term;

typedef struct plot_field {
    const plot_frame *frame;
    short_text name, unit;
    palette colours;
    bool is_mapped_by_greatest; /* in each column, where no height is given; or by the lowest level
                                 */
    int levels;                 /* 1 for a field by column */

    int term_count;
    field_term terms[MOST_TERMS];
    double offset;
    double *base;     /* by level, to subtract; or NULL */
    bool keeps_faces; /* its levels are the faces, which are otherwise averaged to the cells */
    bool is_worked_out;
    echo_source echo;
} plot_field;

/* Whether the file has what the field of that name is made from. Capitals do not matter. */
bool field_exists(const plot_frame *frame, const char *name);

/* Close it whatever happens. */
pileus_status field_open(plot_field *field, const plot_frame *frame, const char *name,
                         pileus_error *error);
void field_close(plot_field *field);

/* For a field that is stored on the faces between levels: read it there. */
void field_keep_faces(plot_field *field);

/* Steps through the boxes in which the field is best read, from a box of zeros. Within each, read
 * the levels in order. */
bool field_next_tile(const plot_field *field, column_box *tile);

/* To values[y][x], with NaN for what is missing. */
pileus_status field_read_level(plot_field *field, column_box box, int level, float *values,
                               pileus_error *error);

#endif
