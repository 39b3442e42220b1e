#include "tests/linalg/peers/standings.h"

#include <math.h>
#include <stdio.h>

#include "base/common.h"
#include "base/statistics.h"

/* Refinement would not mend a larger error, so such a run sets no time to beat. */
static const double MOST_ERROR = 1e-6;

/* More than the noise between repeats, which memory does not have. */
static const double FAR_SLOWER = 1.4;

static double median_figure(const entrant *e, int figure) {
    double values[MOST_REPEATS];
    for (int run = 0; run < e->runs; run++)
        values[run] = e->figure[run][figure];
    return median(values, e->runs);
}

static bool counts(const entrant *e) {
    return e->runs > 0 && !e->failure.message[0] && median_figure(e, BACKWARD_ERROR) <= MOST_ERROR;
}

/* Over all the orderings of the solvers from `first` to `last`. Infinite if none counts. */
static double best_figure(const standings *table, solver_id first, solver_id last, int figure) {
    double best = HUGE_VAL;
    for (solver_id s = first; s <= last; s++)
        for (int o = 0; o < MOST_ORDERINGS; o++)
            if (counts(&table->entrant[s][o]))
                best = fmin(best, median_figure(&table->entrant[s][o], figure));
    return best;
}

void standings_drop_laggards(standings *table) {
    for (solver_id s = 0; s < SOLVERS; s++)
        for (entrant *e = table->entrant[s]; e < table->entrant[s] + MOST_ORDERINGS; e++) {
            e->dropped = true;
            for (int figure = FACTOR_S; counts(e) && figure <= TOTAL_S; figure++)
                if (median_figure(e, figure) <= FAR_SLOWER * best_figure(table, s, s, figure))
                    e->dropped = false;
        }
}

static void print_entrant(const entrant *e, const char *solver, const char *ordering) {
    printf("%-15s %-10s", solver, ordering);
    if (e->failure.message[0]) {
        printf(" %s\n", e->failure.message);
        return;
    }
    printf(" %4d", e->runs);
    for (int figure = ANALYSE_S; figure <= TOTAL_S; figure++)
        printf(" %9.4f", median_figure(e, figure));
    printf(" %8.1f %12.0f %8.1e%s\n", 1e-6 * median_figure(e, PEAK_BYTES),
           median_figure(e, ENTRIES), median_figure(e, BACKWARD_ERROR),
           counts(e) ? "" : "  wrong, and not counted");
}

/* The best of a range of solvers over one of Pileus's, so that above 1 Pileus is ahead. */
typedef struct ratio_row {
    const char *what, *target;
    int figure;
    solver_id first, last, own;
} ratio_row;

static const ratio_row RATIOS[] = {
    {"factor, fastest peer", "1; 1.3 in the mean", FACTOR_S, PARDISO, UMFPACK, PILEUS},
    {"solve, PARDISO", "2 in 2-D; 1 in 3-D", SOLVE_S, PARDISO, PARDISO, PILEUS},
    {"total, fastest peer", "1", TOTAL_S, PARDISO, UMFPACK, PILEUS},
    {"peak memory, PARDISO", "1", PEAK_BYTES, PARDISO, PARDISO, PILEUS},
    {"factor, one thread over several", "1.7 for two", FACTOR_S, PILEUS, PILEUS, PILEUS_THREADS},
    {"factor, one rank over several", "1.6 for two", FACTOR_S, PILEUS, PILEUS, PILEUS_RANKS},
    {"factor on ranks, MUMPS", "none", FACTOR_S, MUMPS_RANKS, MUMPS_RANKS, PILEUS_RANKS},
    {"factor on ranks, SuperLU_DIST", "none", FACTOR_S, SUPERLU_RANKS, SUPERLU_RANKS,
     PILEUS_RANKS}};

static double ratio_of(const standings *table, const ratio_row *row) {
    return best_figure(table, row->first, row->last, row->figure) /
           best_figure(table, row->own, row->own, row->figure);
}

double standings_factor_ratio(const standings *table) {
    return ratio_of(table, &RATIOS[0]);
}

void standings_print(const standings *table) {
    printf("%-15s %-10s %4s %9s %9s %9s %9s %8s %12s %8s\n", "solver", "ordering", "runs",
           "analyse s", "factor s", "solve s", "total s", "peak MB", "entries", "error");
    for (int s = 0; s < SOLVERS; s++)
        for (int o = 0; o < MOST_ORDERINGS; o++)
            if (table->entrant[s][o].chosen)
                print_entrant(&table->entrant[s][o], solver_kinds[s].name,
                              solver_kinds[s].orderings[o]);
    puts("\nOver Pileus's, each with its best ordering for the figure:");
    for (const ratio_row *row = RATIOS; row < RATIOS + COUNT_OF(RATIOS); row++)
        if (isnormal(ratio_of(table, row)))
            printf("  %-32s %6.2f   target: %s\n", row->what, ratio_of(table, row), row->target);
}
