/* One step of the model, as docs/dynamics.md gives its equations. Each line queues a process, and
 * the executor finds the order in which they run. */
#include "base/common.h"
#include "src/storm/processes.h"

/* With M for the mixing and A for the advection and the forces, the three stages of Wicker and
 * Skamarock (2002) are:
 *
 *     mixed  = now   + dt   M(now)
 *     staged = mixed + dt/3 A(now)
 *     now    = mixed + dt/2 A(staged)
 *     mixed  = mixed + dt   A(now)
 */
void subdomain_step(subdomain *sub, bool is_first) {
    const float dt = sub->usual.step;
    const rk_stage stages[] = {{.from = &sub->now, .to = &sub->staged, .dt = dt / 3.0f},
                               {.from = &sub->staged, .to = &sub->now, .dt = dt / 2.0f},
                               {.from = &sub->now, .to = &sub->mixed, .dt = dt, .is_last = true}};
    if (is_first) { /* a sounding's wind may blow into a wall */
        project(sub, &sub->now, 0.0f, true);
        queue_run(sub->queue);
    }
    live_parcels_predict(&sub->parcels, dt);

    mix(sub);
    tally_w_mixing(sub);
    for (const rk_stage *stage = stages; stage < stages + COUNT_OF(stages); stage++) {
        guess_pressure(sub, stage);
        advect_and_force_winds(sub, stage);
        relax_updrafts(sub, stage);
        project(sub, stage->to, stage->dt, is_first);
        advect_scalars(sub, stage);
    }
    watch_extremes(sub);
    apply_microphysics(sub);

    take_mixed_as_now(sub);
    queue_run(sub->queue);
    live_parcels_move(&sub->parcels);
}
