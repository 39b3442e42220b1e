/* The part of a forecast that follows the pressure's own route, for a case that iterates. */
#ifndef PLACEMENT_SOLVER_FORECAST_H
#define PLACEMENT_SOLVER_FORECAST_H

#include "src/storm/placement/forecast.h"

/* `near` of the floats stay within the node. */
static inline double link_seconds(const forecast_request *request, double floats, double near,
                                  double messages) {
    return sizeof(float) *
               ((floats - near) / request->link_speed + near / request->node_link_speed) +
           messages * FORECAST_MESSAGE_SECONDS;
}

/* For a forecast whose ranks have their boxes. It takes the iteration and the multigrid out of the
 * columns' time, and gives them and the transposes their own. */
pileus_status forecast_solver(const forecast_request *request, step_forecast *forecast,
                              pileus_error *error);

#endif
