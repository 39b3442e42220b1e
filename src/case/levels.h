/* Where a case's cells lie, and the sounding's air in them, over flat or sloping ground. Heights
 * count from z = 0, where the sounding starts. Columns are the whole domain's. */
#ifndef CASE_LEVELS_H
#define CASE_LEVELS_H

#include "src/case/case.h"

/* The domain's cell that any cell, within it or beyond a side, stands for. */
int cell_inside(const case_axis *axis, int cell);

typedef struct case_column {
    const storm_case *storm;
    double broad, ripple; /* the two parts of the ground's height */
} case_column;

case_column column_at(const storm_case *storm, int i, int j);

/* Face 0 is the ground, and face z.cells is the lid. */
double face_height(case_column column, int k);

static inline double layer_depth(case_column column, int k) {
    return face_height(column, k + 1) - face_height(column, k);
}

static inline double centre_height(case_column column, int k) {
    return 0.5 * (face_height(column, k) + face_height(column, k + 1));
}

/* Over terrain, a cell's density is its mass over its depth. */
base_level air_in_cell(case_column column, int k);
base_level air_at_face(case_column column, int k);

/* These two need terrain. The second is the dry air below a height, for each square metre. */
base_level air_at_height(const storm_case *storm, double z);
double mass_below(const storm_case *storm, double z);

#endif
