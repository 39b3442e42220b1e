/* The function of pileus/storm.h for a study. */
#include "src/run/run.h"
#include "src/study/study.h"

static bool never_stops(void *unused) {
    (void)unused;
    return false;
}

static pileus_status finish(const storm_study *study, bool was_stopped, pileus_error *error) {
    json_auto_t *results = study_results(study);
    TRY(study_write_table(study, results, error));
    return study_judge(study, results, was_stopped, error);
}

/* The run is never opened. It holds the ranks and the request for the length of the call. */
static pileus_status conduct(storm_run *run, const pileus_storm_options *options,
                             study_request request, pileus_error *error) {
    const rank_team *team = &run->team;
    hardware_request hardware;
    TRY(run_take_options(run, options, &hardware, error));
    request.run = run->request;
    if (!request.run.folder)
        return BAD_INPUT(error, "a study needs an output folder");
    if (request.vary_count == 0 &&
        !team_any(team, team->rank == 0 && folder_holds_study(request.run.folder)))
        return BAD_INPUT(error, "no key is varied, and %s holds no study", request.run.folder);
    AUTO(study_close) storm_study study = {.lock = -1};
    TRY(study_open(&request, team, &study, error));
    study_job job = {.team = team,
                     .keeps_split = options->keeps_split,
                     .shows_progress = true,
                     .should_stop = options->should_stop ? options->should_stop : never_stops};
    TRY(study_take_hardware(&job, hardware, error));
    study_survey survey;
    TRY(study_make_survey(&study, team, &job.room, &survey, error));
    TRY(study_begin(&study, team, &survey, error));
    const pileus_status status = study_run(&study, &job, &survey, error);
    if (status != PILEUS_OK && status != PILEUS_STOPPED)
        return status;
    return ON_FIRST_RANK(team, finish(&study, status == PILEUS_STOPPED, error), error);
}

pileus_status pileus_study_run(MPI_Comm ranks, const pileus_storm_options *options,
                               const char *const *varies, pileus_error *error) {
    const pileus_storm_options o = options ? *options : (pileus_storm_options){0};
    study_request request = {.varies = varies};
    uint64_t hash = hash_options(&o);
    while (varies && varies[request.vary_count])
        hash = hash_argument(hash, varies[request.vary_count++]);
    storm_run *run = NULL;
    TRY(run_allocate(ranks, &o, &run, error));
    pileus_status status = call_begin(run, __func__, hash, error);
    THEN(status, call_end(run, conduct(run, &o, request, &run->error), error));
    pileus_storm_destroy(run);
    return status;
}

pileus_status pileus_study_run_f(MPI_Fint ranks, const pileus_storm_options *options,
                                 const char *const *varies, pileus_error *error) {
    return pileus_study_run(call_ranks_of(ranks), options, varies, error);
}
