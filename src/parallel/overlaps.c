#include "src/parallel/overlaps.h"

#include "base/strided.h"

/* The part of the rank's array that lies in `shared`. */
static pileus_grid local_part(spread_field field, int rank, column_box shared) {
    shared.x -= field.boxes[rank].x;
    shared.y -= field.boxes[rank].y;
    return grid_part(field.grid, shared);
}

/* One element of this type is the whole part, so no count comes near MPI's limit of 2^31, and the
 * program keeps no buffers. */
static MPI_Datatype part_type(const pileus_grid *part, bool surface) {
    const MPI_Aint size = sizeof(float);
    MPI_Datatype plane, volume;
    MPI_Type_create_hvector(part->ny, part->nx,
                            size * (surface ? part->surface_stride_y : part->stride_y), MPI_FLOAT,
                            &plane);
    MPI_Type_create_hvector(surface ? 1 : part->nz, 1, size * part->stride_z, plane, &volume);
    MPI_Type_commit(&volume);
    MPI_Type_free(&plane);
    return volume;
}

static float *first_value(spread_field field, const pileus_grid *part, bool surface) {
    return field.values + (surface ? part->surface_offset : part->offset);
}

static void copy_own_part(int rank, spread_field to, spread_field from, bool surface) {
    const column_box kept = box_overlap(to.boxes[rank], from.boxes[rank]);
    if (box_columns(kept) == 0)
        return;
    const pileus_grid to_part = local_part(to, rank, kept),
                      from_part = local_part(from, rank, kept);
    const strided_copy copy = strided_plan(to.values, &to_part, from.values, &from_part, surface);
    if (copy.to != copy.from)
        strided_run(&copy, 1);
}

void overlaps_copy(const rank_team *team, spread_field to, spread_field from, bool surface,
                   MPI_Request *requests) {
    int pending = 0;
    for (int other = 0; other < team->size; other++) {
        const column_box incoming = box_overlap(to.boxes[team->rank], from.boxes[other]);
        const column_box outgoing = box_overlap(from.boxes[team->rank], to.boxes[other]);
        if (other != team->rank && box_columns(incoming) > 0) {
            const pileus_grid part = local_part(to, team->rank, incoming);
            MPI_Datatype type = part_type(&part, surface);
            MPI_Irecv(first_value(to, &part, surface), 1, type, other, 0, team->all,
                      &requests[pending++]);
            MPI_Type_free(&type);
        }
        if (other != team->rank && box_columns(outgoing) > 0) {
            const pileus_grid part = local_part(from, team->rank, outgoing);
            MPI_Datatype type = part_type(&part, surface);
            MPI_Isend(first_value(from, &part, surface), 1, type, other, 0, team->all,
                      &requests[pending++]);
            MPI_Type_free(&type);
        }
    }
    copy_own_part(team->rank, to, from, surface);
    MPI_Waitall(pending, requests, MPI_STATUSES_IGNORE);
}
