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

static pileus_status take_left(run_output *output, storm_ground *ground, pileus_error *error) {
    cell_list left = {0};
    pileus_status status =
        gather(output->team, (cell_list){ground->left, ground->kept.left_count}, &left, error);
    THEN(status, team_agree(output->team, add_cells(&output->track, ground, left, error), error));
    free(left.cells);
    ground_forget_left(ground);
    return status;
}

static size_t left_count(const run_output *output, const storm_ground *ground) {
    const size_t bytes = output->track.length;
    return bytes > HEADING_BYTES ? (bytes - HEADING_BYTES) / stored_bytes(ground) : 0;
}

/* Rank 0 adds the cells that were left to its part of the window. */
static pileus_status list_own(const run_output *output, const storm_ground *ground, cell_list *own,
                              pileus_error *error) {
    const column_box band = ground->band;
    own->count = left_count(output, ground);
    TRY(ALLOCATE(own->cells, own->count + box_columns(band), error));
    for (size_t c = 0; c < own->count; c++)
        memcpy(&own->cells[c], output->track.bytes + HEADING_BYTES + c * stored_bytes(ground),
               stored_bytes(ground));
    for (int y = band.y; y < band.y + band.ny; y++)
        for (int x = 0; x < band.nx; x++)
            own->cells[own->count++] = ground_seen_cell(ground, x, y);
    return PILEUS_OK;
}

static pileus_status write_map(const run_output *output, const storm_state *state,
                               pileus_error *error) {
    const rank_team *team = output->team;
    cell_list own = {0}, all = {0};
    pileus_status status = team_agree(team, list_own(output, state->ground, &own, error), error);
    THEN(status, gather(team, own, &all, error));
    free(own.cells);
    if (team->rank == 0)
        THEN(status, ground_file_write(output, state, all, error));
    free(all.cells);
    return team_agree(team, status, error);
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
    if (team_max(output->team, !must_write && !is_worth_writing(output, state)) > 0.0)
        return PILEUS_OK;
    output->ground_step = state->step;
    return write_map(output, state, error);
}
