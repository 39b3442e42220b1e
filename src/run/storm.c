/* The functions of pileus/storm.h for time, the grid, statistics and output. */
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "src/case/levels.h"
#include "src/io/netcdf_file.h"
#include "src/io/outputs.h"
#include "src/io/pending_file.h"
#include "src/output/schedule.h"
#include "src/run/run.h"

pileus_storm_time pileus_storm_get_time(const pileus_storm *storm) {
    if (!storm)
        return (pileus_storm_time){0};
    const case_clock *clock = &storm->storm.clock;
    const storm_state *state = storm_model_state(storm->model);
    return (pileus_storm_time){state->step, state->step + run_steps_left(storm), run_minutes(storm),
                               run_last_minutes(storm), clock_seconds(clock, state->pace.wanted)};
}

pileus_storm_grid pileus_storm_get_grid(const pileus_storm *storm) {
    if (!storm)
        return (pileus_storm_grid){0};
    const storm_case *c = &storm->storm;
    const float *velocity = storm_model_state(storm->model)->frame.velocity;
    return (pileus_storm_grid){c->x.cells, c->y.cells, c->z.cells,          c->x.face,
                               c->y.face,  c->z.face,  (double)velocity[0], (double)velocity[1]};
}

pileus_storm_terrain pileus_storm_get_terrain(const pileus_storm *storm) {
    return storm ? (pileus_storm_terrain){storm->storm.terrain.height, storm->storm.terrain.datum}
                 : (pileus_storm_terrain){0};
}

pileus_status pileus_storm_face_heights(const pileus_storm *storm, int y, int ny, double *heights,
                                        size_t count, pileus_error *error) {
    if (!storm || !heights)
        return BAD_INPUT(error, "%s was given NULL for the storm or the heights", __func__);
    const storm_case *c = &storm->storm;
    if (y < 0 || ny < 0 || ny > c->y.cells - y)
        return BAD_INPUT(error, "%d rows from row %d are not within the grid's %d", ny, y,
                         c->y.cells);
    const size_t wanted = (size_t)c->x.cells * (size_t)ny * (size_t)(c->z.cells + 1);
    if (count != wanted)
        return BAD_INPUT(error, "%d rows have %zu faces, and the array has %zu values", ny, wanted,
                         count);
    for (int k = 0; k <= c->z.cells; k++)
        for (int j = y; j < y + ny; j++)
            for (int i = 0; i < c->x.cells; i++)
                *heights++ = face_height(column_at(c, i, j), k);
    return PILEUS_OK;
}

/* The caller may have changed its working folder since the last call. */
static pileus_status check_folder(const storm_run *run, pileus_error *error) {
    const char *folder = run->request.folder;
    const bool is_lost = run->lock >= 0 && !folder_is_locked_by(folder, run->lock);
    return team_agree(&run->team,
                      is_lost ? BAD_INPUT(error,
                                          "%s is not the storm's folder any more: it has been "
                                          "moved or removed, or the working folder has changed",
                                          folder)
                              : PILEUS_OK,
                      error);
}

static pileus_status advance(storm_run *run, int64_t steps, pileus_error *error) {
    const int64_t left = run_steps_left(run);
    if (steps < 0 || steps > left)
        return BAD_INPUT(
            error,
            "the storm cannot advance by %lld steps: it has %lld left, and ends at %.10g minutes",
            (long long)steps, (long long)left, run_last_minutes(run));
    TRY(check_folder(run, error));
    return run_reach(run, (run_goal){run_step(run) + steps, .advances = true}, error);
}

pileus_status pileus_storm_advance(pileus_storm *storm, int64_t steps, pileus_error *error) {
    TRY(call_begin(storm, __func__, (uint64_t)steps, error));
    return call_end(storm, advance(storm, steps, &storm->error), error);
}

static pileus_status advance_to(storm_run *run, double minutes, pileus_error *error) {
    const case_clock *clock = &run->storm.clock;
    const storm_state *state = storm_model_state(run->model);
    const double now = run_minutes(run), end = run_last_minutes(run);
    const bool is_now = schedule_is_same_time(minutes, now),
               is_past = minutes <= now - state->pace.seconds / 60.0;
    if (!isfinite(minutes) || minutes < 0.0 || is_past || schedule_is_later(minutes, end))
        return BAD_INPUT(
            error, "the storm cannot advance to %.10g minutes: it is at %.10g, and ends at %.10g",
            minutes, now, end);
    TRY(check_folder(run, error));
    const int64_t ticks = is_now || minutes < now ? state->ticks : clock_ticks(clock, minutes);
    return run_reach(run, (run_goal){.ticks = ticks, .advances = true}, error);
}

pileus_status pileus_storm_advance_to(pileus_storm *storm, double minutes, pileus_error *error) {
    TRY(call_begin(storm, __func__, hash_bytes(HASH_OF_NOTHING, &minutes, sizeof minutes), error));
    return call_end(storm, advance_to(storm, minutes, &storm->error), error);
}

const char *pileus_storm_statistic_name(const pileus_storm *storm, int index) {
    if (!storm || index < 0)
        return NULL;
    const char *name = storm->columns.names;
    for (int c = 0; c < index && *name; c++)
        name += strlen(name) + 1;
    return *name ? name : NULL;
}

static pileus_status find_column(const storm_run *run, const char *name, int *column,
                                 pileus_error *error) {
    error_set(error, "there is no statistic '%.100s'; there are", name ? name : "");
    for (const char *known; (known = pileus_storm_statistic_name(run, *column)); ++*column) {
        if (name && strcmp(name, known) == 0)
            return PILEUS_OK;
        error_append(error, "%s %s", *column ? "," : "", known);
    }
    return PILEUS_ERROR_INPUT;
}

/* It is read from the row that stats.csv would get, of which rank 0 alone knows all. */
static pileus_status find_statistic(storm_run *run, const char *name, double *value,
                                    pileus_error *error) {
    int column = 0;
    TRY(team_agree(&run->team,
                   value ? find_column(run, name, &column, error)
                         : BAD_INPUT(error, "the place for the statistic is NULL"),
                   error));
    TRY(run_reach(run, (run_goal){run_step(run), .statistics = true}, error));
    stats_lines row = stats_make_lines(&run->output, storm_model_state(run->model), &run->latest);
    char *text = row.values;
    for (int c = 0; c <= column; c++, text++)
        *value = strtod(text, &text);
    MPI_Bcast(value, 1, MPI_DOUBLE, 0, run->team.all);
    return PILEUS_OK;
}

pileus_status pileus_storm_statistic(pileus_storm *storm, const char *name, double *value,
                                     pileus_error *error) {
    TRY(call_begin(storm, __func__, hash_argument(0, name), error));
    return call_end(storm, find_statistic(storm, name, value, &storm->error), error);
}

static pileus_status check_history_path(const char *path, pileus_error *error) {
    pending_file file;
    TRY(outputs_check_kind((named_output){"the history file", path, FILE_RUN_NETCDF}, error));
    TRY(netcdf_check_path(path, error));
    TRY(pending_begin(&file, path, error));
    pending_discard(&file);
    const char *folder = dirname(file.temporary);
    if (run_owns_file(folder, file.path) &&
        (folder_has(folder, LOCK_NAME) || folder_has(folder, RECORD_NAME)))
        return BAD_INPUT(
            error, "%s would be taken for a file of the run in its folder; name another", path);
    return PILEUS_OK;
}

static pileus_status write_history(storm_run *run, const char *path, pileus_error *error) {
    const rank_team *team = &run->team;
    if (!path)
        return BAD_INPUT(error, "the history file's path is NULL");
    TRY(ON_FIRST_RANK(team, check_history_path(path, error), error));
    const bool diagnostics = history_has_diagnostics(&run->output);
    TRY(run_reach(run, (run_goal){run_step(run), .fields = true, .diagnostics = diagnostics},
                  error));
    return history_write_apart(&run->output, storm_model_state(run->model), path, error);
}

pileus_status pileus_storm_write_history(pileus_storm *storm, const char *path,
                                         pileus_error *error) {
    TRY(call_begin(storm, __func__, hash_argument(0, path), error));
    return call_end(storm, write_history(storm, path, &storm->error), error);
}

static pileus_status write_checkpoint(storm_run *run, pileus_error *error) {
    if (!run->request.folder)
        return BAD_INPUT(error, "a storm with no output folder can write no checkpoint");
    TRY(check_folder(run, error));
    return run_reach(run, (run_goal){run_step(run), .advances = true, .checkpoint = true}, error);
}

pileus_status pileus_storm_write_checkpoint(pileus_storm *storm, pileus_error *error) {
    TRY(call_begin(storm, __func__, 0, error));
    return call_end(storm, write_checkpoint(storm, &storm->error), error);
}
