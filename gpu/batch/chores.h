/* The GPU's work, level by level up the tree of stages. */
#ifndef GPU_BATCH_CHORES_H
#define GPU_BATCH_CHORES_H

#include "gpu/batch/kernels.h"
#include "linalg/batch/plan.h"

typedef struct chore_list {
    int levels, count;
    int *start; /* by level and kind, and one more */
    batch_chore *chores;
} chore_list;

/* Free the list even after a failure. */
pileus_status chores_list(const batch_plan *plan, chore_list *list, pileus_error *error);
void chores_free(chore_list *list);

#endif
