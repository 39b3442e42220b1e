#include "gpu/batch/chores.h"

#include <stdlib.h>

#include "base/memory.h"
#include "linalg/batch/schedule.h"

static int chores_of(const batch_stage *stage, chore_kind kind) {
    const int order = stage->own + stage->border;
    if (stage->is_cluster || kind == CHORE_CLUSTER)
        return stage->is_cluster && kind == CHORE_CLUSTER;
    if (kind == CHORE_ROWS)
        return order > BATCH_ONE_BLOCK_ORDER ? CEIL_DIV(order, PANEL) : 0;
    return kind == CHORE_FRONT ? 1 : CEIL_DIV(stage->own, PANEL);
}

/* Only counts them, if there is no room yet. */
static void deal_chores(const batch_plan *plan, const batch_schedule *levels, chore_list *list) {
    list->count = 0;
    for (int launch = 0; launch < list->levels * CHORE_KINDS; launch++) {
        const int *runs = &levels->round_start[launch / CHORE_KINDS];
        for (int run = runs[0]; run < runs[1]; run++) {
            const int stage = levels->runs[run].last;
            const int count =
                chores_of(&plan->index.stages[stage], (chore_kind)(launch % CHORE_KINDS));
            for (int k = 0; k < count && list->chores; k++)
                list->chores[list->count + k] = (batch_chore){stage, k * PANEL};
            list->count += count;
        }
        list->start[launch + 1] = list->count;
    }
}

static pileus_status list_levels(const batch_plan *plan, batch_schedule *levels, chore_list *list,
                                 pileus_error *error) {
    TRY(schedule_build(plan, 0, levels, error));
    list->levels = levels->rounds;
    TRY(ALLOCATE(list->start, list->levels * CHORE_KINDS + 1, error));
    deal_chores(plan, levels, list);
    TRY(ALLOCATE(list->chores, list->count, error));
    deal_chores(plan, levels, list);
    return PILEUS_OK;
}

pileus_status chores_list(const batch_plan *plan, chore_list *list, pileus_error *error) {
    batch_schedule levels;
    *list = (chore_list){.levels = 0};
    const pileus_status status = list_levels(plan, &levels, list, error);
    schedule_free(&levels);
    return status;
}

void chores_free(chore_list *list) {
    free(list->start);
    free(list->chores);
    *list = (chore_list){.levels = 0};
}
