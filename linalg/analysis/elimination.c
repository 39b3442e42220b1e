/* Liu (1990) for the tree; Gilbert, Ng and Peyton (1994) for the columns' lengths. */
#include "linalg/analysis/elimination.h"

#include <stdlib.h>

#include "base/memory.h"

enum { SCRATCH_ARRAYS = 4 };

void elimination_free(elimination_tree *tree) {
    free(tree->vertex);
    free(tree->parent);
    free(tree->length);
    *tree = (elimination_tree){0};
}

/* For a forest in which each parent comes after its children: sets place[i] to i's place in the
 * postorder that keeps siblings in their order. `size` is scratch. */
static void forest_postorder(const int *parent, int count, int *place, int *size) {
    for (int i = 0; i < count; i++)
        size[i] = 1;
    for (int i = 0; i < count; i++)
        if (parent[i] >= 0)
            size[parent[i]] += size[i];
    /* Going down, size[i] turns into the end of the room that i's other children have left. */
    int roots_end = count;
    for (int i = count - 1; i >= 0; i--) {
        int *end = parent[i] >= 0 ? &size[parent[i]] : &roots_end;
        place[i] = *end - 1;
        *end -= size[i];
        size[i] = place[i];
    }
}

/* Step k adopts the roots of the trees that hold its earlier neighbours. */
static void find_parents(const lu_graph *graph, const int *order, const int *step_of, int *parent,
                         int *shortcut) {
    for (int k = 0; k < graph->n; k++) {
        parent[k] = -1;
        shortcut[k] = k;
        for (int64_t e = graph->start[order[k]]; e < graph->start[order[k] + 1]; e++)
            for (int i = step_of[graph->neighbour[e]]; i < k;) {
                const int above = shortcut[i];
                shortcut[i] = k;
                if (above == i)
                    parent[i] = k;
                i = above == i ? k : above;
            }
    }
}

static int find_set(int *set, int i) {
    while (set[i] != i)
        i = set[i] = set[set[i]];
    return i;
}

/* Row i of L is a subtree with i for its root. Each such subtree adds 1 at its leaves, and takes 1
 * off where two successive leaves' paths meet and above its root. Summed up the tree, that counts
 * the subtrees, and so the rows, that hold each column. */
static void count_lengths(const lu_graph *graph, elimination_tree *tree, const int *place_of,
                          int *scratch) {
    const int n = graph->n;
    int *first_descendant = scratch, *last_leaf = first_descendant + n, *set = last_leaf + n;
    int *length = tree->length;
    for (int j = 0; j < n; j++) {
        first_descendant[j] = set[j] = j;
        last_leaf[j] = -1;
        length[j] = 0;
    }
    for (int j = 0; j < n; j++) {
        const int v = tree->vertex[j], parent = tree->parent[j];
        length[j] += first_descendant[j] == j;
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++) {
            const int i = place_of[graph->neighbour[e]];
            if (i < j || last_leaf[i] >= first_descendant[j])
                continue;
            length[j]++;
            if (last_leaf[i] >= 0)
                length[find_set(set, last_leaf[i])]--;
            last_leaf[i] = j;
        }
        if (parent < 0)
            continue;
        length[parent] += length[j] - 1;
        set[j] = parent;
        if (first_descendant[j] < first_descendant[parent])
            first_descendant[parent] = first_descendant[j];
    }
}

pileus_status elimination_build(const lu_graph *graph, const int *order, elimination_tree *tree,
                                pileus_error *error) {
    const int n = graph->n;
    *tree = (elimination_tree){.n = n};
    TRY(ALLOCATE_UNSET(tree->vertex, n, error));
    TRY(ALLOCATE_UNSET(tree->parent, n, error));
    TRY(ALLOCATE_UNSET(tree->length, n, error));
    int *place_of = NULL;
    TRY(ALLOCATE_UNSET(place_of, (int64_t)SCRATCH_ARRAYS * n, error));
    int *scratch = place_of + n, *parent = scratch + n, *place = parent + n;
    for (int k = 0; k < n; k++)
        place_of[order[k]] = k;
    find_parents(graph, order, place_of, parent, scratch);
    forest_postorder(parent, n, place, scratch);
    for (int k = 0; k < n; k++) {
        tree->vertex[place[k]] = order[k];
        tree->parent[place[k]] = parent[k] < 0 ? -1 : place[parent[k]];
        place_of[order[k]] = place[k];
    }
    count_lengths(graph, tree, place_of, scratch);
    free(place_of);
    return PILEUS_OK;
}
