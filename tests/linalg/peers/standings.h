/* The figures of every solver and ordering on one system, and Pileus's ratios to its peers. */
#ifndef PEERS_STANDINGS_H
#define PEERS_STANDINGS_H

#include "tests/linalg/peers/trial.h"

enum { MOST_REPEATS = 99 };

typedef struct entrant {
    bool chosen, dropped;
    int runs;
    double figure[MOST_REPEATS][FIGURES];
    pileus_error failure; /* empty unless a run failed */
} entrant;

typedef struct standings {
    entrant entrant[SOLVERS][MOST_ORDERINGS];
} standings;

/* Drops from further repeats each ordering that is far behind its solver's others in every figure
 * that has a target. */
void standings_drop_laggards(standings *table);

void standings_print(const standings *table);

/* The fastest peer's factor time over Pileus's, on one core; not finite, or 0, if either lacks. */
double standings_factor_ratio(const standings *table);

#endif
