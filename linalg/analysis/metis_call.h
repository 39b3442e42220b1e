/* The call of METIS, which leaves the process's signals as it found them. */
#ifndef ANALYSIS_METIS_CALL_H
#define ANALYSIS_METIS_CALL_H

#include <stdbool.h>

#include "linalg/analysis/graph.h"

/* Whether METIS's integers can count the graph's edges. */
bool metis_suits(const lu_graph *graph);

pileus_status metis_order_graph(const lu_graph *graph, int *order, pileus_error *error);

#endif
