#include "linalg/saved/conveyor.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

enum { PIECE_ELEMENTS = 1 << 16 };

pileus_status conveyor_start(conveyor *belt, const lu_group *ranks, bool saving,
                             pileus_error *error) {
    *belt = (conveyor){.ranks = ranks, .saving = saving};
    const pileus_status status =
        group_agree(ranks, ALLOCATE(belt->piece, PIECE_ELEMENTS * sizeof(double), error), error);
    if (status != PILEUS_OK)
        free(belt->piece);
    return status;
}

pileus_status conveyor_finish(conveyor *belt, pileus_status status, pileus_error *error) {
    free(belt->piece);
    if (belt->ranks->rank == 0)
        status = archive_close(&belt->archive, status);
    return group_agree(belt->ranks, status, error);
}

int64_t block_elements(const lu_block *block, saved_array array) {
    if (array == ARRAY_IDS)
        return SIDES * (int64_t)block->listed + block->border_count;
    return array == ARRAY_VALUES ? SIDES * (int64_t)block_side_values(block) : 1;
}

/* One segment's share of one array, on its way. */
typedef struct consignment {
    conveyor *belt;
    saved_array array;
    int owner;
    int64_t left; /* from the start of the present piece */
    int at;       /* within that piece */
} consignment;

static int piece_elements(const consignment *load) {
    return (int)LESSER(load->left, PIECE_ELEMENTS);
}

static void move_piece(const consignment *load) {
    conveyor *belt = load->belt;
    const int count = piece_elements(load);
    const bool has_archive = belt->ranks->rank == 0, receives = has_archive == belt->saving;
    const group_message none = {0},
                        piece = {belt->piece, (size_t)count * array_element_bytes(load->array),
                                 has_archive ? load->owner : 0};
    if (has_archive && !belt->saving)
        archive_transfer(&belt->archive, load->array, belt->piece, count);
    if (load->owner != 0)
        group_swap(belt->ranks, receives ? none : piece, receives ? piece : none);
    if (has_archive && belt->saving)
        archive_transfer(&belt->archive, load->array, belt->piece, count);
}

static void pass_elements(consignment *load, void *data, size_t count) {
    const size_t size = array_element_bytes(load->array);
    const bool saving = load->belt->saving;
    for (size_t done = 0; done < count;) {
        if (load->at == 0 && !saving)
            move_piece(load);
        const size_t some = LESSER(count - done, (size_t)(piece_elements(load) - load->at));
        char *own = (char *)data + done * size,
             *piece = load->belt->piece + (size_t)load->at * size;
        memcpy(saving ? piece : own, saving ? own : piece, some * size);
        done += some;
        load->at += (int)some;
        if (load->at < piece_elements(load))
            continue;
        if (saving)
            move_piece(load);
        load->left -= load->at;
        load->at = 0;
    }
}

static void pass_block(consignment *load, lu_block *block) {
    if (load->array == ARRAY_VALUES) {
        for (int side = 0; side < SIDES; side++)
            pass_elements(load, block->values[side], block_side_values(block));
    } else if (load->array == ARRAY_IDS) {
        pass_elements(load, block->ids, SIDES * (size_t)block->listed);
        pass_elements(load, (int *)block->border, (size_t)block->border_count);
    } else {
        int *counts[] = {&block->pivots, &block->listed, &block->border_count};
        pass_elements(load, counts[load->array - ARRAY_BLOCK_PIVOTS], 1);
    }
}

void conveyor_carry(conveyor *belt, saved_array array, int64_t count, int owner,
                    const lu_segment *segment) {
    consignment load = {belt, array, owner, count, 0};
    if (belt->ranks->rank == owner)
        for (int64_t b = 0; b < segment->count; b++)
            pass_block(&load, &segment->blocks[b]);
    else if (belt->ranks->rank == 0)
        for (; load.left > 0; load.left -= piece_elements(&load))
            move_piece(&load);
}

void conveyor_carry_numbering(conveyor *belt, const lu_numbering *numbering) {
    void *arrays[] = {numbering->row, numbering->column, numbering->row_scale,
                      numbering->column_scale};
    for (saved_array a = ARRAY_ROWS; a <= ARRAY_COLUMN_SCALES && belt->ranks->rank == 0; a++)
        archive_transfer(&belt->archive, a, arrays[a], numbering->n);
}
