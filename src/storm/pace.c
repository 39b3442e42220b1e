/* The length of each step. An adaptive one depends on the flow alone, and never on the output. */
#include <math.h>

#include "base/common.h"
#include "src/storm/state.h"

/* A step that is too long is cut to this much less than the target allows, so that it lasts. */
static const double SPARE_SHARE = 0.05;

/* Adaptive steps share what is left of the beat equally. */
int64_t next_step_end(const case_clock *clock, int64_t ticks, const step_pace *pace) {
    if (!clock_adapts(clock))
        return ticks - ticks % clock->step + clock->step;
    const int64_t left = clock->adaptive.beat - ticks % clock->adaptive.beat;
    return ticks + left / CEIL_DIV(left, pace->wanted);
}

/* The wanted step changes only by jumps, since a GPU captures its graphs anew for each length. */
int64_t next_wanted_step(const case_clock *clock, const step_pace *pace) {
    const adaptive_step *rule = &clock->adaptive;
    if (!clock_adapts(clock))
        return clock->step;
    const double allowed =
        rule->courant / pace->courant * pace->seconds * (double)clock->ticks_per_second;
    const double present = (double)pace->wanted, longer = present * rule->growth;
    const double wanted = allowed < present                         ? (1.0 - SPARE_SHARE) * allowed
                          : (1.0 - SPARE_SHARE) * allowed >= longer ? longer
                                                                    : present;
    return llround(fmin(fmax(wanted, (double)rule->least), (double)rule->most));
}
