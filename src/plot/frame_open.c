/* One frame, with the places of its cells. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/plot/frames.h"

enum { GROUND_VERSION = 1 };

/* From X_STAG, or from the ground's x_bounds, which gives both faces of each cell. */
static bool get_faces(const wrf_file *file, const wrf_variable *faces, frame_axis *axis) {
    const size_t cells = (size_t)axis->cells;
    if (faces->rank == 1)
        return faces->dimension[0].length == cells + 1 &&
               nc_get_var_double(file->nc, faces->id, axis->face) == NC_NOERR;
    return faces->rank == 2 && faces->dimension[0].length == cells &&
           faces->dimension[1].length == 2 &&
           nc_get_var1_double(file->nc, faces->id, (size_t[]){0, 0}, axis->face) == NC_NOERR &&
           nc_get_vara_double(file->nc, faces->id, (size_t[]){0, 1}, (size_t[]){cells, 1},
                              axis->face + 1) == NC_NOERR;
}

/* Halfway between the centres, for a file that was saved without its faces. */
static bool get_faces_by_centres(const wrf_file *file, wrf_axis along, frame_axis *axis) {
    const int id = wrf_find(file, wrf_axis_name(along)), cells = axis->cells;
    if (id == NO_VARIABLE || cells < 2 || strcmp(attribute_text(file, id, "units").text, "m") != 0)
        return false;
    const wrf_variable centres = wrf_variable_of(file, id);
    if (centres.rank != 1 || centres.dimension[0].length != (size_t)cells ||
        nc_get_var_double(file->nc, id, axis->middle) != NC_NOERR)
        return false;
    for (int i = 1; i < cells; i++)
        axis->face[i] = 0.5 * (axis->middle[i - 1] + axis->middle[i]);
    axis->face[0] = 2.0 * axis->middle[0] - axis->face[1];
    axis->face[cells] = 2.0 * axis->middle[cells - 1] - axis->face[cells - 1];
    return true;
}

/* False unless the faces rise. */
static bool turn_into_km(frame_axis *axis) {
    bool valid = true;
    for (int i = 0; i <= axis->cells && valid; i++) {
        axis->face[i] /= 1000.0;
        valid = fabs(axis->face[i]) < 1e9 && (i == 0 || axis->face[i] > axis->face[i - 1]);
    }
    return valid;
}

static pileus_status read_faces(const wrf_file *file, int id, frame_axis *axis,
                                pileus_error *error) {
    const wrf_variable faces = wrf_variable_of(file, id);
    return get_faces(file, &faces, axis) && turn_into_km(axis)
               ? PILEUS_OK
               : FAIL(error, PILEUS_ERROR_INPUT,
                      "%s: %s must hold the rising places of the %d faces of %d cells; cut a "
                      "dimension and its _stag twin together",
                      file->path, faces.name, axis->cells + 1, axis->cells);
}

static pileus_status space_evenly(const wrf_file *file, const char *name, frame_axis *axis,
                                  pileus_error *error) {
    const double spacing = wrf_number(file, NC_GLOBAL, name, 0.0) / 1000.0;
    if (!(spacing > 1e-9 && spacing < 1e9))
        return FAIL(
            error, PILEUS_ERROR_INPUT,
            "%s has no attribute %s, the grid's spacing in metres; add it, as in ncatted -a "
            "%s,global,o,f,1000",
            file->path, name, name);
    for (int i = 0; i <= axis->cells; i++)
        axis->face[i] = i * spacing;
    return PILEUS_OK;
}

/* A stretched grid gives its faces, and WRF only a spacing. */
static pileus_status read_axis(const wrf_file *file, int along, frame_axis *axis,
                               pileus_error *error) {
    const int faces = file_is_ground(file)
                          ? wrf_find(file, along == ALONG_X ? "x_bounds" : "y_bounds")
                          : wrf_find(file, along == ALONG_X ? "X_STAG" : "Y_STAG");
    axis->cells = along == ALONG_X ? file->size.nx : file->size.ny;
    TRY(ALLOCATE(axis->face, axis->cells + 1, error));
    TRY(ALLOCATE(axis->middle, axis->cells, error));
    if (faces != NO_VARIABLE)
        TRY(read_faces(file, faces, axis, error));
    else if (!get_faces_by_centres(file, along == ALONG_X ? DIM_X : DIM_Y, axis) ||
             !turn_into_km(axis))
        TRY(space_evenly(file, along == ALONG_X ? "DX" : "DY", axis, error));
    for (int i = 0; i < axis->cells; i++)
        axis->middle[i] = 0.5 * (axis->face[i] + axis->face[i + 1]);
    return PILEUS_OK;
}

static short_text time_caption(const frame_place *place) {
    const double seconds = round(60.0 * place->minutes);
    if (place->date[0] || isnan(seconds))
        return text_of("%s", place->date);
    return fmod(seconds, 60.0) == 0.0 ? text_of("t = %.0f min", seconds / 60.0)
                                      : text_of("t = %.0f s", seconds);
}

pileus_status frame_open(plot_frame *frame, const frame_place *place, pileus_error *error) {
    *frame = (plot_frame){.time = time_caption(place)};
    TRY(wrf_open_any(&frame->file, place->path, error));
    frame->file.time = place->index;
    frame->is_ground = file_is_ground(&frame->file);
    if (wrf_number(&frame->file, NC_GLOBAL, "PILEUS_GROUND_VERSION", 0.0) > GROUND_VERSION)
        return FAIL(error, PILEUS_ERROR_INPUT,
                    "%s has a later version of the format; draw it with a newer Pileus",
                    place->path);
    if (frame->is_ground && frame->time.text[0])
        frame->time = text_of("up to %s", frame->time.text);
    TRY(read_axis(&frame->file, ALONG_X, &frame->axis[ALONG_X], error));
    return read_axis(&frame->file, ALONG_Y, &frame->axis[ALONG_Y], error);
}

void frame_close(plot_frame *frame) {
    wrf_close(&frame->file);
    for (int along = 0; along < COUNT_OF(frame->axis); along++) {
        free(frame->axis[along].face);
        free(frame->axis[along].middle);
    }
}
