#include <limits.h>
#include <stdlib.h>

#include "base/memory.h"
#include "linalg/saved/conveyor.h"

enum { STAGE_SUBTREES, STAGE_OWN, STAGE_DEPTH_0 = INT_MAX };

/* A segment that has blocks. Sorting by the first three gives an order of elimination for all the
 * ranks: a group's segments come after those of the groups within it, and in the turns that all
 * of its ranks list. Segments of one stage and turn concern different ranks, and are independent.
 */
typedef struct segment_note {
    int stage, turn, owner;
    int index, subtrees_end;
    int64_t length[SAVED_ARRAYS];
} segment_note;

typedef struct note_list {
    segment_note *notes;
    int count;
} note_list;

static int compare_notes(const void *first, const void *second) {
    const segment_note *a = first, *b = second;
    if (a->stage != b->stage)
        return a->stage < b->stage ? -1 : 1;
    return a->turn != b->turn ? a->turn - b->turn : a->owner - b->owner;
}

static int stage_of(const lu_segment *segment) {
    if (segment->is_shared)
        return STAGE_DEPTH_0 - segment->depth;
    return segment->subtrees_end > 0 ? STAGE_SUBTREES : STAGE_OWN;
}

static int note_own_segments(const saved_factors *saved, segment_note *notes) {
    int count = 0;
    for (int s = 0, turn = 0; s < saved->factors->count; s++) {
        const lu_segment *segment = &saved->factors->segments[s];
        const bool new_group =
            s > 0 && segment->is_shared && stage_of(segment) != stage_of(segment - 1);
        turn = new_group || s == 0 ? 0 : turn + 1;
        if (segment->count == 0)
            continue;
        segment_note *note = &notes[count++];
        note->stage = stage_of(segment);
        note->turn = turn;
        note->owner = saved->ranks->rank;
        note->index = s;
        note->subtrees_end = segment->subtrees_end;
        for (saved_array a = ARRAY_BLOCK_PIVOTS; a < SAVED_ARRAYS; a++)
            for (int64_t b = 0; b < segment->count; b++)
                note->length[a] += block_elements(&segment->blocks[b], a);
    }
    return count;
}

/* Rank 0 gets every rank's notes, and the others their own. */
static pileus_status list_segments(const saved_factors *saved, note_list *list,
                                   pileus_error *error) {
    const lu_group *ranks = saved->ranks;
    int room = saved->factors->count;
    if (ranks->size > 1)
        MPI_Reduce(&saved->factors->count, &room, 1, MPI_INT, MPI_SUM, 0, ranks->comm);
    room = ranks->rank == 0 ? room : saved->factors->count;
    TRY(group_agree(ranks, ALLOCATE(list->notes, room, error), error));
    list->count = note_own_segments(saved, list->notes);
    const int size = sizeof(segment_note);
    if (ranks->rank > 0)
        MPI_Send(list->notes, list->count * size, MPI_BYTE, 0, 0, ranks->comm);
    for (int other = 1; ranks->rank == 0 && other < ranks->size; other++) {
        MPI_Status message;
        int bytes = 0;
        MPI_Recv(list->notes + list->count, (room - list->count) * size, MPI_BYTE, other, 0,
                 ranks->comm, &message);
        MPI_Get_count(&message, MPI_BYTE, &bytes);
        list->count += bytes / size;
    }
    qsort(list->notes, (size_t)list->count, sizeof *list->notes, compare_notes);
    return PILEUS_OK;
}

static void begin_archive(saved_factors *saved, note_list list, conveyor *belt,
                          pileus_error *error) {
    int64_t *length = saved->header.length;
    for (saved_array a = 0; a < SAVED_ARRAYS; a++) {
        length[a] = a <= ARRAY_COLUMN_SCALES ? saved->numbering->n : 0;
        for (const segment_note *note = list.notes; note < list.notes + list.count; note++)
            length[a] += a == ARRAY_SUBTREE_BLOCKS || a == ARRAY_SUBTREE_ENDS
                             ? note->stage == STAGE_SUBTREES
                             : note->length[a];
    }
    archive_create(&belt->archive, saved->path, &saved->header, error);
    conveyor_carry_numbering(belt, saved->numbering);
    for (int s = 0; s < length[ARRAY_SUBTREE_BLOCKS]; s++) {
        int blocks = (int)list.notes[s].length[ARRAY_BLOCK_PIVOTS];
        archive_transfer(&belt->archive, ARRAY_SUBTREE_BLOCKS, &blocks, 1);
        archive_transfer(&belt->archive, ARRAY_SUBTREE_ENDS, &list.notes[s].subtrees_end, 1);
    }
}

static pileus_status write_listed(saved_factors *saved, note_list list, pileus_error *error) {
    conveyor belt;
    TRY(conveyor_start(&belt, saved->ranks, true, error));
    if (saved->ranks->rank == 0)
        begin_archive(saved, list, &belt, error);
    const pileus_status status = group_agree(saved->ranks, belt.archive.status, error);
    for (const segment_note *note = list.notes;
         status == PILEUS_OK && note < list.notes + list.count; note++) {
        const lu_segment *own =
            note->owner == saved->ranks->rank ? &saved->factors->segments[note->index] : NULL;
        for (saved_array a = ARRAY_BLOCK_PIVOTS; a < SAVED_ARRAYS; a++)
            conveyor_carry(&belt, a, note->length[a], note->owner, own);
    }
    return conveyor_finish(&belt, status, error);
}

pileus_status saved_write(saved_factors *saved, pileus_error *error) {
    note_list list = {0};
    pileus_status status = list_segments(saved, &list, error);
    THEN(status, write_listed(saved, list, error));
    free(list.notes);
    return status;
}
