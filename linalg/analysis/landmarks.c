/* An edge changes the distance from a landmark by one at most, so the vertices at one distance
 * separate any part of the graph. With the distances known, cutting a part needs only a census of
 * them, and no search. A grid's landmarks turn out to be its corners, and the cuts diagonal: they
 * have 1/sqrt(2) of the vertices of a straight cut of the same length, or 1/sqrt(3) in 3-D. */
#include "linalg/analysis/landmarks.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

/* A cube has four diagonals. The limit on depth keeps lopsided cuts from taking quadratic time. */
enum { LANDMARKS = 4, MOST_DEPTH = 96 };

typedef struct site {
    int distance[LANDMARKS];
    int vertex;
} site;

typedef struct survey {
    const lu_graph *graph;
    int count;     /* of the component that is being surveyed */
    int *queue;    /* its vertices, by distance */
    int *distance; /* from the latest origin; -1 in a component that is yet to come */
    int *nearest;  /* the distance to any landmark, or to its far side */
} survey;

static void measure_from(survey *work, int origin) {
    const lu_graph *graph = work->graph;
    int *queue = work->queue, *distance = work->distance, end = 1;
    for (int k = 0; k < work->count; k++)
        distance[queue[k]] = -1;
    queue[0] = origin;
    distance[origin] = 0;
    for (int k = 0; k < end; k++) {
        const int v = queue[k], next = distance[v] + 1;
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            if (distance[graph->neighbour[e]] < 0) {
                distance[graph->neighbour[e]] = next;
                queue[end++] = graph->neighbour[e];
            }
    }
    work->count = end;
}

/* Of equals, the one with the fewest neighbours. */
static int highest(const survey *work, const int *score) {
    const int64_t *start = work->graph->start;
    int best = work->queue[work->count - 1];
    for (int k = work->count - 1; k >= 0; k--) {
        const int v = work->queue[k];
        if (score[v] > score[best] ||
            (score[v] == score[best] && start[v + 1] - start[v] < start[best + 1] - start[best]))
            best = v;
    }
    return best;
}

/* Each landmark is the vertex farthest from one that the earlier landmarks serve worst. */
static void survey_component(survey *work, int seed, site *sites) {
    work->count = 0;
    measure_from(work, seed);
    for (int k = 0; k < work->count; k++) {
        sites[k].vertex = work->queue[k];
        work->nearest[work->queue[k]] = INT_MAX;
    }
    for (int l = 0; l < LANDMARKS; l++) {
        if (l > 0)
            measure_from(work, highest(work, work->nearest));
        measure_from(work, highest(work, work->distance));
        const int farthest = work->distance[work->queue[work->count - 1]];
        for (int k = 0; k < work->count; k++) {
            const int v = sites[k].vertex, distance = work->distance[v];
            sites[k].distance[l] = distance;
            work->nearest[v] = LESSER(work->nearest[v], LESSER(distance, farthest - distance));
        }
    }
}

typedef struct cut {
    int landmark, distance;
    double cost; /* the separator's size over the product of the two sides' */
} cut;

static void try_landmark(const site *sites, int count, int landmark, int *census, cut *best) {
    int least = INT_MAX, most = 0;
    for (int k = 0; k < count; k++) {
        least = LESSER(least, sites[k].distance[landmark]);
        most = GREATER(most, sites[k].distance[landmark]);
    }
    const int span = most - least;
    if (span == 0 || span / 16 > count) /* the census must not cost more than the sites */
        return;
    memset(census, 0, (size_t)(span + 1) * sizeof *census);
    for (int k = 0; k < count; k++)
        census[sites[k].distance[landmark] - least]++;
    for (int level = 0, nearer = 0; level <= span; nearer += census[level++]) {
        const int farther = count - nearer - census[level];
        const double cost = (census[level] + 0.01) / ((nearer + 1.0) * (farther + 1.0));
        if (cost < best->cost && (span == 1 || (nearer > 0 && farther > 0)))
            *best = (cut){landmark, least + level, cost};
    }
}

/* Sorts the sites into the nearer side, the farther side and the separator, and so on within. */
static void dissect(site *sites, int count, int depth, int *census) {
    cut best = {.cost = INFINITY};
    for (int l = 0; l < LANDMARKS && count > 2 && depth < MOST_DEPTH; l++)
        try_landmark(sites, count, l, census, &best);
    if (isinf(best.cost))
        return;
    int nearer = 0, sides = count;
    for (int k = 0; k < sides;) {
        const site moved = sites[k];
        const int beyond = moved.distance[best.landmark] - best.distance;
        const int to = beyond == 0 ? --sides : beyond < 0 ? nearer++ : k;
        sites[k] = sites[to];
        sites[to] = moved;
        k += beyond != 0;
    }
    dissect(sites, nearer, depth + 1, census);
    dissect(sites + nearer, sides - nearer, depth + 1, census);
}

pileus_status landmarks_order(const lu_graph *graph, int *order, pileus_error *error) {
    const int n = graph->n;
    site *sites = NULL;
    survey work = {.graph = graph, .queue = order};
    pileus_status status = ALLOCATE_UNSET(sites, n, error);
    THEN(status, ALLOCATE_UNSET(work.distance, 2 * (int64_t)n, error));
    if (status == PILEUS_OK) {
        work.nearest = work.distance + n;
        memset(work.distance, -1, (size_t)n * sizeof *work.distance);
        for (int v = 0, done = 0; v < n; v++) {
            if (work.distance[v] >= 0)
                continue;
            survey_component(&work, v, sites + done);
            dissect(sites + done, work.count, 0, work.nearest);
            for (int k = 0; k < work.count; k++)
                work.queue[k] = sites[done + k].vertex;
            work.queue += work.count;
            done += work.count;
        }
    }
    free(sites);
    free(work.distance);
    return status;
}
