/* Gathers the tree's fronts into stages. This fixes the order of summation, so it depends on the
 * pattern alone. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/batch/plan.h"

static bool fits_cluster(const lu_tree *tree, int first_node, int last_node) {
    const lu_node *last = &tree->nodes[last_node];
    const int own = last->first + last->own - tree->nodes[first_node].first;
    return last->own <= PANEL && last->border <= CLUSTER_PLACES - own;
}

/* A cluster is a whole subtree of small fronts, and then a chain of only children, as far as it
 * has room. Lists each stage's first node, and then the count of nodes. Returns the stages. */
static int cut_tree(const lu_tree *tree, int *first_node) {
    int count = 0, last_large = -1;
    for (int v = 0; v < tree->count; v++) {
        const lu_node *node = &tree->nodes[v];
        if (!fits_cluster(tree, v, v))
            last_large = v;
        if (last_large < node->first_descendant && fits_cluster(tree, node->first_descendant, v)) {
            while (count > 0 && first_node[count - 1] >= node->first_descendant)
                count--;
            first_node[count++] = node->first_descendant;
        } else if (count == 0 || node->first_child != v - 1 || last_large >= v - 1 ||
                   !fits_cluster(tree, first_node[count - 1], v)) {
            first_node[count++] = v;
        }
    }
    first_node[count] = tree->count;
    return count;
}

/* Fills in a stage whose offsets are known, and sets those of the next. */
static void measure_stage(const lu_tree *tree, batch_stage *stage, int end_node) {
    const lu_node *root = &tree->nodes[end_node - 1];
    stage->own = root->first + root->own - stage->first;
    stage->border = root->border;
    stage->first_child = stage->next_sibling = NO_STAGE;
    stage->is_cluster = fits_cluster(tree, stage->first_node, end_node - 1);
    batch_stage *next = stage + 1;
    *next = *stage;
    next->first += stage->own;
    next->first_node = end_node;
    next->border_at += stage->border;
    next->slot_at = update_offset(stage) + stage->border;
    if (!stage->is_cluster)
        next->tile_at = tile_offset(stage, ROUND_UP(stage->own, PANEL));
    for (const lu_node *node = &tree->nodes[stage->first_node]; node <= root; node++) {
        next->value_at += entries_before(node->own + node->border, node->own);
        next->row_at += stage->is_cluster ? node->border : 0;
    }
}

static int place_in_stage(const batch_index *index, const batch_stage *stage, int id) {
    if (id < stage->first + stage->own)
        return id - stage->first;
    const int *border = index->border + stage->border_at;
    int low = 0;
    for (int high = stage->border - 1; low < high;) {
        const int middle = low + (high - low) / 2;
        if (border[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return stage->own + low;
}

static void list_steps(const lu_tree *tree, batch_index *index, const batch_stage *stage) {
    uint8_t *place = index->step_place + stage->row_at;
    for (int v = stage->first_node; v < stage[1].first_node; v++) {
        const lu_node *node = &tree->nodes[v];
        index->steps[v] = (batch_step){(uint8_t)node->own, (uint8_t)node->border};
        for (int i = 0; i < node->border; i++)
            *place++ = (uint8_t)place_in_stage(index, stage, tree->border[node->border_at + i]);
    }
}

/* From the top down, so that a parent's border is there before its children look in it. */
static void link_stages(batch_plan *plan, int *stage_of_node) {
    const lu_tree *tree = &plan->tree;
    batch_index *index = &plan->index;
    for (int s = plan->stage_count - 1; s >= 0; s--) {
        batch_stage *stage = &index->stages[s];
        const lu_node *root = &tree->nodes[stage[1].first_node - 1];
        for (int v = stage->first_node; v < stage[1].first_node; v++)
            stage_of_node[v] = s;
        memcpy(index->border + stage->border_at, tree->border + root->border_at,
               (size_t)stage->border * sizeof *index->border);
        if (stage->is_cluster)
            list_steps(tree, index, stage);
        if (root->parent == NO_NODE)
            continue;
        batch_stage *parent = &index->stages[stage_of_node[root->parent]];
        stage->next_sibling = parent->first_child;
        parent->first_child = s;
        for (int64_t i = stage->border_at; i < stage[1].border_at; i++)
            index->place[i] = place_in_stage(index, parent, index->border[i]);
    }
}

static pileus_status build_index(batch_plan *plan, int *scratch, pileus_error *error) {
    batch_index *index = &plan->index;
    plan->stage_count = cut_tree(&plan->tree, scratch);
    TRY(ALLOCATE(index->stages, plan->stage_count + 1, error));
    for (int s = 0; s < plan->stage_count; s++)
        measure_stage(&plan->tree, &index->stages[s], scratch[s + 1]);
    const batch_stage *totals = plan_totals(plan);
    TRY(ALLOCATE(index->steps, plan->tree.count, error));
    TRY(ALLOCATE(index->step_place, totals->row_at, error));
    TRY(ALLOCATE(index->border, totals->border_at, error));
    TRY(ALLOCATE(index->place, totals->border_at, error));
    link_stages(plan, scratch);
    return PILEUS_OK;
}

pileus_status plan_find_stages(batch_plan *plan, pileus_error *error) {
    int *scratch = NULL;
    TRY(ALLOCATE(scratch, plan->tree.count + 1, error));
    const pileus_status status = build_index(plan, scratch, error);
    free(scratch);
    return status;
}
