/* The factors as two sparse triangles of the caller's own matrix, with the scaling taken out. */
#include <stdlib.h>

#include "base/memory.h"
#include "linalg/solver.h"

typedef struct export_job {
    const lu_numbering *numbering;
    int32_t *place[SIDES]; /* among the pivots, by the id of a row and of a column */
} export_job;

static void place_pivots(const lu_factors *factors, const export_job *job) {
    int32_t place = 0;
    for (int s = 0; s < factors->count; s++)
        for (int64_t b = 0; b < factors->segments[s].count; b++) {
            const lu_block *block = &factors->segments[s].blocks[b];
            for (int p = 0; p < block->pivots; p++, place++)
                for (int side = 0; side < SIDES; side++)
                    job->place[side][block_ids(block, side)[p]] = place;
        }
}

/* With the scales R and C, R A C = L U gives A = (R^-1 L R) (R^-1 U C^-1). */
static double unscaled(const lu_numbering *numbering, int side, int pivot_row, int id,
                       double value) {
    return side == SIDE_L ? value * (numbering->row_scale[pivot_row] / numbering->row_scale[id])
                          : value / numbering->row_scale[pivot_row] / numbering->column_scale[id];
}

static void copy_block(const export_job *job, const lu_block *block, int side,
                       const pileus_lu_triangle *triangle) {
    const int pivots = block->pivots, rest = block_rest(block);
    const double *of_pivots = block->values[side], *of_rest = of_pivots + triangle_values(pivots);
    for (int p = 0; p < pivots; p++) {
        const int pivot_row = block_ids(block, SIDE_L)[p];
        int64_t *start = &triangle->start[job->place[SIDE_L][pivot_row]], at = start[0];
        for (int i = p; i < pivots + rest; i++, at++) {
            const int id = block_id_at(block, side, i);
            const double stored = i < pivots ? *of_pivots++ : *of_rest++;
            triangle->index[at] = job->place[side][id];
            triangle->value[at] =
                unscaled(job->numbering, side, pivot_row, id, i == p ? 1.0 / stored : stored);
        }
        start[1] = at;
    }
}

static void copy_side(const lu_factors *factors, const export_job *job, int side,
                      const pileus_lu_triangle *triangle) {
    triangle->start[0] = 0;
    for (int s = 0; s < factors->count; s++)
        for (int64_t b = 0; b < factors->segments[s].count; b++)
            copy_block(job, &factors->segments[s].blocks[b], side, triangle);
}

static bool has_room(const pileus_lu_triangle *triangle) {
    return triangle->start && triangle->index && triangle->value;
}

pileus_status pileus_lu_export(const pileus_lu *lu, const pileus_lu_factors *factors,
                               pileus_error *error) {
    if (!lu || !lu->is_factored)
        return BAD_INPUT(error, "the solver %s", lu ? "has no factors" : "is NULL");
    if (solver_ranks(lu)->size > 1)
        return BAD_INPUT(error, "the factors are shared between ranks; save them, and load them "
                                "into a solver that is not shared");
    if (!factors || !has_room(&factors->lower) || !has_room(&factors->upper) ||
        !factors->row_place || !factors->column_place)
        return BAD_INPUT(error, "the place for the factors, or one of its arrays, is NULL");
    AUTO_FREE int32_t *places = NULL;
    TRY(ALLOCATE(places, 2 * (int64_t)lu->n, error));
    const export_job job = {&lu->analysis.numbering, {places, places + lu->n}};
    place_pivots(&lu->factors, &job);
    for (int id = 0; id < lu->n; id++) {
        factors->row_place[job.numbering->row[id]] = job.place[SIDE_L][id];
        factors->column_place[job.numbering->column[id]] = job.place[SIDE_U][id];
    }
    copy_side(&lu->factors, &job, SIDE_L, &factors->lower);
    copy_side(&lu->factors, &job, SIDE_U, &factors->upper);
    return PILEUS_OK;
}
