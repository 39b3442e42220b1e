/* The processes of a step. Each queues its kernels, and then the exchange of the halos that later
 * processes read. */
#ifndef STORM_PROCESSES_H
#define STORM_PROCESSES_H

#include "src/storm/subdomain.h"

/* to = mixed + dt A(from) */
typedef struct rk_stage {
    const field_set *from, *to;
    float dt;
    bool is_last;
} rk_stage;

/* mixed = now + dt (eddy mixing + surface fluxes + damping + the sources of turbulent energy) */
void mix(subdomain *sub);

/* With buoyancy, the Coriolis force, the last pressure's gradient, and radiation at open sides. */
void advect_and_force_winds(subdomain *sub, const rk_stage *stage);

/* relaxation.c. Nudges and damps the predicted w, where the case asks for that. */
void relax_updrafts(subdomain *sub, const rk_stage *stage);

/* The last stage keeps positive scalars positive. */
void advect_scalars(subdomain *sub, const rk_stage *stage);

/* pressure/projection.c. Over terrain, changes the pressure as the same stage of the last step did.
 * That leaves the iteration much less to do. */
void guess_pressure(subdomain *sub, const rk_stage *stage);

/* pressure/projection.c. Takes the divergence out of the winds, and brings the pressure up to date
 * unless `dt` is 0. It solves for the pressure's change, and its rounding is in proportion to that.
 * So if the change `is_large`, the direct solver solves again for what is left. */
void project(subdomain *sub, const field_set *winds, float dt, bool is_large);

enum { SIDES = 4 };

/* A call on the faces of each open side that the rank's box touches. Returns how many. */
int open_side_calls(const subdomain *sub, dynamics_kernel kernel, const field_set *winds,
                    dynamics_call *calls);

/* A column's mean pressure times the time for which it acts: `scale` times the sum of `in`, by
 * `weight` over `levels`, and of level 0 of any `plane`. */
typedef struct column_mean {
    const float *in;
    int levels;
    base_profile weight;
    float scale;
    const float *plane;
} column_mean;

/* Lets that pressure drive air out through the open sides. */
void relieve_at_open_sides(subdomain *sub, const field_set *winds, column_mean mean);

/* diagnostics.c. The budget of w has the mixing, and then what the last stage adds, since the other
 * stages' results are thrown away. These queue nothing unless history_fields names a term. The
 * first follows the mixing, and the third each correction of the winds. */
void tally_w_mixing(subdomain *sub);
void tally_w_forces(subdomain *sub, const rk_stage *stage);
void tally_w_correction(subdomain *sub, const float *change);
float *w_term_sums(const subdomain *sub, w_term term); /* NULL if it is not wanted */

/* microphysics.c. On `mixed`, if the case has a scheme. */
void apply_microphysics(subdomain *sub);

void take_mixed_as_now(subdomain *sub);

/* From the winds of `mixed`, extends the swaths, and leaves each column's Courant number and its
 * level in the first two report planes. */
void watch_extremes(subdomain *sub);

#endif
