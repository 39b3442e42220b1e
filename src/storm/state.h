/* A rank's part of a storm at the end of a step: all that the next steps depend on. */
#ifndef STORM_STATE_H
#define STORM_STATE_H

#include "src/fields/set.h"
#include "src/storm/frame.h"
#include "src/storm/parcels/list.h"

/* The step that led to a state, and what follows from it for the next. */
typedef struct step_pace {
    double seconds;
    double courant;    /* its greatest, along any axis */
    double divergence; /* the greatest before its last solve, if a survey has found that */
    int64_t wanted;    /* the longest next step, in ticks */
} step_pace;

/* The fields that are rates hold sums over this period, and the swaths hold extremes. */
typedef struct rate_period {
    double began; /* in seconds */
    bool is_over; /* a frame has shown them, so the next step starts them afresh */
} rate_period;

typedef struct storm_state {
    field_set fields; /* in the host's memory. Its box may be empty */
    int64_t step;     /* those done */
    int64_t ticks;    /* the time; see case_clock */
    step_pace pace;
    /* Those of the host's copy, before which the model never goes back. */
    int64_t copy_step, copy_ticks;
    int setbacks; /* rises each time that the model starts from that copy */

    /* The fields by column hold only what has gathered since they were last laid on this. */
    struct storm_ground *ground;

    /* A first state that was reached with another time step may lie between two ticks. It is then
     * this many seconds past `ticks`. */
    double head_start;

    rate_period rates;

    parcel_list parcels;  /* those of the box, once the model has begun. Slots may be empty */
    double parcels_began; /* the time at which those with no minute were released, in seconds */

    /* These two are always those of `step`. */
    storm_frame frame;
    storm_tracker tracker;

    /* These are no part of the state, and are there only after a fetch. */
    float rate_scale; /* from the rates' sums to their means; 0 before the first step */
    grid_array diagnostic[DIAGNOSTICS];
    grid_array on_ground; /* a plane for each field by column, of the ground under the grid */
} storm_state;

static inline double state_seconds(const storm_state *state, const case_clock *clock) {
    return clock_seconds(clock, state->ticks) + state->head_start;
}

static inline double state_minutes(const storm_state *state, const case_clock *clock) {
    return (double)state->ticks / (60.0 * (double)clock->ticks_per_second) +
           state->head_start / 60.0;
}

/* pace.c. The time at which the step from that time ends, and then the pace's next `wanted`. */
int64_t next_step_end(const case_clock *clock, int64_t ticks, const step_pace *pace);
int64_t next_wanted_step(const case_clock *clock, const step_pace *pace);

/* A field as users see it: one by column is that of the ground. All zeros if the case lacks it. */
static inline grid_array state_field(const storm_state *state, int field) {
    const field_table *table = state->fields.table;
    if (field_is(table, field, IS_OUTPUT))
        return state->diagnostic[field - table->count];
    grid_array array = state->fields.field[field];
    if (array.at && field_is(table, field, IS_BY_COLUMN))
        array.at = state->on_ground.at + (size_t)(field - table->first_column) * array.shape.size;
    return array;
}

/* advance.c. Empties the rates of the host's copy, whose period then begins at the state's time. */
void state_restart_rates(storm_state *state, const case_clock *clock);

/* microphysics.c. In a set on the host, gives a likely number of particles to each cell that has
 * some of a species and no number for it. Halos are not filled. */
pileus_status fields_supply_numbers(field_set *fields, const storm_case *storm,
                                    pileus_error *error);

/* start.c. The case's start, in a fresh set. */
void fields_start_case(field_set *fields, const storm_case *storm);

#endif
