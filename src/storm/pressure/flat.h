/* The pressure's equation as it is over flat ground. Its right side goes from columns to vertical
 * modes, each mode is solved, and the solutions come back to the levels. */
#ifndef PRESSURE_FLAT_H
#define PRESSURE_FLAT_H

#include "src/storm/subdomain.h"

/* Neither is collective. They make and free sub->flat. */
pileus_status flat_solver_create(subdomain *sub);
void flat_solver_free(subdomain *sub);

/* Queues the solve of div(rho grad c) / rho = `divergence`, on the rank's cells. c is then
 * SCRATCH_LEVELS plus the column's mean, which is level 0 of SCRATCH_MODES. Both have a ring of
 * columns around the rank's box, so the pressure needs no exchange of halos. */
void flat_solve(subdomain *sub, const float *divergence);

#endif
