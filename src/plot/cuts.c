#include "src/plot/cuts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"

/* A tile's part of a map, and the planes that its making needs. */
enum { RESULT, LEVEL, LEVEL_BELOW, FLOOR, CEILING, MIDDLE_BELOW, PLANES };

typedef struct tile_work {
    plot_field *field, *heights;
    column_box tile;
    float *plane[PLANES];
    interval seen; /* of the heights */
} tile_work;

static pileus_status reduce_columns(const tile_work *w, map_kind kind, pileus_error *error) {
    float *result = w->plane[RESULT], *level = w->plane[LEVEL];
    TRY(field_read_level(w->field, w->tile, 0, result, error));
    for (int k = 1; k < w->field->levels && kind != MAP_LOWEST; k++) {
        TRY(field_read_level(w->field, w->tile, k, level, error));
        for (size_t c = 0; c < box_columns(w->tile); c++)
            result[c] =
                kind == MAP_GREATEST ? fmaxf(result[c], level[c]) : fminf(result[c], level[c]);
    }
    return PILEUS_OK;
}

/* Linear between the layers' middles, and constant from the outer ones to the ground and the top.
 */
static pileus_status interpolate(tile_work *w, float height, pileus_error *error) {
    float **p = w->plane;
    TRY(field_read_level(w->heights, w->tile, 0, p[FLOOR], error));
    for (size_t c = 0; c < box_columns(w->tile); c++) {
        p[RESULT][c] = NAN;
        p[MIDDLE_BELOW][c] = p[FLOOR][c];
        w->seen = interval_with(w->seen, p[FLOOR][c]);
    }
    bool goes_higher = true;
    for (int k = 0; k < w->field->levels && goes_higher; k++) {
        TRY(field_read_level(w->heights, w->tile, k + 1, p[CEILING], error));
        TRY(field_read_level(w->field, w->tile, k, p[LEVEL], error));
        goes_higher = false;
        for (size_t c = 0; c < box_columns(w->tile); c++) {
            const float middle = 0.5f * (p[FLOOR][c] + p[CEILING][c]), below = p[MIDDLE_BELOW][c],
                        value = p[LEVEL][c], under = k > 0 ? p[LEVEL_BELOW][c] : value;
            if (height >= below && height <= middle)
                p[RESULT][c] = under + (value - under) * (height - below) / (middle - below);
            else if (height > middle && height <= p[CEILING][c])
                p[RESULT][c] = value; /* until the next level is known */
            goes_higher = goes_higher || height > middle;
            w->seen = interval_with(w->seen, p[CEILING][c]);
            p[MIDDLE_BELOW][c] = middle;
            p[LEVEL_BELOW][c] = value;
            p[FLOOR][c] = p[CEILING][c];
        }
    }
    return PILEUS_OK;
}

static pileus_status map_tiles(tile_work *w, map_cut cut, float *map, pileus_error *error) {
    const size_t nx = (size_t)w->field->frame->file.size.nx;
    pileus_status status = PILEUS_OK;
    while (status == PILEUS_OK && field_next_tile(w->field, &w->tile)) {
        float *planes = NULL;
        TRY(ALLOCATE_UNSET(planes, PLANES * box_columns(w->tile), error));
        for (size_t p = 0; p < PLANES; p++)
            w->plane[p] = planes + p * box_columns(w->tile);
        status = cut.kind == MAP_AT_HEIGHT ? interpolate(w, (float)cut.height, error)
                                           : reduce_columns(w, cut.kind, error);
        for (size_t y = 0; y < (size_t)w->tile.ny && status == PILEUS_OK; y++)
            memcpy(map + (size_t)w->tile.x + ((size_t)w->tile.y + y) * nx,
                   w->plane[RESULT] + y * (size_t)w->tile.nx, (size_t)w->tile.nx * sizeof *map);
        free(planes);
    }
    return status;
}

static pileus_status open_heights(plot_field *heights, const plot_frame *frame,
                                  pileus_error *error) {
    TRY(field_open(heights, frame, "HEIGHT", error));
    field_keep_faces(heights);
    return heights->keeps_faces
               ? PILEUS_OK
               : FAIL(error, PILEUS_ERROR_INPUT, "%s: PH must have the dimension %s",
                      frame->file.path, wrf_axis_name(DIM_FACE));
}

pileus_status cut_map(plot_field *field, map_cut cut, float **values, pileus_error *error) {
    const wrf_file *file = &field->frame->file;
    plot_field heights = {0};
    tile_work work = {.field = field, .heights = &heights, .seen = interval_empty()};
    pileus_status status = ALLOCATE(*values, (size_t)file->size.nx * (size_t)file->size.ny, error);
    if (cut.kind == MAP_AT_HEIGHT)
        THEN(status, open_heights(&heights, field->frame, error));
    THEN(status, map_tiles(&work, cut, *values, error));
    field_close(&heights);
    if (status == PILEUS_OK && cut.kind == MAP_AT_HEIGHT && cut.height > work.seen.high)
        return FAIL(error, PILEUS_ERROR_INPUT, "--height %g km is above the top of %s, at %.4g km",
                    cut.height, file->path, work.seen.high);
    if (status == PILEUS_OK && cut.kind == MAP_AT_HEIGHT && cut.height < work.seen.low)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "--height %g km is below all the ground in %s, which starts at %.4g km",
                    cut.height, file->path, work.seen.low);
    return status;
}

pileus_status cut_section(plot_field *field, section_cut cut, float **values, pileus_error *error) {
    const int cells = field->frame->axis[cut.along].cells;
    const column_box row = cut.along == ALONG_X ? (column_box){0, cut.row, cells, 1}
                                                : (column_box){cut.row, 0, 1, cells};
    TRY(ALLOCATE(*values, (size_t)cells * (size_t)field->levels, error));
    for (int k = 0; k < field->levels; k++)
        TRY(field_read_level(field, row, k, *values + (size_t)k * (size_t)cells, error));
    return PILEUS_OK;
}

static pileus_status copy_axis(const frame_axis *axis, double **middles, interval *range,
                               pileus_error *error) {
    TRY(ALLOCATE(*middles, axis->cells, error));
    memcpy(*middles, axis->middle, (size_t)axis->cells * sizeof **middles);
    *range = (interval){axis->face[0], axis->face[axis->cells]};
    return PILEUS_OK;
}

pileus_status map_mesh(const plot_frame *frame, plot_mesh *mesh, pileus_error *error) {
    *mesh = (plot_mesh){.nx = frame->file.size.nx, .ny = frame->file.size.ny};
    TRY(copy_axis(&frame->axis[ALONG_X], &mesh->x, &mesh->x_range, error));
    return copy_axis(&frame->axis[ALONG_Y], &mesh->y, &mesh->y_range, error);
}

/* The top is the lowest of the columns' tops, which differ in WRF. */
static pileus_status place_levels(plot_mesh *mesh, const float *faces, const char *path,
                                  pileus_error *error) {
    mesh->y_range = (interval){INFINITY, INFINITY};
    for (int i = 0; i < mesh->nx; i++) {
        mesh->ground[i] = faces[i];
        mesh->y_range.low = fmin(mesh->y_range.low, faces[i]);
        mesh->y_range.high = fmin(mesh->y_range.high, faces[mesh_index(mesh, i, mesh->ny)]);
        for (int k = 0; k < mesh->ny; k++) {
            const double below = faces[mesh_index(mesh, i, k)],
                         above = faces[mesh_index(mesh, i, k + 1)];
            if (!(above > below))
                return FAIL(error, PILEUS_ERROR_INPUT,
                            "%s: the height, from PH + PHB, goes from %g to %g km across layer %d; "
                            "it must rise",
                            path, below, above, k);
            mesh->y[mesh_index(mesh, i, k)] = 0.5 * (below + above);
        }
    }
    return PILEUS_OK;
}

pileus_status section_mesh(const plot_frame *frame, section_cut cut, plot_mesh *mesh,
                           pileus_error *error) {
    *mesh = (plot_mesh){.nx = frame->axis[cut.along].cells, .ny = frame->file.size.nz};
    TRY(copy_axis(&frame->axis[cut.along], &mesh->x, &mesh->x_range, error));
    TRY(ALLOCATE(mesh->y, mesh_index(mesh, 0, mesh->ny), error));
    TRY(ALLOCATE(mesh->ground, mesh->nx, error));
    plot_field heights;
    float *faces = NULL;
    pileus_status status = open_heights(&heights, frame, error);
    THEN(status, cut_section(&heights, cut, &faces, error));
    THEN(status, place_levels(mesh, faces, frame->file.path, error));
    field_close(&heights);
    free(faces);
    return status;
}

void mesh_free(plot_mesh *mesh) {
    free(mesh->x);
    free(mesh->y);
    free(mesh->ground);
}
