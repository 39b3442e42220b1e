/* The ground as a NetCDF file that follows the CF conventions. Only the chunks that the track
 * touches are stored, so a slanting track takes no more room than a straight one. */
#include <math.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/memory.h"
#include "src/case/levels.h"
#include "src/io/netcdf_file.h"
#include "src/io/netcdf_output.h"
#include "src/output/output.h"
#include "src/output/schedule.h"

enum { FORMAT_VERSION = 1, CHUNK_SIDE = 64, CHUNK_CELLS = CHUNK_SIDE * CHUNK_SIDE };

static const double OVERHEAD_BYTES = 49152.0;

typedef struct map_writer {
    netcdf_output output;
    const storm_case *storm;
    const storm_ground *ground;
    double seconds, moved_until;
    cell_list list;
    column_box box;
    int dimension[2], ends; /* y and x; and a cell's two bounds */
    double *places;         /* room for either axis's bounds */
} map_writer;

typedef struct time_span {
    double from, to;
} time_span;

/* Narrows the span to the times at which some of the grid is over that cell. They count from the
 * last change of its velocity. */
static time_span while_over(const ground_axis *axis, int cell, time_span span) {
    if (!axis->slides)
        return cell >= 0 && cell < axis->slots ? span : (time_span){INFINITY, 0.0};
    const double slack = 1e-9 * axis->spacing, length = axis->grid->face[axis->grid->cells];
    const double moved = axis->frame->place[axis->along], speed = ground_speed(axis);
    const double least = ground_face(axis, cell) + slack - length - moved,
                 most = ground_face(axis, cell + (int64_t)1) - slack - moved;
    if (speed == 0.0)
        return least <= 0.0 && most >= 0.0 ? span : (time_span){INFINITY, 0.0};
    const double a = least / speed, b = most / speed;
    return (time_span){fmax(span.from, fmin(a, b)), fmin(span.to, fmax(a, b))};
}

/* Before the last change of velocity, the grid's path is known only from what it has laid. */
static bool was_covered(const map_writer *w, const ground_cell *cell) {
    const storm_ground *ground = w->ground;
    time_span span = {0.0, w->seconds - ground->frame->since};
    span = while_over(&ground->y, cell->y, while_over(&ground->x, cell->x, span));
    bool was = span.from <= span.to;
    for (int p = 0; p < ground->fields && ground->frame->since > 0.0; p++)
        was = was || cell->value[p] != 0.0f;
    return was;
}

/* Drops the cells that the grid never covered, as the window is a little larger than the grid.
 * Returns the box around the rest, and counts their places from its corner. */
static column_box keep_covered(map_writer *w) {
    int low[] = {INT_MAX, INT_MAX}, high[] = {INT_MIN, INT_MIN};
    size_t kept = 0;
    for (size_t c = 0; c < w->list.count; c++) {
        const ground_cell cell = w->list.cells[c];
        if (!was_covered(w, &cell))
            continue;
        w->list.cells[kept++] = cell;
        low[0] = LESSER(low[0], cell.x), high[0] = GREATER(high[0], cell.x);
        low[1] = LESSER(low[1], cell.y), high[1] = GREATER(high[1], cell.y);
    }
    w->list.count = kept;
    for (size_t c = 0; c < kept; c++)
        w->list.cells[c].x -= low[0], w->list.cells[c].y -= low[1];
    return kept > 0 ? (column_box){low[0], low[1], high[0] - low[0] + 1, high[1] - low[1] + 1}
                    : (column_box){0, 0, 1, 1};
}

static int compare_chunks(const void *first, const void *second) {
    const ground_cell *a = first, *b = second;
    const int along_y = a->y / CHUNK_SIDE - b->y / CHUNK_SIDE;
    return along_y != 0 ? along_y : a->x / CHUNK_SIDE - b->x / CHUNK_SIDE;
}

static void put_globals(const map_writer *w) {
    output_text(&w->output, NC_GLOBAL, "Conventions", "CF-1.8");
    output_text(&w->output, NC_GLOBAL, "title", "The ground along the track of a storm");
    output_text(&w->output, NC_GLOBAL, "source", "Pileus");
    output_text(&w->output, NC_GLOBAL, "PILEUS_VERSION", pileus_version());
    output_text(&w->output, NC_GLOBAL, "PILEUS_CASE", w->storm->identity);
    output_number(&w->output, NC_GLOBAL, "PILEUS_GROUND_VERSION", NC_INT, FORMAT_VERSION);
    output_number(&w->output, NC_GLOBAL, "PILEUS_FRAME_U", NC_FLOAT,
                  (double)w->ground->frame->velocity[0]);
    output_number(&w->output, NC_GLOBAL, "PILEUS_FRAME_V", NC_FLOAT,
                  (double)w->ground->frame->velocity[1]);
    if (w->moved_until > 0.0)
        output_number(&w->output, NC_GLOBAL, "PILEUS_MOVED_UNTIL", NC_DOUBLE, w->moved_until);
}

static int put_doubles(const map_writer *w, const char *name, int rank, const int *dimensions,
                       const double *values) {
    const int id = output_variable(&w->output, name, NC_DOUBLE, rank, dimensions);
    output_must(&w->output, nc_put_var_double(w->output.nc, id, values));
    return id;
}

static void put_time(const map_writer *w) {
    const int id = put_doubles(w, "time", 0, NULL, &(double){w->seconds / 60.0});
    output_text(&w->output, id, "standard_name", "time");
    output_text(&w->output, id, "long_name", "end of the totals and the swaths");
    output_text(&w->output, id, "units", schedule_time_units(&w->storm->clock, "minutes").text);
    output_text(&w->output, id, "calendar", "proleptic_gregorian");
}

static void put_axis(map_writer *w, bool is_x) {
    const ground_axis *axis = is_x ? &w->ground->x : &w->ground->y;
    const int64_t first = is_x ? w->box.x : w->box.y, count = is_x ? w->box.nx : w->box.ny;
    const char *name = is_x ? "x" : "y", *bounds = is_x ? "x_bounds" : "y_bounds";
    w->dimension[is_x] = output_dimension(&w->output, name, (size_t)count);
    for (int64_t c = 0; c < count; c++)
        w->places[c] = 0.5 * (ground_face(axis, first + c) + ground_face(axis, first + c + 1));
    const int id = put_doubles(w, name, 1, &w->dimension[is_x], w->places);
    output_text(&w->output, id, "standard_name",
                is_x ? "projection_x_coordinate" : "projection_y_coordinate");
    output_text(&w->output, id, "long_name",
                is_x ? "distance east of the grid's corner at the start"
                     : "distance north of the grid's corner at the start");
    output_text(&w->output, id, "units", "m");
    output_text(&w->output, id, "axis", is_x ? "X" : "Y");
    output_text(&w->output, id, "bounds", bounds);
    for (int64_t at = 0; at < 2 * count; at++)
        w->places[at] = ground_face(axis, first + (at + 1) / 2);
    put_doubles(w, bounds, 2, (int[]){w->dimension[is_x], w->ends}, w->places);
}

static int define_variable(const map_writer *w, const field_info *field) {
    const netcdf_output *output = &w->output;
    const size_t chunk[] = {(size_t)LESSER(w->box.ny, CHUNK_SIDE),
                            (size_t)LESSER(w->box.nx, CHUNK_SIDE)};
    const int id = output_variable(output, field->wrf_name, NC_FLOAT, 2, w->dimension);
    output_must(output, nc_def_var_chunking(output->nc, id, NC_CHUNKED, chunk));
    output_must(output, nc_def_var_deflate(output->nc, id, true, true, 1));
    output_must(output, nc_def_var_fill(output->nc, id, NC_FILL, &(float){NC_FILL_FLOAT}));
    if (field->standard_name)
        output_text(output, id, "standard_name", field->standard_name);
    output_text(output, id, "long_name", field->description);
    output_text(output, id, "units", field->units);
    output_text(output, id, "cell_methods",
                field_has(field, IS_SWATH) ? "time: maximum" : "time: sum");
    output_text(output, id, "coordinates", "time");
    return id;
}

/* Writes the chunk that `cell` begins, and gives the first cell of the next. A cell to which the
 * grid came back is listed more than once. */
static const ground_cell *put_chunk(const map_writer *w, int id, int plane,
                                    const ground_cell *cell) {
    const int x = cell->x / CHUNK_SIDE * CHUNK_SIDE, y = cell->y / CHUNK_SIDE * CHUNK_SIDE;
    const int nx = LESSER(CHUNK_SIDE, w->box.nx - x), ny = LESSER(CHUNK_SIDE, w->box.ny - y);
    float values[CHUNK_CELLS];
    for (int at = 0; at < nx * ny; at++)
        values[at] = NC_FILL_FLOAT;
    const ground_cell *first = cell, *end = w->list.cells + w->list.count;
    for (; cell < end && compare_chunks(cell, first) == 0; cell++) {
        float *value = &values[cell->x - x + (cell->y - y) * nx];
        *value = *value == NC_FILL_FLOAT ? cell->value[plane] : fmaxf(*value, cell->value[plane]);
    }
    output_must(&w->output, nc_put_vara_float(w->output.nc, id, (size_t[]){(size_t)y, (size_t)x},
                                              (size_t[]){(size_t)ny, (size_t)nx}, values));
    return cell;
}

/* A grid over terrain stands still, so the ground's cells are its columns. */
static void put_terrain(const map_writer *w) {
    const netcdf_output *output = &w->output;
    const int id = output_variable(output, "HGT", NC_FLOAT, 2, w->dimension);
    output_text(output, id, "standard_name", "surface_altitude");
    output_text(output, id, "long_name", "terrain height");
    output_text(output, id, "units", "m");
    for (int j = 0; j < w->box.ny; j++) {
        for (int i = 0; i < w->box.nx; i++)
            w->places[i] = w->storm->terrain.datum + face_height(column_at(w->storm, i, j), 0);
        output_must(output, nc_put_vara_double(output->nc, id, (size_t[]){(size_t)j, 0},
                                               (size_t[]){1, (size_t)w->box.nx}, w->places));
    }
}

static pileus_status write_contents(map_writer *w, pileus_error *error) {
    netcdf_output *output = &w->output;
    output_create_alone(output);
    put_globals(w);
    put_time(w);
    w->ends = output_dimension(output, "ends", 2);
    put_axis(w, false);
    put_axis(w, true);
    if (case_has_terrain(w->storm))
        put_terrain(w);
    const field_table table = field_table_of(w->storm);
    FOR_EACH_FIELD (f, &table, IS_BY_COLUMN) {
        const int id = define_variable(w, &table.row[f]);
        for (const ground_cell *cell = w->list.cells; cell < w->list.cells + w->list.count;)
            cell = put_chunk(w, id, f - table.first_column, cell);
    }
    output_must(output, netcdf_seal(output->nc));
    output_must(output, nc_close(output->nc));
    return output_write_out(output, error);
}

/* An upper bound, which assumes that the cells on the track do not compress. One more field is
 * allowed for, as the terrain.  */
static double most_bytes(const storm_ground *ground, double cells, column_box box) {
    return OVERHEAD_BYTES + (1.25 * ground->fields + 1.0) * sizeof(float) * cells +
           64.0 * (box.nx + box.ny);
}

double ground_file_bytes(const storm_ground *ground) {
    const column_box window = {0, 0, ground->x.slots, ground->y.slots};
    return most_bytes(ground, (double)box_columns(window), window);
}

pileus_status ground_file_write(const run_output *output, const storm_state *state, cell_list list,
                                pileus_error *error) {
    map_writer writer = {.output.first_failure = &(int){NC_NOERR},
                         .storm = output->storm,
                         .ground = state->ground,
                         .seconds = state_seconds(state, &output->storm->clock),
                         .moved_until = output->moved_until,
                         .list = list};
    writer.box = keep_covered(&writer);
    qsort(list.cells, writer.list.count, sizeof *list.cells, compare_chunks);
    TRY(folder_check_file(output->folder, GROUND_NAME, error));
    pending_file *file = &writer.output.file;
    TRY(pending_begin(file, folder_path(output->folder, GROUND_NAME).text, error));
    pileus_status status = pending_reserve(
        file, most_bytes(state->ground, (double)writer.list.count, writer.box), error);
    THEN(status, ALLOCATE(writer.places, 2 * (size_t)GREATER(writer.box.nx, writer.box.ny), error));
    THEN(status, write_contents(&writer, error));
    free(writer.places);
    return pending_finish(file, status, error);
}
