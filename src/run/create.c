/* Makes a pileus_storm from the caller's options, and destroys it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "src/run/run.h"

enum { MOST_THREADS = 4096, MOST_SLOWDOWN = 1000 };

static const double USUAL_CHECKPOINT_SECONDS = 600.0;

static pileus_status check_range(const char *name, double value, double most, pileus_error *error) {
    if (value >= 0.0 && value <= most)
        return PILEUS_OK;
    return BAD_INPUT(error, "the option %s is %g; it must be from 0 to %g", name, value, most);
}

static pileus_status check_options(const pileus_storm_options *o, pileus_error *error) {
    TRY(check_range("minutes", o->minutes, o->ends_at_start ? 0.0 : INFINITY, error));
    TRY(check_range("at_minutes", o->at_minutes, o->from ? 1e8 : 0.0, error));
    TRY(check_range("checkpoint_seconds", o->checkpoint_seconds, INFINITY, error));
    TRY(check_range("device", (int)o->device, PILEUS_DEVICE_GPU, error));
    TRY(check_range("threads", o->threads, MOST_THREADS, error));
    TRY(check_range("isa", (int)o->isa, PILEUS_ISA_AVX512, error));
    TRY(check_range("slowdown", o->slowdown, MOST_SLOWDOWN, error));
    if (o->terrain ? GREATER(o->terrain_nx, o->terrain_ny) > MOST_CELLS ||
                         LESSER(o->terrain_nx, o->terrain_ny) < 1
                   : o->terrain_nx != 0 || o->terrain_ny != 0)
        return BAD_INPUT(error,
                         "the array of terrain is %sof %d x %d columns; it needs 1 to %d a side",
                         o->terrain ? "" : "NULL, but ", o->terrain_nx, o->terrain_ny, MOST_CELLS);
    if (o->output && !o->output[0])
        return BAD_INPUT(error, "the output folder's name is empty; NULL is none");
    if (o->from && !o->output)
        return BAD_INPUT(error, "a replay or a branch needs an output folder");
    if (o->resume && !o->output)
        return BAD_INPUT(error, "a storm with no output folder cannot resume");
    return PILEUS_OK;
}

uint64_t hash_options(const pileus_storm_options *o) {
    const double numbers[] = {o->minutes,     o->ends_at_start, o->resume,     o->overwrite,
                              o->keeps_split, o->at_minutes,    o->terrain_nx, o->terrain_ny};
    uint64_t hash = hash_bytes(HASH_OF_NOTHING, numbers, sizeof numbers);
    if (o->terrain && check_options(o, NULL) == PILEUS_OK)
        hash = hash_bytes(hash, o->terrain,
                          (size_t)o->terrain_nx * (size_t)o->terrain_ny * sizeof *o->terrain);
    for (int s = 0; o->overrides && o->overrides[s]; s++)
        hash = hash_argument(hash, o->overrides[s]);
    return hash_argument(hash_argument(hash_argument(hash, o->case_folder), o->output), o->from);
}

static pileus_status copy_text(storm_run *run, const char *text, const char **copy,
                               pileus_error *error) {
    *copy = text ? pool_keep(&run->texts, strdup(text), error) : NULL;
    return *copy || !text ? PILEUS_OK : OUT_OF_MEMORY(error);
}

static pileus_status copy_request(storm_run *run, const pileus_storm_options *o,
                                  pileus_error *error) {
    const double minutes = o->minutes > 0.0 || o->ends_at_start ? o->minutes : -1.0;
    const char **sets = NULL;
    int count = 0;
    while (o->overrides && o->overrides[count])
        count++;
    TRY(ALLOCATE_IN(&run->texts, sets, count, error));
    run->request =
        (run_request){.input = {.sets = sets, .set_count = count, .minutes = minutes},
                      .resume = o->resume,
                      .overwrite = o->overwrite,
                      .at = o->at_minutes,
                      .heights = {o->terrain, {(size_t)o->terrain_nx, (size_t)o->terrain_ny}}};
    TRY(copy_text(run, o->from, &run->request.from, error));
    for (int s = 0; s < count; s++)
        TRY(copy_text(run, o->overrides[s], &sets[s], error));
    TRY(copy_text(run, o->case_folder, &run->request.input.folder, error));
    return copy_text(run, o->output, &run->request.folder, error);
}

pileus_storm_options run_options_of(const run_request *request, hardware_request hardware) {
    return (pileus_storm_options){.case_folder = request->input.folder,
                                  .overrides = request->input.sets,
                                  .minutes = fmax(request->input.minutes, 0.0),
                                  .ends_at_start = request->input.minutes == 0.0,
                                  .output = request->folder,
                                  .resume = request->resume,
                                  .overwrite = request->overwrite,
                                  .from = request->from,
                                  .at_minutes = request->from ? request->at : 0.0,
                                  .device = hardware.device,
                                  .threads = hardware.threads,
                                  .isa = hardware.isa,
                                  .slowdown = hardware.slowdown};
}

pileus_status run_take_options(storm_run *run, const pileus_storm_options *o,
                               hardware_request *hardware, pileus_error *error) {
    *hardware = (hardware_request){.device = o->device,
                                   .threads = o->threads,
                                   .isa = o->isa,
                                   .slowdown = GREATER(o->slowdown, 1)};
    run->balance = !o->keeps_split;
    run->should_stop = o->should_stop;
    run->seconds_between_saves =
        o->checkpoint_seconds > 0.0 ? o->checkpoint_seconds : USUAL_CHECKPOINT_SECONDS;
    pileus_status status = check_options(o, error);
    THEN(status, copy_request(run, o, error));
    return team_agree(&run->team, status, error);
}

static pileus_status start(storm_run *run, const pileus_storm_options *o, study_provisions provided,
                           pileus_error *error) {
    hardware_request hardware;
    TRY(run_take_options(run, o, &hardware, error));
    hardware.bound = provided.bound;
    run->shared_start = provided.shared_start;
    TRY(run_open(run, hardware, error));
    run->request.heights = (ground_heights){0};
    call_set_modes(run, FE_DFL_ENV); /* the number of threads is known only now */
    return run_build(run, error);
}

pileus_status run_allocate(MPI_Comm ranks, const pileus_storm_options *o, storm_run **made,
                           pileus_error *error) {
    TRY(call_check_ranks(ranks, error));
    rank_team team = team_open(ranks, NULL);
    pileus_error cause;
    storm_run *run = NULL;
    const pileus_status status = team_agree(
        &team,
        made ? ALLOCATE(run, 1, &cause) : BAD_INPUT(&cause, "the place for the storm is NULL"),
        &cause);
    if (status != PILEUS_OK) {
        free(run);
        team_close(&team);
        return FAIL(error, status, "%s", cause.message);
    }
    run->messages = (messenger){o->listener, o->data, team.rank == 0};
    run->team = team;
    run->team.messages = &run->messages;
    run->lock = -1;
    *made = run;
    return PILEUS_OK;
}

pileus_status run_create(MPI_Comm ranks, const pileus_storm_options *options,
                         study_provisions provided, storm_run **storm, pileus_error *error) {
    const pileus_storm_options o = options ? *options : (pileus_storm_options){0};
    if (storm)
        *storm = NULL;
    storm_run *run = NULL;
    TRY(run_allocate(ranks, &o, storm ? &run : NULL, error));
    pileus_status status = call_begin(run, "pileus_storm_create", hash_options(&o), error);
    THEN(status, call_end(run, start(run, &o, provided, &run->error), error));
    if (status == PILEUS_OK)
        *storm = run;
    else
        pileus_storm_destroy(run);
    return status;
}

pileus_status pileus_storm_create(MPI_Comm ranks, const pileus_storm_options *options,
                                  pileus_storm **storm, pileus_error *error) {
    return run_create(ranks, options, (study_provisions){0}, storm, error);
}

pileus_status pileus_storm_create_f(MPI_Fint ranks, const pileus_storm_options *options,
                                    pileus_storm **storm, pileus_error *error) {
    return pileus_storm_create(call_ranks_of(ranks), options, storm, error);
}

/* A garbage collector may come after MPI's end, when nothing of MPI's can be freed any more. */
void pileus_storm_destroy(pileus_storm *storm) {
    if (!storm || storm->is_in_call)
        return;
    if (call_check_mpi(NULL) != PILEUS_OK) {
        folder_unlock(storm->lock);
        return;
    }
    run_close(storm);
    team_close(&storm->team);
    pool_free(&storm->texts);
    free(storm);
}
