/* Places that lie between a case's cells, in metres from the domain's corner and from z = 0. A
 * place beyond the domain counts as the nearest within it. */
#ifndef CASE_PLACES_H
#define CASE_PLACES_H

#include "src/case/levels.h"

int cell_holding(const case_axis *axis, double place);

/* Its ground and its levels are linear between the centres of the columns around the place. */
case_column column_through(const storm_case *storm, double x, double y);

/* From a height over flat ground to that of the same place among the column's levels, and back.
 * Over flat ground they change no bit. */
double true_height(case_column column, double flat);
double flat_height(case_column column, double z);

#endif
