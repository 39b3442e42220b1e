/* All that a batch knows of its pattern. */
#ifndef BATCH_PLAN_H
#define BATCH_PLAN_H

#include "linalg/analysis/entries.h"
#include "linalg/batch/layout.h"
#include "pileus/lu_batch.h"

typedef struct batch_plan {
    pileus_sparse pattern; /* a copy, without values */
    bool symmetric;
    bool one_triangle; /* each entry of the pattern also stands for its mirror image */
    pileus_ordering ordering;
    lu_tree tree;
    node_entries entries; /* of symmetric members, only those on or below the diagonal */
    int stage_count;
    batch_index index;
} batch_plan;

/* Free the plan even after a failure. */
pileus_status plan_build(const pileus_sparse *pattern, const pileus_batch_options *options,
                         batch_plan *plan, pileus_error *error);
void plan_free(batch_plan *plan);

/* Fills in the stages, and the rest of the index but `id`, from the tree. */
pileus_status plan_find_stages(batch_plan *plan, pileus_error *error);

static inline const batch_stage *plan_totals(const batch_plan *plan) {
    return &plan->index.stages[plan->stage_count];
}

batch_parts plan_parts(const batch_plan *plan, size_t pack_bytes);

#endif
