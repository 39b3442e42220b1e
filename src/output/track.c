/* The ground along the whole of the grid's track, which rank 0 gathers. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/output/output.h"

/* The journal's first line. See docs/formats.md. */
static const char HEADING[] = "pileus-checkpoint 2 track      \n";
enum { HEADING_BYTES = sizeof HEADING - 1 };

/* The journal leaves out a cell's unused values. */
static size_t stored_bytes(const storm_ground *ground) {
    return offsetof(ground_cell, value) + (size_t)ground->fields * sizeof(float);
}

/* ground.nc is written at every chance while the track has at most SHORT_TRACK windows' cells.
 * After that it is written only once the model has taken CELL_STEPS cell-steps for each cell of the
 * track, which keeps the writing to a few percent of the time. */
static const double SHORT_TRACK = 8.0, CELL_STEPS = 100.0;

static int compare_leaving(const void *first, const void *second) {
    const ground_cell *a = first, *b = second;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return a->y != b->y ? (a->y > b->y) - (a->y < b->y) : (a->x > b->x) - (a->x < b->x);
}

/* The cells are sorted, so that the journal depends neither on the ranks nor on when this is
 * called. */
static pileus_status add_cells(run_journal *journal, const storm_ground *ground, item_list left,
                               pileus_error *error) {
    ground_cell *cells = left.items;
    if (left.count == 0)
        return PILEUS_OK;
    qsort(cells, (size_t)left.count, sizeof *cells, compare_leaving);
    if (journal->length == 0)
        TRY(journal_add(journal, HEADING, HEADING_BYTES, error));
    for (int c = 0; c < left.count; c++)
        TRY(journal_add(journal, &cells[c], stored_bytes(ground), error));
    return PILEUS_OK;
}

static pileus_status take_left(run_output *output, storm_ground *ground, pileus_error *error) {
    const item_list own = {ground->left + ground->taken,
                           (int)(ground->kept.left_count - ground->taken)};
    AUTO(item_list_free) item_list left = {0};
    ground->taken = ground->kept.left_count;
    TRY(team_join_lists(output->team, TO_FIRST_RANK, own, sizeof(ground_cell), &left, error));
    return team_agree(output->team, add_cells(&output->track, ground, left, error), error);
}

/* Every run has the same swaths, which are its last planes. */
plane_map ground_plane_map(const storm_ground *ground, const field_table *stored,
                           const field_table *table) {
    const int more = column_fields(stored) - ground->fields;
    plane_map map = {.stored_fields = ground->fields + more,
                     .stored_planes = ground->planes + more};
    for (int plane = 0; plane < ground->planes; plane++) {
        const int there = plane < ground->totals
                              ? field_named(stored, table->row[table->first_column + plane].name)
                              : -1;
        map.source[plane] = plane >= ground->totals ? plane + more
                            : there >= 0            ? there - stored->first_column
                                                    : -1;
    }
    return map;
}

pileus_status track_convert(run_journal *track, const storm_ground *ground, plane_map map,
                            pileus_error *error) {
    const size_t bytes = offsetof(ground_cell, value) + (size_t)map.stored_fields * sizeof(float);
    AUTO(journal_free) run_journal stored = *track;
    *track = (run_journal){0};
    if (stored.length > 0)
        TRY(journal_add(track, HEADING, HEADING_BYTES, error));
    for (size_t at = HEADING_BYTES; at + bytes <= stored.length; at += bytes) {
        ground_cell there = {0};
        memcpy(&there, stored.bytes + at, bytes);
        ground_cell cell = there;
        for (int plane = 0; plane < ground->fields; plane++)
            cell.value[plane] = map.source[plane] >= 0 ? there.value[map.source[plane]] : 0.0f;
        TRY(journal_add(track, &cell, stored_bytes(ground), error));
    }
    return PILEUS_OK;
}

static size_t left_count(const run_output *output, const storm_ground *ground) {
    const size_t bytes = output->track.length;
    return bytes > HEADING_BYTES ? (bytes - HEADING_BYTES) / stored_bytes(ground) : 0;
}

static void unpack_left(const run_output *output, const storm_ground *ground, ground_cell *cells) {
    for (size_t c = 0; c < left_count(output, ground); c++)
        memcpy(&cells[c], output->track.bytes + HEADING_BYTES + c * stored_bytes(ground),
               stored_bytes(ground));
}

/* A branch's ground may need other cells, with which its own journal then begins. */
pileus_status track_restore(run_output *output, storm_ground *ground, pileus_error *error) {
    const rank_team *team = output->team;
    const size_t count = left_count(output, ground);
    AUTO_FREE ground_cell *own = NULL;
    AUTO(item_list_free) item_list all = {0};
    TRY(team_agree(team, ALLOCATE(own, count, error), error));
    unpack_left(output, ground, own);
    TRY(team_join_lists(team, TO_ALL_RANKS, (item_list){own, (int)count}, sizeof *own, &all,
                        error));
    TRY(team_agree(team, ground_take_back(ground, all.items, (size_t)all.count, error), error));
    for (int along = AXIS_X; along <= AXIS_Y; along++)
        if (case_moves_along(output->storm, along) &&
            !(along == AXIS_X ? ground->x : ground->y).moves) {
            TRY(ground_set_moving(ground, along, error));
            journal_free(&output->track);
            output->track = (run_journal){0};
        }
    return PILEUS_OK;
}

/* Rank 0 adds the cells that were left to its part of the window. */
static pileus_status write_map(const run_output *output, const storm_state *state,
                               pileus_error *error) {
    const storm_ground *ground = state->ground;
    const column_box band = ground->band;
    size_t count = left_count(output, ground);
    AUTO_FREE ground_cell *own = NULL;
    TRY(team_agree(output->team, ALLOCATE(own, count + box_columns(band), error), error));
    unpack_left(output, ground, own);
    for (int y = band.y; y < band.y + band.ny; y++)
        for (int x = 0; x < band.nx; x++)
            own[count++] = ground_seen_cell(ground, x, y);
    AUTO(item_list_free) item_list all = {0};
    TRY(team_join_lists(output->team, TO_FIRST_RANK, (item_list){own, (int)count}, sizeof *own,
                        &all, error));
    const cell_list cells = {all.items, (size_t)all.count};
    return ON_FIRST_RANK(output->team, ground_file_write(output, state, cells, error), error);
}

static bool is_worth_writing(const run_output *output, const storm_state *state) {
    const double left = (double)left_count(output, state->ground),
                 stepped = (double)(state->step - output->ground_step) *
                           domain_cells(state->fields.table->domain);
    return left <= SHORT_TRACK * state->ground->x.slots * state->ground->y.slots ||
           stepped >= CELL_STEPS * left;
}

pileus_status track_update(run_output *output, const storm_state *state, bool must_write,
                           pileus_error *error) {
    TRY(take_left(output, state->ground, error));
    if (team_any(output->team, !must_write && !is_worth_writing(output, state)))
        return PILEUS_OK;
    output->ground_step = state->step;
    return write_map(output, state, error);
}
