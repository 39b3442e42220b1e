/* The eigenvectors of the pressure's vertical operator, -(1/rho) d/dz (rho d/dz), between a closed
 * ground and lid. They have the same bits on every processor. */
#ifndef DYNAMICS_VERTICAL_MODES_H
#define DYNAMICS_VERTICAL_MODES_H

#include <stddef.h>

#include "base/status.h"

typedef struct vertical_modes {
    int count;
    double *eigenvalue; /* rising from 0, in 1/m2 */

    /* From levels to modes and back, as transform() reads them. Mode 0 is the column's mean, and
     * is left out on the way back: it can be large, and would round the vertical gradient away. */
    float *forward, *backward;
    size_t matrix_floats;
} vertical_modes;

/* A layer's mass is rho dz. The conductance below it is rho / dz at that face; the first is not
 * read. Free the modes whatever happens. */
pileus_status vertical_modes_create(vertical_modes *modes, int levels, const double *mass,
                                    const double *conductance, pileus_error *error);
void vertical_modes_free(vertical_modes *modes);

#endif
