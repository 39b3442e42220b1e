/* How long each rank worked and waited, rebuilt from the times of the rounds of steps, so that it
 * is all by the devices' own clocks. A rank may be one round ahead of the slowest. */
#ifndef BALANCE_TIMELINE_H
#define BALANCE_TIMELINE_H

#include <stdbool.h>

#include "base/status.h"

enum { TIMELINE_ROUNDS = 1000 };

typedef struct round_summary {
    int last_step;
    double lost; /* 1 - mean/largest of the times of the ranks that had work */
    bool moved;  /* the columns migrated after it */
} round_summary;

typedef struct run_timeline {
    int ranks;
    double *busy, *ends_at; /* for each rank, in seconds */
    double span;            /* when the last round ended on every rank */
    double released_at;     /* the same for the round before */
    int steps, moves, rounds;
    round_summary round[TIMELINE_ROUNDS]; /* the first ones */
} run_timeline;

/* Free it whatever happens. */
pileus_status timeline_create(run_timeline *timeline, int ranks, pileus_error *error);
void timeline_free(run_timeline *timeline);

void timeline_add_round(run_timeline *timeline, int steps, const double *seconds);
void timeline_add_move(run_timeline *timeline);

/* The share of the working ranks' time that was spent waiting. */
double timeline_lost(const run_timeline *timeline);

#endif
