#include "linalg/analysis/tree.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "linalg/analysis/elimination.h"

/* Assembling an entry of an update takes about as long as this many operations. */
static const double ASSEMBLY_COST = 32.0;

/* A child with more pivots is worth keeping apart from its siblings, to run beside them. */
enum { MOST_PIVOTS_OF_A_TWIG = 32 };

static const double LEAST_COLLECTED = 1e5; /* entries of updates */

/* Columns that will be eliminated together. It is kept at the place of its last column. */
typedef struct supernode {
    int own, subtree; /* columns in it, and in it and below */
    int joined;       /* the later column whose supernode took this one, or -1 */
    int64_t zeros;
} supernode;

void tree_free(lu_tree *tree) {
    free(tree->nodes);
    free(tree->vertex);
    free(tree->border);
    free(tree->place);
    *tree = (lu_tree){0};
}

/* The columns j and j + 1 are one supernode, with no zeros, and no other child comes between. */
static bool continues(const elimination_tree *columns, const supernode *groups, int j) {
    return columns->parent[j] == j + 1 && columns->length[j] == columns->length[j + 1] + 1 &&
           groups[j + 1].subtree == groups[j].subtree + 1;
}

static void find_supernodes(const elimination_tree *columns, supernode *groups) {
    for (int j = 0; j < columns->n; j++)
        groups[j] = (supernode){.own = 1, .subtree = 1, .joined = -1};
    for (int j = 0; j < columns->n; j++) {
        if (columns->parent[j] >= 0)
            groups[columns->parent[j]].subtree += groups[j].subtree;
        if (continues(columns, groups, j))
            groups[j + 1].own += groups[j].own;
    }
    for (int j = columns->n - 2; j >= 0; j--)
        if (continues(columns, groups, j))
            groups[j].joined = groups[j + 1].joined >= 0 ? groups[j + 1].joined : j + 1;
}

static void merge_supernodes(const elimination_tree *columns, supernode *groups,
                             merging_rule rule) {
    for (int j = 0; j < columns->n; j++) {
        supernode *child = &groups[j];
        if (child->joined >= 0 || columns->parent[j] < 0)
            continue;
        const int above = columns->parent[j];
        const int last = groups[above].joined >= 0 ? groups[above].joined : above;
        supernode *parent = &groups[last];
        const double border = columns->length[j] - 1, own = child->own + parent->own;
        const double order = parent->own + columns->length[last] - 1;
        const double added = child->own * (order - border);
        const double zeros = (double)(child->zeros + parent->zeros) + added;
        const bool repays =
            zeros <= rule.zero_share * own * (order + child->own - own / 2) &&
            2 * added * (order + border + child->own) <= ASSEMBLY_COST * border * border;
        const bool has_rival = child->own > MOST_PIVOTS_OF_A_TWIG &&
                               child->subtree < 0.8 * (parent->subtree - parent->own);
        if (has_rival || (added > rule.free_zeros && !repays))
            continue;
        child->joined = last;
        parent->own += child->own;
        parent->zeros = (int64_t)zeros;
    }
}

/* What is left of a postorder after merging is a postorder. Sets the node of each column. */
static pileus_status make_nodes(const elimination_tree *columns, const supernode *groups,
                                int *node_of, lu_tree *tree, pileus_error *error) {
    for (int j = 0; j < columns->n; j++)
        if (groups[j].joined < 0)
            node_of[j] = tree->count++;
    TRY(ALLOCATE(tree->nodes, tree->count, error));
    TRY(ALLOCATE_UNSET(tree->vertex, tree->n, error));
    for (int j = columns->n - 1, end = columns->n; j >= 0; j--) {
        if (groups[j].joined >= 0) {
            node_of[j] = node_of[groups[j].joined];
        } else {
            const int above = columns->parent[j];
            tree->nodes[node_of[j]] = (lu_node){.first = end,
                                                .own = groups[j].own,
                                                .border = columns->length[j] - 1,
                                                .parent = above < 0 ? NO_NODE : node_of[above],
                                                .first_child = NO_NODE,
                                                .next_sibling = NO_NODE};
            end -= groups[j].own;
        }
        tree->vertex[--tree->nodes[node_of[j]].first] = columns->vertex[j];
    }
    return PILEUS_OK;
}

typedef struct brood {
    double waiting; /* entries of the children's updates since the last collector */
    int collector;  /* the node that takes the next child to the left */
    bool collects;
} brood;

/* The updates of all a node's children wait for it together, and a few dense rows give it thousands
 * of children with wide borders. So a small child now and then adopts its earlier siblings, and
 * sums their updates into its own. Its border is then at most its parent's front. */
static pileus_status appoint_collectors(lu_tree *tree, pileus_error *error) {
    brood *broods = NULL;
    TRY(ALLOCATE(broods, tree->count, error));
    for (int f = 0; f < tree->count; f++) {
        lu_node *node = &tree->nodes[f];
        broods[f].collector = f;
        if (node->parent == NO_NODE)
            continue;
        const int order = tree->nodes[node->parent].own + tree->nodes[node->parent].border;
        double *waiting = &broods[node->parent].waiting;
        *waiting += (double)node->border * node->border;
        broods[f].collects = *waiting > GREATER(4.0 * order * order, LEAST_COLLECTED) &&
                             node->own <= MOST_PIVOTS_OF_A_TWIG;
        if (broods[f].collects) {
            *waiting = 0.0;
            node->border = order;
        }
    }
    for (int f = tree->count - 1; f >= 0; f--) {
        const int parent = tree->nodes[f].parent;
        if (parent != NO_NODE)
            tree->nodes[f].parent = broods[parent].collector;
        if (broods[f].collects)
            broods[parent].collector = f;
    }
    free(broods);
    return PILEUS_OK;
}

/* Gives the most that the borders' total length can be. */
static int64_t link_nodes(lu_tree *tree) {
    lu_node *nodes = tree->nodes;
    for (int f = tree->count - 1; f >= 0; f--)
        if (nodes[f].parent != NO_NODE) {
            nodes[f].next_sibling = nodes[nodes[f].parent].first_child;
            nodes[nodes[f].parent].first_child = f;
        }
    int64_t total = 0;
    for (int f = 0; f < tree->count; f++) {
        const int child = nodes[f].first_child;
        nodes[f].first_descendant = child == NO_NODE ? f : nodes[child].first_descendant;
        nodes[f].border_at = total;
        total += nodes[f].border;
    }
    return total;
}

/* An id is in the border of each node on the way up from an earlier neighbour's node to its own. */
static void add_to_borders(lu_tree *tree, int id, int from, int home) {
    for (int f = from; f < home; f = tree->nodes[f].parent) {
        lu_node *node = &tree->nodes[f];
        const int64_t at = node->border_at + node->border;
        if (node->border > 0 && tree->border[at - 1] == id)
            return;
        const lu_node *parent = &tree->nodes[node->parent];
        const bool parent_has_it =
            parent->border > 0 && tree->border[parent->border_at + parent->border - 1] == id;
        tree->border[at] = id;
        tree->place[at] = node->parent == home ? id - parent->first
                                               : parent->own + parent->border - parent_has_it;
        node->border++;
    }
}

/* A node's `border` counts those of its vertices that have their new place. */
static void move_up(lu_tree *tree, int *id_of, const int *node_of, int v) {
    lu_node *node = &tree->nodes[node_of[v]];
    const int from = id_of[v], to = node->first + node->border;
    if (from < to)
        return;
    SWAP(int, tree->vertex[from], tree->vertex[to]);
    id_of[tree->vertex[from]] = from;
    id_of[v] = to;
    node->border++;
}

static pileus_status arrange_by_contact(const lu_graph *graph, const int *node_of, lu_tree *tree,
                                        pileus_error *error) {
    int *id_of = NULL;
    TRY(ALLOCATE_UNSET(id_of, tree->n, error));
    for (int id = 0; id < tree->n; id++)
        id_of[tree->vertex[id]] = id;
    for (int id = 0; id < tree->n; id++) {
        const int v = tree->vertex[id];
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            if (node_of[graph->neighbour[e]] > node_of[v])
                move_up(tree, id_of, node_of, graph->neighbour[e]);
    }
    for (int f = 0; f < tree->count; f++)
        tree->nodes[f].border = 0;
    free(id_of);
    return PILEUS_OK;
}

static void shuffle_own(lu_tree *tree) {
    uint64_t seed = 1;
    for (int f = 0; f < tree->count; f++) {
        int *own = tree->vertex + tree->nodes[f].first;
        for (int k = tree->nodes[f].own - 1; k > 0; k--) {
            const int other = (int)(random_uniform(&seed) * (k + 1));
            SWAP(int, own[k], own[other]);
        }
    }
}

static pileus_status fill_borders(const lu_graph *graph, own_order own, int *node_of_vertex,
                                  lu_tree *tree, pileus_error *error) {
    const int64_t total = link_nodes(tree);
    TRY(ALLOCATE(tree->border, total, error));
    TRY(ALLOCATE(tree->place, total, error));
    for (int f = 0; f < tree->count; f++) {
        tree->nodes[f].border = 0;
        for (int k = 0; k < tree->nodes[f].own; k++)
            node_of_vertex[tree->vertex[tree->nodes[f].first + k]] = f;
    }
    if (own == OWN_BY_CONTACT)
        TRY(arrange_by_contact(graph, node_of_vertex, tree, error));
    if (own == OWN_SHUFFLED)
        shuffle_own(tree);
    for (int id = 0; id < tree->n; id++) {
        const int v = tree->vertex[id];
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            add_to_borders(tree, id, node_of_vertex[graph->neighbour[e]], node_of_vertex[v]);
    }
    return PILEUS_OK;
}

pileus_status tree_build(const lu_graph *graph, const int *order, merging_rule rule, lu_tree *tree,
                         pileus_error *error) {
    *tree = (lu_tree){.n = graph->n};
    elimination_tree columns;
    supernode *groups = NULL;
    int *node_of = NULL;
    pileus_status status = elimination_build(graph, order, &columns, error);
    THEN(status, ALLOCATE_UNSET(groups, graph->n, error));
    THEN(status, ALLOCATE_UNSET(node_of, graph->n, error));
    if (status == PILEUS_OK) {
        find_supernodes(&columns, groups);
        merge_supernodes(&columns, groups, rule);
        status = make_nodes(&columns, groups, node_of, tree, error);
    }
    elimination_free(&columns);
    free(groups);
    THEN(status, appoint_collectors(tree, error));
    THEN(status, fill_borders(graph, rule.own, node_of, tree, error));
    free(node_of);
    return status;
}
