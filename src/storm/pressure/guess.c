/* Over terrain, each stage begins by changing the pressure as it did in the step before. */
#include "src/storm/pressure/iteration_steps.h"
#include "src/storm/pressure/modes.h"

float *guess_for(const subdomain *sub, const field_set *winds) {
    const int stage = winds == &sub->staged ? 0 : winds == &sub->now ? 1 : 2;
    return sub->grid.terrain ? sub->now.field[sub->table->pressure + 1 + stage].at : NULL;
}

/* In a closed domain no solve corrects a constant, so the guesses would add up their roundings, and
 * the pressure would drift as the square of the time. Each step thus takes out the first column's
 * mean. */
void guess_pressure(subdomain *sub, const rk_stage *stage) {
    if (!sub->grid.terrain)
        return;
    float *pressure = sub->now.field[sub->table->pressure].at;
    dynamics_call call = subdomain_call(sub, ADD_GUESS);
    call.range.high[AXIS_Z] = field_levels(sub->table, sub->table->pressure);
    call.in = guess_for(sub, stage->to);
    call.start = call.out[0] = pressure;
    if (stage->to == &sub->staged && grid_is_closed(&sub->setting.solver->grids.at[0]))
        call.source = share_mean_of_first_column(sub, pressure);
    queue_with_ring(sub, &call);
}
