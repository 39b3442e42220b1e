#include "src/balance/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

pileus_status timeline_create(run_timeline *timeline, int ranks, pileus_error *error) {
    *timeline = (run_timeline){.ranks = ranks};
    TRY(ALLOCATE(timeline->busy, ranks, error));
    return ALLOCATE(timeline->ends_at, ranks, error);
}

void timeline_free(run_timeline *timeline) {
    free(timeline->busy);
    free(timeline->ends_at);
    timeline->busy = timeline->ends_at = NULL;
}

static double share_lost(const double *seconds, int ranks, double span) {
    double sum = 0.0;
    int working = 0;
    for (int r = 0; r < ranks; r++) {
        sum += seconds[r];
        working += seconds[r] > 0.0;
    }
    return working ? fmax(1.0 - sum / (working * span), 0.0) : 0.0;
}

void timeline_add_round(run_timeline *timeline, int steps, const double *seconds) {
    const double span_before = timeline->span;
    double longest = 0.0;
    for (int r = 0; r < timeline->ranks; r++) {
        timeline->busy[r] += seconds[r];
        timeline->ends_at[r] = fmax(timeline->ends_at[r], timeline->released_at) + seconds[r];
        timeline->span = fmax(timeline->span, timeline->ends_at[r]);
        longest = fmax(longest, seconds[r]);
    }
    timeline->released_at = span_before;
    timeline->steps += steps;
    if (timeline->rounds < TIMELINE_ROUNDS)
        timeline->round[timeline->rounds++] =
            (round_summary){timeline->steps, share_lost(seconds, timeline->ranks, longest), false};
}

void timeline_add_move(run_timeline *timeline) {
    timeline->released_at = timeline->span;
    timeline->moves++;
    if (timeline->rounds > 0 && timeline->round[timeline->rounds - 1].last_step == timeline->steps)
        timeline->round[timeline->rounds - 1].moved = true;
}

double timeline_lost(const run_timeline *timeline) {
    return share_lost(timeline->busy, timeline->ranks, timeline->span);
}
