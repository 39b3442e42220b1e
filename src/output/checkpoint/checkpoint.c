#include "src/output/checkpoint/checkpoint.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "src/output/checkpoint/parts.h"
#include "src/output/schedule.h"

static const char *const NEWEST_FIRST[] = {CHECKPOINT_NAME, PREVIOUS_NAME};

static pileus_status write_contents(const run_output *output, const storm_state *state,
                                    shared_file *file, pileus_error *error) {
    const rank_team *team = output->team;
    checkpoint_index index = data_index(team, state);
    index.time =
        (stored_time){state->ticks, output->storm->clock.ticks_per_second, state->head_start};
    AUTO_FREE void *places = NULL;
    TRY(parcels_index(output, state, &index, &places, error));
    TRY(ON_FIRST_RANK(team, header_write(output, &index, file, error), error));
    if (places)
        shared_write(file, places, (size_t)parcel_places_bytes(output->storm),
                     index.data_offset + index.parcels.offset);
    MPI_Bcast(&index.data_offset, 1, MPI_INT64_T, 0, team->all);
    return data_write(team, state, &index, file, error);
}

static pileus_status make_way(run_output *output, pileus_error *error) {
    const char *folder = output->folder;
    const messenger *messages = output->team->messages;
    TRY(folder_set_aside_strays(folder, messages, error));
    if (folder_has(folder, CHECKPOINT_NAME)) /* the disk needs room for two */
        unlink(folder_path(folder, PREVIOUS_NAME).text);
    TRY(records_sync(&output->parcels, error));
    TRY(journal_save(&output->stats, folder_path(folder, SAVED_STATS_NAME).text, messages, error));
    return journal_save(&output->track, folder_path(folder, SAVED_TRACK_NAME).text, messages,
                        error);
}

/* The frames before a checkpoint must be on the disk before it is. */
static pileus_status take_place(const run_output *output, const pending_file *file,
                                const char *const *kept_names, pileus_error *error) {
    const char *folder = output->folder;
    pileus_status status = PILEUS_OK;
    for (const char *const *name = kept_names; name && *name; name++)
        THEN(status, checkpoint_keep(output, file->temporary, *name, error));
    if (status != PILEUS_OK)
        return pending_finish(file, status, error);
    folder_sync(folder);
    rename(folder_path(folder, CHECKPOINT_NAME).text, folder_path(folder, PREVIOUS_NAME).text);
    TRY(pending_commit(file, error));
    folder_sync(folder);
    return PILEUS_OK;
}

pileus_status checkpoint_write(run_output *output, const storm_state *state,
                               const char *const *kept_names, pileus_error *error) {
    const rank_team *team = output->team;
    const char *folder = output->folder;
    TRY(ON_FIRST_RANK(team, make_way(output, error), error));
    shared_file file;
    TRY(shared_begin(&file, team, folder_path(folder, CHECKPOINT_NAME).text, error));
    TRY(shared_finish(&file, write_contents(output, state, &file, error), error));
    return ON_FIRST_RANK(team, take_place(output, &file.pending, kept_names, error), error);
}

pileus_status check_lost_journal(const char *folder, journal_files files, pileus_error *error) {
    if (!folder_has(folder, files.saved) && !folder_has(folder, files.output))
        return PILEUS_OK;
    return BAD_INPUT(error,
                     "%s is %s, and without it %s would lose what came before the checkpoint; copy "
                     "it back, or move both away to go on without that",
                     folder_path(folder, files.saved).text,
                     folder_has(folder, files.saved) ? "damaged" : "missing", files.output);
}

static pileus_status load_journal(const char *folder, journal_files files, journal_mark mark,
                                  run_journal *journal, bool *is_lacking, pileus_error *error) {
    *is_lacking = !journal_load(journal, folder_path(folder, files.saved).text, mark) &&
                  !journal_load(journal, folder_path(folder, files.output).text, mark);
    return *is_lacking ? check_lost_journal(folder, files, error) : PILEUS_OK;
}

__extension__ typedef __int128 wide_int;

/* The arithmetic is in integers, so that a time which both clocks have compares as equal. */
static run_moment moment_of(const checkpoint_header *header, const storm_case *storm) {
    const case_clock *clock = &storm->clock;
    const stored_time *time = &header->index.time;
    const wide_int scaled = (wide_int)time->ticks * clock->ticks_per_second;
    const double past = time->past + clock_seconds(clock, (int64_t)(scaled % time->per_second)) /
                                         (double)time->per_second;
    const int64_t more = (int64_t)(past * (double)clock->ticks_per_second),
                  ticks = (int64_t)(scaled / time->per_second) + more;
    return (run_moment){.step = clock_adapts(clock) ? header->index.step : ticks / clock->step,
                        .ticks = ticks,
                        .head_start = fmax(past - clock_seconds(clock, more), 0.0),
                        .has_other_dt = identity_has_other_step(header->identity, storm)};
}

static pileus_status open_checkpoint(const run_output *output, const char *path,
                                     checkpoint_header *header, pileus_error *error) {
    const char *folder = output->folder;
    const storm_case *storm = output->storm;
    TRY(header_read(path, header, error));
    TRY(identity_compare(path, header->identity, storm->identity, error));
    header->moment = moment_of(header, storm);
    TRY(parcels_check(output, header, error));
    TRY(load_journal(folder, (journal_files){SAVED_STATS_NAME, STATS_NAME}, header->stats_mark,
                     &header->stats, &header->lacks_stats, error));
    return load_journal(folder, (journal_files){SAVED_TRACK_NAME, GROUND_NAME}, header->track_mark,
                        &header->track, &header->lacks_track, error);
}

/* Version 1 kept the totals on the grid, and where the rain fell cannot be worked out again. */
static void note_moved_totals(run_output *output, const checkpoint_header *header) {
    const storm_case *storm = output->storm;
    const double minutes =
        schedule_minutes(&storm->clock, header->moment.ticks) + header->moment.head_start / 60.0;
    if (minutes == 0.0 || (!header->index.ground.moves[0] && !header->index.ground.moves[1]))
        return;
    output->moved_until = minutes;
    tell_warning(output->team->messages,
                 "the checkpoint is of version 1, in which the rain and swaths moved with the "
                 "grid, so those of the first %.6g minutes are not where they were on the "
                 "ground; run the case again for those",
                 minutes);
}

static void take_up(run_output *output, storm_state *state, checkpoint_header *header) {
    state->step = header->moment.step;
    state->ticks = header->moment.ticks;
    state->pace = header->index.pace;
    state->head_start = header->moment.head_start;
    state->rates = header->index.rates;
    state->frame = header->index.frame;
    state->tracker = header->index.tracker;
    if (header->moment.has_other_dt)
        state->pace.wanted = output->storm->clock.step;
    SWAP(run_journal, output->stats, header->stats);
    output->first_water = header->first_water;
    SWAP(run_journal, output->track, header->track);
    output->moved_until = header->moved_until;
    if (!index_has_ground(&header->index))
        note_moved_totals(output, header);
    if (header->lacks_stats)
        tell_warning(output->team->messages, "%s has no %s, so %s begins at the checkpoint",
                     output->folder, SAVED_STATS_NAME, STATS_NAME);
    if (header->lacks_records)
        tell_warning(output->team->messages, "%s has no %s, so %s begins at the checkpoint",
                     output->folder, SAVED_PARCELS_NAME, PARCELS_NAME);
    if (header->lacks_track)
        tell_warning(output->team->messages,
                     "%s has no %s, so %s lacks the ground that the grid has left", output->folder,
                     SAVED_TRACK_NAME, GROUND_NAME);
}

/* Of the fields that the checkpoint lacks. All the rates share one period, so a new one makes them
 * all start afresh. */
static pileus_status start_new_fields(const storm_case *storm, storm_state *state,
                                      const checkpoint_index *index, pileus_error *error) {
    const field_table *table = state->fields.table;
    bool has_rate = false, has_number = false;
    FOR_EACH_FIELD (f, table, 0) {
        bool is_new = true;
        for (int stored = 0; stored < index->count; stored++)
            is_new = is_new && strcmp(index->name[stored], table->row[f].name) != 0;
        has_rate = has_rate || (is_new && field_is(table, f, IS_RATE));
        has_number = has_number || (is_new && field_is(table, f, IS_NUMBER));
    }
    if (has_rate)
        state_restart_rates(state, &storm->clock);
    return has_number ? fields_supply_numbers(&state->fields, storm, error) : PILEUS_OK;
}

/* `table` has the fields of the run that wrote the checkpoint. */
static pileus_status read_state(run_output *output, storm_state *state, const field_table *table,
                                const char *path, checkpoint_header *header, pileus_error *error) {
    const rank_team *team = output->team;
    TRY(data_read(team, state, (stored_data){path, &header->index, table}, error));
    TRY(parcels_read(output, state, &header->index, path, error));
    take_up(output, state, header);
    const plane_map map = ground_plane_map(state->ground, table, state->fields.table);
    TRY(ON_FIRST_RANK(team, track_convert(&output->track, state->ground, map, error), error));
    TRY(track_restore(output, state->ground, error));
    return team_agree(team, start_new_fields(output->storm, state, &header->index, error), error);
}

static void share_header(const rank_team *team, checkpoint_header *header) {
    MPI_Bcast(&header->index, (int)sizeof header->index, MPI_BYTE, 0, team->all);
    MPI_Bcast(&header->moment, (int)sizeof header->moment, MPI_BYTE, 0, team->all);
}

static pileus_status restore_file(run_output *output, storm_state *state, const char *name,
                                  run_moment *moment, pileus_error *error) {
    const rank_team *team = output->team;
    const text_value path = folder_path(output->folder, name);
    AUTO(header_free) checkpoint_header header = {0};
    TRY(ON_FIRST_RANK(team, open_checkpoint(output, path.text, &header, error), error));
    share_header(team, &header);
    if (state)
        TRY(read_state(output, state, state->fields.table, path.text, &header, error));
    *moment = header.moment;
    return PILEUS_OK;
}

/* Makes the previous checkpoint the current one. Otherwise the next checkpoint would replace the
 * only good one. */
static pileus_status promote_previous(const run_output *output, const pileus_error *damage,
                                      pileus_error *error) {
    const text_value previous = folder_path(output->folder, PREVIOUS_NAME);
    if (damage->message[0])
        tell_warning(output->team->messages, "%s; going on from %s", damage->message,
                     previous.text);
    TRY(folder_set_aside_strays(output->folder, output->team->messages, error));
    rename(previous.text, folder_path(output->folder, CHECKPOINT_NAME).text);
    return PILEUS_OK;
}

pileus_status checkpoint_restore(run_output *output, storm_state *state, run_moment *moment,
                                 pileus_error *error) {
    const rank_team *team = output->team;
    pileus_error damage = {""};
    *moment = (run_moment){.step = -1, .ticks = -1};
    for (int n = 0; n < COUNT_OF(NEWEST_FIRST); n++) {
        if (!team_any(team, team->rank == 0 && folder_has(output->folder, NEWEST_FIRST[n])))
            continue;
        const pileus_status status = restore_file(output, state, NEWEST_FIRST[n], moment, error);
        if (status == PILEUS_OK && n > 0 && state)
            return ON_FIRST_RANK(team, promote_previous(output, &damage, error), error);
        if (status != PILEUS_ERROR_RESULT)
            return status;
        error_append(&damage, "%s%s", damage.message[0] ? "; " : "", error->message);
    }
    if (damage.message[0])
        return BAD_INPUT(
            error, "%s. No checkpoint is whole: copy one back, or start again with --overwrite",
            damage.message);
    return PILEUS_OK;
}

static pileus_status open_others(const run_output *output, const checkpoint_source *source,
                                 const char *path, checkpoint_header *header, pileus_error *error) {
    TRY(header_read(path, header, error));
    if (schedule_is_later(stored_seconds(header->index.time) / 60.0, source->choice.minutes[0]))
        return BAD_INPUT(error, "the run in %s has replaced %s just now; give the command again",
                         source->folder, path);
    header->moment = moment_of(header, output->storm);
    journal_free(&header->stats);
    header->index.parcels.records = (records_mark){0};
    return load_journal(source->folder, (journal_files){SAVED_TRACK_NAME, GROUND_NAME},
                        header->track_mark, &header->track, &header->lacks_track, error);
}

static pileus_status take_over_file(run_output *output, storm_state *state,
                                    const checkpoint_source *source, const char *path,
                                    pileus_error *error) {
    const rank_team *team = output->team;
    AUTO(header_free) checkpoint_header header = {0};
    TRY(ON_FIRST_RANK(team, open_others(output, source, path, &header, error), error));
    share_header(team, &header);
    return read_state(output, state, &source->table, path, &header, error);
}

pileus_status checkpoint_take_over(run_output *output, storm_state *state,
                                   const checkpoint_source *source, pileus_error *error) {
    for (int c = 0; c < source->choice.count; c++) {
        if (c > 0)
            tell_warning(output->team->messages, "%s; going on from %s", error->message,
                         source->choice.name[c]);
        const text_value path = folder_path(source->folder, source->choice.name[c]);
        const pileus_status status = take_over_file(output, state, source, path.text, error);
        if (status != PILEUS_ERROR_RESULT)
            return status;
    }
    error_append(error, "; copy it back, or move it away to start from an earlier time");
    return PILEUS_ERROR_INPUT;
}

int64_t checkpoint_step(const char *folder) {
    for (int n = 0; n < COUNT_OF(NEWEST_FIRST); n++) {
        AUTO(header_free) checkpoint_header header = {0};
        if (header_read(folder_path(folder, NEWEST_FIRST[n]).text, &header, NULL) == PILEUS_OK)
            return header.index.step;
    }
    return -1;
}
