/* Nested dissection by the distances from a few far-flung vertices. */
#ifndef ANALYSIS_LANDMARKS_H
#define ANALYSIS_LANDMARKS_H

#include "linalg/analysis/graph.h"

pileus_status landmarks_order(const lu_graph *graph, int *order, pileus_error *error);

#endif
