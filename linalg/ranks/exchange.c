#include "linalg/ranks/exchange.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

typedef struct id_list {
    int *ids, count;
} id_list;

/* What one rank sends another. For each child: its rows, its columns, the places of both, and then
 * among the values those columns. */
typedef struct parcel {
    int64_t ints, values;
} parcel;

typedef struct parcel_room {
    int *ints;
    double *values;
} parcel_room;

static const lu_node *nodes_of(const shared_front *shared) {
    return shared->open.worker->job->progress.analysis->tree.nodes;
}

static const lu_update *update_of(const shared_front *shared, int child) {
    return shared->open.worker->job->progress.updates[child];
}

/* Counts this rank's, and copies them unless `ids` is NULL. Every rank of a shared child knows its
 * delayed rows, so its first speaks for all. */
static int list_delayed(const shared_front *shared, int side, int *ids) {
    const lu_node *nodes = nodes_of(shared);
    const node_home *homes = shared->mapping->homes;
    const int rank = homes[shared->open.node].first_rank + shared->group->rank;
    int count = 0;
    for (int c = nodes[shared->open.node].first_child; c != NO_NODE; c = nodes[c].next_sibling) {
        const lu_update *update = update_of(shared, c);
        if (!update || (side == SIDE_L && homes[c].first_rank != rank))
            continue;
        const int delayed = side == SIDE_L ? update->delayed_rows : update->delayed_columns;
        for (int k = 0; ids && k < delayed; k++)
            ids[count + k] = (side == SIDE_L ? update->row_ids : update->column_ids)[k];
        count += delayed;
    }
    return count;
}

/* The ids of the front's summed rows or columns, with the delayed ones of all ranks. */
static pileus_status gather_summed(const shared_front *shared, int side, id_list *all) {
    const lu_group *group = shared->group;
    const lu_node *node = open_node(&shared->open);
    pileus_error *error = &shared->open.worker->error;
    int *counts = NULL;
    pileus_status status = group_agree(group, ALLOCATE(counts, 2 * group->size, error), error);
    if (status == PILEUS_OK) {
        int *starts = counts + group->size;
        counts[group->rank] = list_delayed(shared, side, NULL);
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, counts, 1, MPI_INT, group->comm);
        all->count = node->own;
        for (int r = 0; r < group->size; all->count += counts[r++])
            starts[r] = all->count;
        status = group_agree(group, ALLOCATE(all->ids, all->count, error), error);
    }
    if (status == PILEUS_OK) {
        const int *starts = counts + group->size;
        list_delayed(shared, side, all->ids + starts[group->rank]);
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INT, all->ids, counts, starts, MPI_INT, group->comm);
        for (int k = 0; k < all->count; k++) {
            all->ids[k] = k < node->own ? node->first + k : all->ids[k];
            shared->place_of[side][all->ids[k]] = k;
        }
    }
    free(counts);
    return status;
}

/* Each strip goes to the rank whose share of the columns so far would be least for its rate. */
static pileus_status deal_columns(shared_front *shared) {
    lu_front *front = &shared->open.front;
    const int ranks = shared->group->size;
    const double *rate =
        shared->mapping->rate + shared->mapping->homes[shared->open.node].first_rank;
    TRY(ALLOCATE(shared->owner, 2 * (int64_t)front->order + ranks, &shared->open.worker->error));
    shared->local = shared->owner + front->order;
    int *dealt = shared->local + front->order;
    for (int column = 0; column < front->order;) {
        const int end = column < front->summed ? front->summed : front->order;
        const int count = LESSER(shared->open.panel_width, end - column);
        int best = 0;
        for (int r = 1; r < ranks; r++)
            if ((dealt[r] + 0.5 * count) / rate[r] < (dealt[best] + 0.5 * count) / rate[best])
                best = r;
        for (int k = 0; k < count; k++, column++) {
            shared->owner[column] = best;
            shared->local[column] = dealt[best]++;
        }
        if (column == front->summed)
            front->summed_columns = dealt[shared->group->rank];
    }
    front->columns = dealt[shared->group->rank];
    return PILEUS_OK;
}

static pileus_status open_shared(shared_front *shared, const id_list *summed) {
    open_front *open = &shared->open;
    lu_front *front = &open->front;
    front->summed = summed[SIDE_L].count;
    front->order = front->summed + open_node(open)->border;
    TRY(deal_columns(shared));
    TRY(front_open(open));
    memcpy(front->row_ids, summed[SIDE_L].ids, (size_t)front->summed * sizeof(int));
    for (int column = 0; column < front->order; column++) {
        const int local = shared->owner[column] == shared->group->rank ? shared->local[column] : -1;
        open->column_place[column] = local;
        if (local >= 0 && column < front->summed)
            front->column_ids[local] = summed[SIDE_U].ids[column];
        else if (local >= 0)
            open->border_column[local - front->summed_columns] = column - front->summed;
    }
    front_clear(open);
    front_add_entries(open, open->column_place);
    return PILEUS_OK;
}

/* This rank's columns of a child's update, with places for those that go to `rank`. */
static front_piece piece_for(const shared_front *shared, int child, int rank, int *wanted) {
    const open_front *open = &shared->open;
    const lu_update *update = update_of(shared, child);
    const lu_tree *tree = &open->worker->job->progress.analysis->tree;
    const int *planned = tree->place + tree->nodes[child].border_at;
    const front_piece piece = {update->values,
                               update->stride,
                               update->delayed_rows + tree->nodes[child].border,
                               update->delayed_columns + update->border_columns,
                               open->row_place,
                               open->column_place,
                               NULL,
                               0};
    for (int i = 0; i < piece.rows; i++)
        open->row_place[i] = i < update->delayed_rows
                                 ? shared->place_of[SIDE_L][update->row_ids[i]]
                                 : open_place(open, planned[i - update->delayed_rows]);
    *wanted = 0;
    for (int j = 0, b = -update->delayed_columns; j < piece.columns; j++, b++) {
        const int column =
            b < 0 ? shared->place_of[SIDE_U][update->column_ids[j]]
                  : open_place(open, planned[update->border_column ? update->border_column[b] : b]);
        open->column_place[j] = shared->owner[column] == rank ? shared->local[column] : -1;
        *wanted += shared->owner[column] == rank;
    }
    return piece;
}

static void pack_piece(const front_piece *piece, int wanted, parcel_room room) {
    *room.ints++ = piece->rows;
    *room.ints++ = wanted;
    memcpy(room.ints, piece->row_place, (size_t)piece->rows * sizeof(int));
    room.ints += piece->rows;
    for (int j = 0; j < piece->columns; j++)
        if (piece->column_place[j] >= 0) {
            *room.ints++ = piece->column_place[j];
            memcpy(room.values, piece->values + j * piece->stride,
                   (size_t)piece->rows * sizeof(double));
            room.values += piece->rows;
        }
}

/* With no room, it only measures. What this rank has for itself it adds at once. */
static parcel pack(const shared_front *shared, int rank, const parcel_room *room) {
    const lu_node *nodes = nodes_of(shared);
    parcel size = {0, 0};
    for (int c = nodes[shared->open.node].first_child; c != NO_NODE; c = nodes[c].next_sibling) {
        int wanted = 0;
        if (!update_of(shared, c))
            continue;
        const front_piece piece = piece_for(shared, c, rank, &wanted);
        if (rank == shared->group->rank) {
            front_add_piece(&shared->open, piece, false);
        } else if (wanted > 0) {
            if (room)
                pack_piece(&piece, wanted,
                           (parcel_room){room->ints + size.ints, room->values + size.values});
            size.ints += 2 + (int64_t)piece.rows + wanted;
            size.values += (int64_t)piece.rows * wanted;
        }
    }
    return size;
}

static void unpack(const shared_front *shared, parcel size, parcel_room room) {
    for (const int *end = room.ints + size.ints; room.ints < end;) {
        const int rows = room.ints[0], columns = room.ints[1];
        const int *places = room.ints + 2;
        front_add_piece(
            &shared->open,
            (front_piece){room.values, rows, rows, columns, places, places + rows, NULL, 0}, false);
        room.ints += 2 + rows + columns;
        room.values += (ptrdiff_t)rows * columns;
    }
}

/* In round k a rank sends to the one k ahead, so it needs room for only two parcels. */
static pileus_status swap_parcels(const shared_front *shared, const parcel *sent,
                                  const parcel *received) {
    const lu_group *group = shared->group;
    pileus_error *error = &shared->open.worker->error;
    parcel most = {0, 0};
    for (int r = 0; r < group->size; r++) {
        const parcel *out = &sent[(group->rank + r) % group->size],
                     *in = &received[(group->rank + group->size - r) % group->size];
        most = (parcel){GREATER(most.ints, out->ints + in->ints),
                        GREATER(most.values, out->values + in->values)};
    }
    parcel_room out = {NULL, NULL};
    pileus_status status = ALLOCATE_UNSET(out.ints, most.ints, error);
    THEN(status, ALLOCATE_UNSET(out.values, most.values, error));
    status = group_agree(group, status, error);
    job_count_bytes(shared->open.worker->job, most.values * (int64_t)sizeof(double));
    for (int round = 1; round < group->size && status == PILEUS_OK; round++) {
        const int to = (group->rank + round) % group->size,
                  from = (group->rank + group->size - round) % group->size;
        const parcel_room in = {out.ints + sent[to].ints, out.values + sent[to].values};
        pack(shared, to, &out);
        group_swap(group, (group_message){out.ints, (size_t)sent[to].ints * sizeof(int), to},
                   (group_message){in.ints, (size_t)received[from].ints * sizeof(int), from});
        group_swap(
            group, (group_message){out.values, (size_t)sent[to].values * sizeof(double), to},
            (group_message){in.values, (size_t)received[from].values * sizeof(double), from});
        unpack(shared, received[from], in);
    }
    job_count_bytes(shared->open.worker->job, -most.values * (int64_t)sizeof(double));
    free(out.ints);
    free(out.values);
    return status;
}

pileus_status exchange_assemble(shared_front *shared) {
    const lu_group *group = shared->group;
    pileus_error *error = &shared->open.worker->error;
    id_list summed[SIDES] = {{NULL, 0}, {NULL, 0}};
    parcel *sent = NULL;
    pileus_status status = gather_summed(shared, SIDE_L, &summed[SIDE_L]);
    THEN(status, gather_summed(shared, SIDE_U, &summed[SIDE_U]));
    THEN(status, open_shared(shared, summed));
    THEN(status, ALLOCATE(sent, 2 * group->size, error));
    status = group_agree(group, status, error);
    if (status == PILEUS_OK) {
        for (int r = 0; r < group->size; r++)
            sent[r] = pack(shared, r, NULL);
        MPI_Alltoall(sent, 2, MPI_INT64_T, sent + group->size, 2, MPI_INT64_T, group->comm);
        status = swap_parcels(shared, sent, sent + group->size);
    }
    const lu_node *nodes = nodes_of(shared);
    for (int c = nodes[shared->open.node].first_child; c != NO_NODE; c = nodes[c].next_sibling)
        job_drop_update(shared->open.worker->job, c);
    free(summed[SIDE_L].ids);
    free(summed[SIDE_U].ids);
    free(sent);
    return status;
}
