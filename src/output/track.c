#include "src/output/track.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "src/output/schedule.h"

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

typedef struct cell_list {
    ground_cell *cells;
    size_t count;
} cell_list;

static pileus_status gather_counted(const rank_team *team, cell_list own, int *counts,
                                    cell_list *all, pileus_error *error) {
    int *firsts = counts + team->size;
    const int count = (int)own.count;
    MPI_Gather(&count, 1, MPI_INT, counts, 1, MPI_INT, 0, team->all);
    for (int rank = 0; rank < team->size; rank++) {
        firsts[rank] = (int)all->count;
        all->count += (size_t)counts[rank];
    }
    TRY(team_agree(team, ALLOCATE(all->cells, all->count, error), error));
    MPI_Datatype cell;
    MPI_Type_contiguous(sizeof(ground_cell), MPI_BYTE, &cell);
    MPI_Type_commit(&cell);
    MPI_Gatherv(own.cells, count, cell, all->cells, counts, firsts, cell, 0, team->all);
    MPI_Type_free(&cell);
    return PILEUS_OK;
}

/* Onto rank 0; the others get an empty list. Free it whatever happens. */
static pileus_status gather(const rank_team *team, cell_list own, cell_list *all,
                            pileus_error *error) {
    int *counts = NULL;
    pileus_status status = team_agree(team, ALLOCATE(counts, 2 * team->size, error), error);
    THEN(status, gather_counted(team, own, counts, all, error));
    free(counts);
    return status;
}

static int compare_leaving(const void *first, const void *second) {
    const ground_cell *a = first, *b = second;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return a->y != b->y ? (a->y > b->y) - (a->y < b->y) : (a->x > b->x) - (a->x < b->x);
}

/* The cells are sorted, so that the journal depends neither on the ranks nor on when this is
 * called. */
static pileus_status add_cells(run_journal *journal, const storm_ground *ground, cell_list left,
                               pileus_error *error) {
    if (left.count == 0)
        return PILEUS_OK;
    qsort(left.cells, left.count, sizeof *left.cells, compare_leaving);
    if (journal->length == 0)
        TRY(journal_add(journal, HEADING, HEADING_BYTES, error));
    for (size_t c = 0; c < left.count; c++)
        TRY(journal_add(journal, &left.cells[c], stored_bytes(ground), error));
    return PILEUS_OK;
}

static pileus_status take_left(run_track *track, storm_ground *ground, pileus_error *error) {
    cell_list left = {0};
    pileus_status status =
        gather(track->team, (cell_list){ground->left, ground->kept.left_count}, &left, error);
    THEN(status, team_agree(track->team, add_cells(&track->cells, ground, left, error), error));
    free(left.cells);
    ground_forget_left(ground);
    return status;
}

static size_t left_count(const run_track *track, const storm_ground *ground) {
    const size_t bytes = track->cells.length;
    return bytes > HEADING_BYTES ? (bytes - HEADING_BYTES) / stored_bytes(ground) : 0;
}

/* Rank 0 adds the cells that were left to its part of the window. */
static pileus_status list_own(const run_track *track, const storm_ground *ground, cell_list *own,
                              pileus_error *error) {
    const column_box band = ground->band;
    own->count = left_count(track, ground);
    TRY(ALLOCATE(own->cells, own->count + box_columns(band), error));
    for (size_t c = 0; c < own->count; c++)
        memcpy(&own->cells[c], track->cells.bytes + HEADING_BYTES + c * stored_bytes(ground),
               stored_bytes(ground));
    for (int y = band.y; y < band.y + band.ny; y++)
        for (int x = 0; x < band.nx; x++)
            own->cells[own->count++] = ground_seen_cell(ground, x, y);
    return PILEUS_OK;
}

static pileus_status write_map(const run_track *track, const storm_state *state,
                               pileus_error *error) {
    const rank_team *team = track->team;
    cell_list own = {0}, all = {0};
    pileus_status status = team_agree(team, list_own(track, state->ground, &own, error), error);
    THEN(status, gather(team, own, &all, error));
    free(own.cells);
    const ground_map map = {state->ground,
                            60.0 * schedule_minutes(&track->storm->clock, state->step), all.cells,
                            all.count};
    if (team->rank == 0)
        THEN(status, ground_file_write(track, map, error));
    free(all.cells);
    return team_agree(team, status, error);
}

static bool is_worth_writing(const run_track *track, const storm_state *state) {
    const storm_case *storm = track->storm;
    const double left = (double)left_count(track, state->ground),
                 stepped = (double)(state->step - track->written_step) * storm->x.cells *
                           storm->y.cells * storm->z.cells;
    return left <= SHORT_TRACK * state->ground->x.slots * state->ground->y.slots ||
           stepped >= CELL_STEPS * left;
}

pileus_status track_update(run_track *track, const storm_state *state, bool must_write,
                           pileus_error *error) {
    TRY(take_left(track, state->ground, error));
    if (team_max(track->team, !must_write && !is_worth_writing(track, state)) > 0.0)
        return PILEUS_OK;
    track->written_step = state->step;
    return write_map(track, state, error);
}
