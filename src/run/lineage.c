/* Keeps a run's lineage true, and with it the checkpoints that a replay needs. By rank 0. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/run/run.h"

static bool is_this_build(const run_lineage *lineage) {
    return lineage->build && strcmp(lineage->build, BUILD_ID) == 0;
}

/* Changes at this time or later are undone. The first of those knows the step that led here. */
static pileus_status note_step_change(storm_run *run, pileus_error *error) {
    run_lineage *lineage = &run->kept.lineage;
    const double now = run->first_minutes;
    int kept = 0;
    while (kept < lineage->step_change_count &&
           schedule_is_later(now, lineage->step_changes[kept].minutes))
        kept++;
    const char *before =
        kept < lineage->step_change_count
            ? lineage->step_changes[kept].before
            : pool_keep(&run->texts, identity_step_set(run->kept.found.identity), error);
    step_change *changes = NULL;
    TRY(before ? ALLOCATE_IN(&run->texts, changes, kept + 1, error) : OUT_OF_MEMORY(error));
    for (int c = 0; c < kept; c++)
        changes[c] = lineage->step_changes[c];
    changes[kept] = (step_change){now, before};
    lineage->step_changes = changes;
    lineage->step_change_count = kept + 1;
    return checkpoint_keep(&run->output, folder_path(run->request.folder, CHECKPOINT_NAME).text,
                           checkpoint_kept_name(now).text, error);
}

pileus_status lineage_begin(storm_run *run, bool changes_step, pileus_error *error) {
    run_lineage *lineage = &run->kept.lineage;
    const run_lineage *found = &run->kept.found.lineage;
    if (changes_step)
        TRY(checkpoint_drop_kept(run->request.folder, run->first_minutes, error));
    if (!run_is_resumed(run)) {
        lineage->build = BUILD_ID;
        lineage->has_origin = run->changes.is_unsaved;
        lineage->origin = run->first_minutes;
        return PILEUS_OK;
    }
    *lineage = *found;
    if (run_steps_left(run) > 0 && !is_this_build(found))
        lineage->build = SEVERAL_BUILDS;
    if (run->kept.found.text && !schedule_is_later(found->origin, run->first_minutes))
        return changes_step ? note_step_change(run, error) : PILEUS_OK;
    /* The record does not know what led here: the checkpoint was copied without it, or is older
     * than the origin. */
    TRY(checkpoint_drop_kept(run->request.folder, run->first_minutes, error));
    lineage->step_change_count = 0;
    lineage->has_origin = true;
    lineage->origin = run->first_minutes;
    return checkpoint_keep(&run->output, folder_path(run->request.folder, CHECKPOINT_NAME).text,
                           ORIGIN_NAME, error);
}

pileus_status lineage_begin_again(storm_run *run, pileus_error *error) {
    const char *folder = run->request.folder;
    AUTO(record_free) run_record record = {0};
    TRY(checkpoint_drop_kept(folder, run_minutes(run), error));
    TRY(record_read(&TEAM_ALONE, folder, &record, error));
    record.lineage.has_origin = true;
    record.lineage.origin = run_minutes(run);
    record.lineage.step_change_count = 0;
    return record.has_case ? record_write(folder, &record, error) : PILEUS_OK;
}
