/* What factoring will cost, if no pivot is delayed. */
#ifndef LINALG_FORECAST_H
#define LINALG_FORECAST_H

#include "linalg/solver.h"

/* From the analysis and the mapping, fills in the report's fronts and predictions. */
void forecast_factors(const pileus_lu *lu, pileus_lu_report *report);

/* The analysis, and what factoring and solving for one vector keep for each node and id. */
double forecast_fixed_bytes(const pileus_lu *lu);

#endif
