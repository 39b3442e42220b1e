#include "linalg/forecast.h"

#include "base/common.h"
#include "linalg/factor/assembly.h"
#include "linalg/factor/local_front.h"
#include "linalg/ranks/shared_front.h"

double forecast_fixed_bytes(const pileus_lu *lu) {
    const double for_node = 64.0, for_id = 7.0 * sizeof(double);
    return analysis_bytes(&lu->analysis) + for_node * lu->analysis.tree.count + for_id * lu->n;
}

/* This rank's part of a node. */
static double share_of(const pileus_lu *lu, int f) {
    const node_home home = lu->mapping.homes[f];
    const int rank = solver_ranks(lu)->rank;
    return home_has(home, rank) ? lu->mapping.rate[rank] / mapping_rate(&lu->mapping, home) : 0.0;
}

typedef struct node_bytes {
    double factors, front, update;
} node_bytes;

static node_bytes bytes_of(const pileus_lu *lu, int f) {
    const lu_node *node = &lu->analysis.tree.nodes[f];
    const int order = node->own + node->border, ranks = lu->mapping.homes[f].ranks;
    const double share = share_of(lu, f);
    const int width = ranks > 1 ? shared_panel_width(ranks, node->own)
                                : local_panel_width(lu->host.threads, node->own);
    const lu_front shape = {.order = order, .summed = node->own, .columns = (int)(share * order)};
    segment_size size = {0};
    local_front_size(node, lu->host.threads, &size);
    const double factors = (double)size.blocks * sizeof(lu_block) + (double)size.ids * sizeof(int) +
                           (double)size.side_values * SIDES * sizeof(double);
    /* A shared front also needs room for its parcels, and later for its rows of U. */
    const double front = (double)front_bytes(&shape, width) * (ranks > 1 ? 1.5 : 1.0);
    const double update = (double)padded_stride(order) * node->border * sizeof(double);
    return share > 0.0 ? (node_bytes){share * factors, front, share * update}
                       : (node_bytes){0, 0, 0};
}

/* One thread's peak comes from following the postorder. More threads may have their fronts and
 * updates all at once, but those are smaller the more there are. */
void forecast_factors(const pileus_lu *lu, pileus_lu_report *report) {
    const lu_tree *tree = &lu->analysis.tree;
    double factors = 0.0, waiting = 0.0, peak = 0.0, most_fronts = 0.0;
    report->fronts = tree->count;
    report->largest_front = report->predicted_entries = 0;
    report->predicted_flops = 0.0;
    for (int f = 0; f < tree->count; f++) {
        const lu_node *node = &tree->nodes[f];
        const int order = node->own + node->border;
        report->largest_front = GREATER(report->largest_front, order);
        report->predicted_entries += front_entries(order, node->own);
        report->predicted_flops += front_flops(order, node->own);
        const node_bytes bytes = bytes_of(lu, f);
        factors += bytes.factors;
        peak = GREATER(peak, factors + waiting + bytes.front);
        most_fronts = GREATER(most_fronts, waiting + bytes.front);
        for (int c = node->first_child; c != NO_NODE; c = tree->nodes[c].next_sibling)
            waiting -= bytes_of(lu, c).update;
        waiting += bytes.update;
    }
    report->predicted_bytes =
        forecast_fixed_bytes(lu) + peak + most_fronts * (1.0 - 1.0 / lu->host.threads) / 2;
}
