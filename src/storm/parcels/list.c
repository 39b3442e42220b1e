#include "src/storm/parcels/list.h"

#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "src/case/places.h"

/* With more, a place that is two cells from its own would be rounded as a float. */
enum { MOST_FRACTION_BITS = 22, PLACE_BITS = 31, NOWHERE = -1 };

void parcel_list_free(parcel_list *list) {
    free(list->items);
    *list = (parcel_list){0};
}

pileus_status parcel_list_reserve(parcel_list *list, int room, pileus_error *error) {
    if (room <= list->room && list->items)
        return PILEUS_OK;
    room = GREATER(room, list->room + list->room / 2);
    room = GREATER(room, 1);
    air_parcel *larger = realloc(list->items, (size_t)room * sizeof *larger);
    if (!larger)
        return OUT_OF_MEMORY(error);
    list->items = larger;
    list->room = room;
    return PILEUS_OK;
}

static parcel_side side_for(side_kind side) {
    return side == SIDE_WALL ? SIDE_REFLECTS : side == SIDE_OPEN ? SIDE_ENDS : SIDE_WRAPS;
}

static int fraction_bits(const case_axis *axis) {
    return LESSER(MOST_FRACTION_BITS, PLACE_BITS - (32 - __builtin_clz((unsigned)axis->cells)));
}

/* Every rank's tables must have the same widths, and so they are compared as the tables hold them.
 */
parcel_axis parcel_axis_of(const storm_case *storm, int axis, column_box box) {
    const case_axis *whole = axis_of(storm, axis);
    const int first[] = {box.x, box.y, 0}, count[] = {box.nx, box.ny, storm->z.cells};
    bool is_even = true;
    for (int cell = 1; cell < whole->cells && is_even; cell++)
        is_even = (float)(1.0 / cell_width(whole, cell)) == (float)(1.0 / cell_width(whole, 0)) &&
                  (float)cell_width(whole, cell) == (float)cell_width(whole, 0);
    return (parcel_axis){
        whole->cells,         first[axis],           count[axis], fraction_bits(whole),
        side_for(whole->low), side_for(whole->high), is_even};
}

/* A place on the domain's last face lies just within it. */
static uint32_t fixed_point_of(const case_axis *axis, double metres) {
    const int cell = cell_holding(axis, metres), bits = fraction_bits(axis);
    const double whole = (double)(1U << bits),
                 part = (metres - axis->face[cell]) / cell_width(axis, cell) * whole + 0.5;
    return (uint32_t)cell << bits | (uint32_t)LESSER(GREATER(part, 0.0), whole - 1.0);
}

double parcel_metres(const case_axis *axis, uint32_t at) {
    const int bits = fraction_bits(axis);
    const uint32_t whole = 1U << bits, cell = at >> bits;
    return cell < (uint32_t)axis->cells
               ? axis->face[cell] +
                     cell_width(axis, (int)cell) * ((at & (whole - 1)) * (1.0 / whole))
               : 0.0;
}

parcel_heights parcel_heights_of(const storm_case *storm, const air_parcel *parcel) {
    const case_column column = column_through(storm, parcel_metres(&storm->x, parcel->at[AXIS_X]),
                                              parcel_metres(&storm->y, parcel->at[AXIS_Y]));
    return (parcel_heights){true_height(column, parcel_metres(&storm->z, parcel->at[AXIS_Z])),
                            face_height(column, 0)};
}

static bool box_holds(column_box box, const storm_case *storm, const air_parcel *parcel) {
    const int i = (int)(parcel->at[AXIS_X] >> fraction_bits(&storm->x)) - box.x,
              j = (int)(parcel->at[AXIS_Y] >> fraction_bits(&storm->y)) - box.y;
    return i >= 0 && i < box.nx && j >= 0 && j < box.ny;
}

pileus_status parcels_release(parcel_list *list, const storm_case *storm, column_box box,
                              double seconds, pileus_error *error) {
    for (; list->released < storm->parcels.count; list->released++) {
        const parcel_release *release = &storm->parcels.release[list->released];
        if (!release_is_due(release->seconds, seconds))
            break;
        const double x = (double)release->place[AXIS_X], y = (double)release->place[AXIS_Y];
        air_parcel parcel = {release->number,
                             {fixed_point_of(&storm->x, x), fixed_point_of(&storm->y, y)}};
        if (!box_holds(box, storm, &parcel))
            continue;
        parcel.at[AXIS_Z] = fixed_point_of(
            &storm->z, flat_height(column_through(storm, x, y), (double)release->place[AXIS_Z]));
        TRY(parcel_list_reserve(list, list->count + 1, error));
        list->items[list->count++] = parcel;
    }
    return PILEUS_OK;
}

/* Copies the parcels in the order of their bins, and leaves out those that are NOWHERE. `starts`
 * has zeros for one bin more, and ends up with the end of each bin. Returns how many it copied. */
static int sort_by_bins(const parcel_list *from, const int *bin, int bins, int *starts,
                        air_parcel *to) {
    for (int p = 0; p < from->count; p++)
        starts[bin[p] + 1] += bin[p] != NOWHERE;
    for (int b = 0; b < bins; b++)
        starts[b + 1] += starts[b];
    for (int p = 0; p < from->count; p++)
        if (bin[p] != NOWHERE)
            to[starts[bin[p]]++] = from->items[p];
    return starts[bins];
}

pileus_status parcels_sort(const parcel_list *from, parcel_list *to, const parcel_axis *axes,
                           pileus_error *error) {
    const parcel_axis *y = &axes[AXIS_Y], *z = &axes[AXIS_Z];
    AUTO_FREE int *row = NULL, *starts = NULL;
    TRY(ALLOCATE_UNSET(row, from->count, error));
    TRY(ALLOCATE(starts, y->count * z->count + 1, error));
    for (int p = 0; p < from->count; p++) {
        const air_parcel *parcel = &from->items[p];
        const uint32_t j = (parcel->at[AXIS_Y] >> y->fraction_bits) - (uint32_t)y->first,
                       k = parcel->at[AXIS_Z] >> z->fraction_bits;
        const bool is_there =
            parcel->number > 0 && j < (uint32_t)y->count && k < (uint32_t)z->count;
        row[p] = is_there ? (int)j * z->count + (int)k : NOWHERE;
    }
    to->count = sort_by_bins(from, row, y->count * z->count, starts, to->items);
    return PILEUS_OK;
}

/* Parcels that follow each other mostly have one owner, so the search begins at the last. */
static void find_owners(const parcel_list *list, const storm_case *storm, const column_box *boxes,
                        int ranks, int *owner) {
    for (int p = 0, rank = 0; p < list->count; p++) {
        int tried = list->items[p].number > 0 ? 0 : ranks;
        for (; tried < ranks && !box_holds(boxes[rank], storm, &list->items[p]); tried++)
            rank = (rank + 1) % ranks;
        owner[p] = tried < ranks ? rank : NOWHERE;
    }
}

pileus_status parcels_deal(parcel_list *list, const storm_case *storm, const rank_team *team,
                           const column_box *boxes, pileus_error *error) {
    const size_t ranks = (size_t)team->size;
    AUTO_FREE int *owner = NULL, *numbers = NULL;
    AUTO_FREE air_parcel *sent = NULL;
    pileus_status status = ALLOCATE_UNSET(owner, list->count, error);
    THEN(status, ALLOCATE_UNSET(sent, list->count, error));
    THEN(status, ALLOCATE(numbers, 4 * ranks + 2, error));
    TRY(team_agree(team, status, error));
    int *sends = numbers, *gets = sends + ranks, *gets_from = gets + ranks,
        *sends_from = gets_from + ranks;
    find_owners(list, storm, boxes, team->size, owner);
    sort_by_bins(list, owner, team->size, sends_from + 1, sent);
    for (size_t r = 0; r < ranks; r++)
        sends[r] = sends_from[r + 1] - sends_from[r];
    MPI_Alltoall(sends, 1, MPI_INT, gets, 1, MPI_INT, team->all);
    int count = 0;
    for (size_t r = 0; r < ranks; count += gets[r++])
        gets_from[r] = count;
    TRY(team_agree(team, parcel_list_reserve(list, count, error), error));
    MPI_Datatype item;
    MPI_Type_contiguous((int)sizeof *sent, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Alltoallv(sent, sends, sends_from, item, list->items, gets, gets_from, item, team->all);
    MPI_Type_free(&item);
    list->count = count;
    return PILEUS_OK;
}
