/* A case, repeated side by side for benchmarks. */

#include "base/memory.h"
#include "src/case/coarsening.h"
#include "src/case/terrain.h"

static pileus_status repeat_axis(storm_case *storm, case_axis *axis, int copies,
                                 pileus_error *error) {
    double *faces = NULL;
    TRY(ALLOCATE_IN(&storm->pool, faces, axis->cells * copies + 1, error));
    for (int i = 0; i <= axis->cells * copies; i++) {
        const int copy = i / axis->cells;
        faces[i] = copy * axis->face[axis->cells] + axis->face[i % axis->cells];
    }
    if (copies > 1)
        storm->nudging.period[axis == &storm->y] = axis->face[axis->cells];
    axis->face = faces;
    axis->cells *= copies;
    return PILEUS_OK;
}

/* A bubble that has no bound along the axis is in every copy already. */
static pileus_status repeat_bubbles(storm_case *storm, int axis, int copies, pileus_error *error) {
    const case_axis *along = axis_of(storm, axis);
    case_bubble *bubbles = NULL;
    TRY(ALLOCATE_IN(&storm->pool, bubbles, (size_t)storm->bubble_count * (size_t)copies, error));
    int count = 0;
    for (const case_bubble *bubble = storm->bubbles; bubble < storm->bubbles + storm->bubble_count;
         bubble++)
        for (int copy = 0; copy < (bubble->radius[axis] > 0.0 ? copies : 1); copy++) {
            bubbles[count] = *bubble;
            bubbles[count++].centre[axis] += copy * along->face[along->cells];
        }
    storm->bubbles = bubbles;
    storm->bubble_count = count;
    return PILEUS_OK;
}

/* Between sides that are not periodic, every other copy is a mirror image, so the ground joins. */
static size_t original_cell(const case_axis *axis, int cell) {
    const bool is_mirrored = axis->low != SIDE_PERIODIC && cell / axis->cells % 2 == 1;
    return (size_t)(is_mirrored ? axis->cells - 1 - cell % axis->cells : cell % axis->cells);
}

static pileus_status repeat_heights(storm_case *storm, int nx, int ny, pileus_error *error) {
    const float *original = storm->terrain.height;
    TRY(ALLOCATE_UNSET_IN(&storm->pool, storm->terrain.height, (size_t)nx * (size_t)ny, error));
    float *height = storm->terrain.height;
    for (int j = 0; j < ny; j++) {
        const float *row = original + original_cell(&storm->y, j) * (size_t)storm->x.cells;
        for (int i = 0; i < nx; i++)
            *height++ = row[original_cell(&storm->x, i)];
    }
    return PILEUS_OK;
}

pileus_status case_tile(storm_case *storm, int along_x, int along_y, pileus_error *error) {
    const double nx = (double)storm->x.cells * along_x, ny = (double)storm->y.cells * along_y;
    if (storm->x.cells == 1 && along_x > 1)
        return BAD_INPUT(error,
                         "%s is two-dimensional, so it can be tiled only along y: --tile 1x%d",
                         storm->name, along_y);
    if (storm->y.cells == 1 && along_y > 1)
        return BAD_INPUT(error,
                         "%s is two-dimensional, so it can be tiled only along x: --tile %dx1",
                         storm->name, along_x);
    if (nx > MOST_CELLS || ny > MOST_CELLS)
        return BAD_INPUT(error, "--tile %dx%d makes %.0f x %.0f columns; the limit is %d a side",
                         along_x, along_y, nx, ny, MOST_CELLS);
    TRY(repeat_bubbles(storm, 0, along_x, error));
    TRY(repeat_bubbles(storm, 1, along_y, error));
    if (case_has_terrain(storm))
        TRY(repeat_heights(storm, (int)nx, (int)ny, error));
    TRY(repeat_axis(storm, &storm->x, along_x, error));
    TRY(repeat_axis(storm, &storm->y, along_y, error));
    if (!storm->has_depth_by_choice)
        storm->pressure_depth = usual_pressure_depth(storm);
    return case_has_terrain(storm) ? terrain_split(storm, error) : PILEUS_OK;
}
