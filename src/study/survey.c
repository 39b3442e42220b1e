/* What each member needs, and how many can run at a time. */
#include "base/common.h"
#include "src/run/cost.h"
#include "src/storm/model.h"
#include "src/study/parts.h"

study_room study_find_room(const rank_team *team, const rank_hardware *hardware) {
    const bool has_gpu = hardware->gpu != NO_GPU;
    const int gpus = (int)team_sum(team, has_gpu);
    const double own =
        has_gpu ? (double)hardware->gpus[hardware->gpu].memory / hardware->gpu_users : HUGE_VAL;
    const double gpu_bytes = -team_max(team, -own);
    return (study_room){.ranks = team->size,
                        .workers = gpus > 0 ? gpus : team->size,
                        .host_bytes = resources_memory_share(team),
                        .gpu_bytes = gpus > 0 ? USABLE_GPU_SHARE * gpu_bytes : 0.0,
                        .insists_on_gpus =
                            !team_any(team, hardware->request.device != PILEUS_DEVICE_GPU)};
}

static bool fits_on_hosts(const study_room *room, const storm_case *storm, int workers) {
    const bool has_gpus = room->gpu_bytes > 0.0;
    return run_host_bytes(storm, workers, has_gpus, has_gpus && !room->insists_on_gpus) <=
           room->host_bytes;
}

/* A case that no number of the GPUs can hold is left to the run, which knows better, and which
 * falls back to the hosts or fails. */
pileus_status study_least_workers(const study_room *room, const storm_case *storm, int *workers,
                                  pileus_error *error) {
    const double least = run_host_bytes(storm, room->ranks, room->insists_on_gpus, false);
    if (least > room->host_bytes)
        return FAIL(error, PILEUS_ERROR_MEMORY,
                    "a storm of %d x %d x %d cells needs %.3g GB of memory a rank on %d rank%s, "
                    "and %.3g GB are available; use more nodes or a smaller grid",
                    storm->x.cells, storm->y.cells, storm->z.cells, 1e-9 * least, room->ranks,
                    room->ranks == 1 ? "" : "s", 1e-9 * room->host_bytes);
    const bool can_use_gpus = run_device_bytes(storm, room->workers) <= room->gpu_bytes;
    *workers = 1;
    while (*workers < room->workers &&
           (!fits_on_hosts(room, storm, *workers) ||
            (can_use_gpus && run_device_bytes(storm, *workers) > room->gpu_bytes)))
        ++*workers;
    return PILEUS_OK;
}

typedef struct surveyor {
    const storm_study *study;
    const study_room *room;
    int workers; /* the most that a member needs */
} surveyor;

static pileus_status check_member(surveyor *s, int member, const messenger *messages,
                                  pileus_error *error) {
    AUTO(case_free) storm_case storm = {0};
    int workers = 1;
    TRY(member_check(s->study, member, messages, &storm, error));
    TRY(study_least_workers(s->room, &storm, &workers, error));
    s->workers = GREATER(s->workers, workers);
    return PILEUS_OK;
}

static pileus_status find_need(surveyor *s, int member, const messenger *messages, int *need,
                               pileus_error *error) {
    const storm_study *study = s->study;
    json_auto_t *result = study->kept_case ? result_read(study, member) : NULL;
    const bool has_begun = member_find_stage(study, member) == HAS_CHECKPOINT,
               has_failed = result_is(result, MEMBER_FAILED);
    pileus_error cause;
    if (result_is(result, MEMBER_FINISHED))
        *need = NEEDS_NOTHING;
    else if (check_member(s, member, messages, &cause) != PILEUS_OK)
        *need = NEEDS_MENDING;
    else
        *need = has_failed ? NEEDS_RETRYING : has_begun ? NEEDS_RESUMING : NEEDS_STARTING;
    if (*need == NEEDS_MENDING && study->is_changed && has_begun && !has_failed)
        return BAD_INPUT(error, "%s", cause.message);
    return PILEUS_OK;
}

/* By rank 0, with the first such member's fault. */
static pileus_status judge_faults(surveyor *s, const study_survey *survey,
                                  const messenger *messages, pileus_error *error) {
    const storm_study *study = s->study;
    const int faulty = survey->count[NEEDS_MENDING];
    int member = 0;
    while (survey->need[member] != NEEDS_MENDING)
        member++;
    pileus_error cause = {""};
    const pileus_status status = check_member(s, member, NULL, &cause);
    if (faulty == study->members ||
        (study->is_changed && faulty + survey->count[NEEDS_NOTHING] == study->members))
        return FAIL(error, status, "no member can run. For %s: %s", member_name(study, member).text,
                    cause.message);
    tell_warning(messages, "%d of the %d members cannot run, and the rest go ahead. For %s: %s",
                 faulty, study->members, member_name(study, member).text, cause.message);
    return PILEUS_OK;
}

pileus_status study_make_survey(storm_study *study, const rank_team *team, const study_room *room,
                                study_survey *survey, pileus_error *error) {
    surveyor s = {study, room, .workers = 1};
    *survey = (study_survey){0};
    TRY(team_agree(team, ALLOCATE_IN(&study->pool, survey->need, study->members, error), error));
    pileus_status status = PILEUS_OK;
    for (int m = team->rank; m < study->members && status == PILEUS_OK; m += team->size) {
        tell_progress(team->messages, "checking member", m, study->members);
        /* The first member's notices stand for all, and say if a varied key has no effect. */
        status = find_need(&s, m, m == 0 && !study->kept_case ? team->messages : NULL,
                           &survey->need[m], error);
    }
    tell_progress(team->messages, "checking member", study->members, study->members);
    TRY(team_agree(team, status, error));
    MPI_Allreduce(MPI_IN_PLACE, survey->need, study->members, MPI_INT, MPI_SUM, team->all);
    for (int m = 0; m < study->members; m++)
        survey->count[survey->need[m]]++;
    const int runs = study->members - survey->count[NEEDS_MENDING] - survey->count[NEEDS_NOTHING],
              workers = (int)team_max(team, s.workers);
    survey->crews = GREATER(LESSER(runs, room->workers / workers), 1);
    if (survey->count[NEEDS_MENDING] == 0)
        return PILEUS_OK;
    return ON_FIRST_RANK(team, judge_faults(&s, survey, team->messages, error), error);
}
