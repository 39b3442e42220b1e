/* A case, repeated side by side for benchmarks. */

#include "base/memory.h"
#include "src/case/case.h"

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
    TRY(repeat_axis(storm, &storm->x, along_x, error));
    return repeat_axis(storm, &storm->y, along_y, error);
}
