#include "src/output/history/history.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "src/io/shared_file.h"
#include "src/output/history/parts.h"
#include "src/output/schedule.h"

/* How far a mature supercell's fields compress. */
static const double LIKELY_COMPRESSION = 0.5;

text_value history_path(const run_output *history, int64_t frame) {
    const case_clock *clock = &history->storm->clock;
    const text_value date = schedule_date(clock, schedule_frame_time(clock, frame));
    return folder_path(history->folder, formatted(HISTORY_PREFIX "%s", date.text).text);
}

bool history_has_diagnostics(const run_output *history) {
    const field_table table = field_table_of(history->storm);
    return diagnostic_count(&table) > 0;
}

double history_likely_bytes(const run_output *history) {
    double values = 0.0, chunks = 0.0;
    for (int v = 0; v < history->variables.count; v++) {
        const history_variable *variable = &history->variables.variable[v];
        const chunk_grid grid = chunk_grid_of(history->storm, variable);
        chunks += chunk_total(&grid);
        if (variable->source != FROM_THE_CASE || variable_follows_terrain(history->storm, variable))
            values += (double)grid.points[0] * grid.points[1] * grid.points[2];
    }
    return LIKELY_COMPRESSION * sizeof(float) * values + wrfout_overhead(history, chunks);
}

typedef struct frame_writer {
    const run_output *history;
    frame_stamp stamp;
    packed_frame packed;
    int64_t *offsets; /* of the chunks in the file */
    shared_file file;
} frame_writer;

/* A limit on the size of files would stop HDF5 even in memory, so the length is tried first. */
static pileus_status lay_out(frame_writer *writer, pileus_error *error) {
    const run_output *history = writer->history;
    const variable_list *variables = &history->variables;
    netcdf_output output = {.file = writer->file.pending, .first_failure = &(int){NC_NOERR}};
    off_t length = (off_t)wrfout_overhead(history, writer->packed.count);
    TRY(pending_reserve(&output.file, (double)length, error));
    for (int at = 0; at < writer->packed.count; at++)
        length += writer->packed.bytes[at];
    if (truncate(output.file.temporary, length) != 0)
        return output_failure(&output, errno, error);
    TRY(wrfout_create(&output, history, (frame_range){.count = 1, .stamps = &writer->stamp},
                      error));
    file_layout layout = layout_open(&output);
    for (int v = 0, at = 0; v < variables->count; v++) {
        const history_variable *variable = &variables->variable[v];
        const chunk_grid grid = chunk_grid_of(history->storm, variable);
        layout_select(&layout, variable, 1);
        for (int chunk = 0; chunk < chunk_total(&grid); chunk++, at++)
            writer->offsets[at] = layout_reserve(&layout, layout_corner(variable, &grid, 0, chunk),
                                                 writer->packed.bytes[at]);
    }
    return layout_close(&layout, error);
}

static pileus_status write_chunks(frame_writer *writer, pileus_error *error) {
    const rank_team *team = writer->history->team;
    const packed_frame *packed = &writer->packed;
    TRY(team_agree(team, ALLOCATE(writer->offsets, packed->count, error), error));
    TRY(ON_FIRST_RANK(team, lay_out(writer, error), error));
    MPI_Bcast(writer->offsets, packed->count, MPI_INT64_T, 0, team->all);
    for (int at = 0; at < packed->count; at++)
        if (packed->data[at])
            shared_write(&writer->file, packed->data[at], (size_t)packed->bytes[at],
                         writer->offsets[at]);
    return PILEUS_OK;
}

static frame_stamp stamp_of(const storm_state *state, const case_clock *clock) {
    const storm_frame *frame = &state->frame;
    const double seconds = state_seconds(state, clock);
    return (frame_stamp){state->step,
                         state_minutes(state, clock),
                         {(double)frame->velocity[0], (double)frame->velocity[1],
                          frame_place(frame, 0, seconds), frame_place(frame, 1, seconds)}};
}

pileus_status history_write_apart(const run_output *history, const storm_state *state,
                                  const char *path, pileus_error *error) {
    frame_writer writer = {.history = history, .stamp = stamp_of(state, &history->storm->clock)};
    pileus_status status = frame_pack(history, state, &writer.packed, error);
    THEN(status, shared_begin(&writer.file, history->team, path, error));
    THEN(status, shared_finish(&writer.file, write_chunks(&writer, error), error));
    THEN(status, pending_commit_together(&writer.file.pending, history->team, error));
    frame_free(&writer.packed);
    free(writer.offsets);
    return status;
}

pileus_status history_write(const run_output *history, const storm_state *state,
                            pileus_error *error) {
    const storm_case *storm = history->storm;
    const bool is_first_rank = history->team->rank == 0;
    const int64_t frame = schedule_count(&storm->clock, storm->clock.history, state->ticks) - 1;
    const text_value path = history_path(history, frame);
    if (!team_any(history->team, is_first_rank && history_is_joined(history, frame))) {
        TRY(ON_FIRST_RANK(history->team,
                          folder_check_file(history->folder, basename(path.text), error), error));
        TRY(history_write_apart(history, state, path.text, error));
    }
    if (is_first_rank && history_first_in_file(history, frame + 1) > frame)
        history_join(history, frame);
    return PILEUS_OK;
}
