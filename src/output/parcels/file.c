/* parcels.nc: the journal's records as trajectories, by the CF conventions. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/timer.h"
#include "src/io/netcdf_file.h"
#include "src/io/shared_file.h"
#include "src/output/history/parts.h"
#include "src/output/schedule.h"

enum { FLAT_VERSION = 1, TERRAIN_VERSION = 2 };
enum { CHUNK_FLOATS = 1 << 17, MOST_CHUNK_TIMES = 2048, ON_THE_GRID = -1 };
enum { MOST_PARCEL_VARIABLES = 3 + AXES + SAMPLE_PLAIN + MOST_PLAIN_FIELDS };

/* While the run goes on, the file is made again at a mean of so many bytes a second. */
static const double SPARE_BYTES_A_SECOND = 4e6, OVERHEAD_BYTES = 262144.0;

typedef struct parcel_variable {
    const char *name, *units, *description, *standard_name;
    int column;
    int corner; /* the axis along which the grid's place on the ground is added */
} parcel_variable;

typedef struct file_writer {
    netcdf_output output;
    const storm_case *storm;
    int journal, columns, count;
    parcel_variable variable[MOST_PARCEL_VARIABLES];
    int64_t records;
    size_t chunk[2]; /* trajectories and times */
    double began;
    memory_pool pool;
    record_stamp *stamps;
    double *numbers;            /* room for a coordinate */
    float *by_time, *by_parcel; /* a chunk as it is read, and as it is written */
} file_writer;

static void add_variable(file_writer *w, const char *name, const char *units,
                         const char *description, const char *standard_name) {
    w->variable[w->count++] =
        (parcel_variable){name, units, description, standard_name, w->columns++, ON_THE_GRID};
}

/* In the order of the journal's columns. */
static void list_variables(file_writer *w, const field_table *table) {
    add_variable(w, "x", "m", "distance east of the grid's corner", "projection_x_coordinate");
    add_variable(w, "y", "m", "distance north of the grid's corner", "projection_y_coordinate");
    const bool has_terrain = case_has_terrain(w->storm);
    if (has_terrain)
        add_variable(w, "z", "m", "height above the sea", "altitude");
    add_variable(w, has_terrain ? "z_above_ground" : "z", "m", "height above the ground", "height");
    add_variable(w, "u", "m s-1", "x wind over the ground", "x_wind");
    add_variable(w, "v", "m s-1", "y wind over the ground", "y_wind");
    add_variable(w, "w", "m s-1", "vertical wind", "upward_air_velocity");
    add_variable(w, "theta", "K", "potential temperature", "air_potential_temperature");
    add_variable(w, "pressure", "Pa", "pressure", "air_pressure");
    add_variable(w, "pressure_perturbation", "Pa", "pressure less the base state's", NULL);
    FOR_EACH_FIELD (f, table, PARCEL_WATER) {
        add_variable(w, table->row[f].name, table->row[f].units, table->row[f].description,
                     f == FIELD_QV ? "humidity_mixing_ratio" : NULL);
    }
    add_variable(w, "xvort", "s-1", "x vorticity, dw/dy - dv/dz", NULL);
    add_variable(w, "yvort", "s-1", "y vorticity, du/dz - dw/dx", NULL);
    add_variable(w, "zvort", "s-1", "vertical vorticity, dv/dx - du/dy",
                 "atmosphere_upward_relative_vorticity");
    add_variable(w, "buoyancy", "m s-2", "buoyancy, with the weight of all water", NULL);
    w->variable[w->count++] = (parcel_variable){
        "x_ground", "m", "distance east of the grid's corner at the start", NULL, AXIS_X, AXIS_X};
    w->variable[w->count++] = (parcel_variable){
        "y_ground", "m", "distance north of the grid's corner at the start", NULL, AXIS_Y, AXIS_Y};
}

static int put_numbers(const file_writer *w, const char *name, nc_type type, int dimension,
                       const char *description) {
    const int id = output_variable(&w->output, name, type, 1, &dimension);
    output_text(&w->output, id, "long_name", description);
    output_must(&w->output, nc_put_var_double(w->output.nc, id, w->numbers));
    return id;
}

static void mark_as_time(const file_writer *w, int id) {
    output_text(&w->output, id, "units", schedule_time_units(&w->storm->clock, "seconds").text);
    output_text(&w->output, id, "calendar", "proleptic_gregorian");
}

static void put_releases(const file_writer *w, int dimension) {
    static const char *const NAMES[AXES] = {"release_x", "release_y", "release_z"};
    const case_parcels *parcels = &w->storm->parcels;
    const parcel_release *end = parcels->release + parcels->count;
    for (int p = 0; p < parcels->count; p++)
        w->numbers[p] = p;
    output_text(&w->output,
                put_numbers(w, "trajectory", NC_INT, dimension, "number of the parcel, from 0"),
                "cf_role", "trajectory_id");
    for (const parcel_release *r = parcels->release; r < end; r++)
        w->numbers[r->number - 1] = r->seconds == AT_THE_BEGINNING ? w->began : r->seconds;
    mark_as_time(w, put_numbers(w, "release_time", NC_DOUBLE, dimension, "time of the release"));
    for (int axis = 0; axis < AXES; axis++) {
        const double datum = axis == AXIS_Z ? w->storm->terrain.datum : 0.0;
        for (const parcel_release *r = parcels->release; r < end; r++)
            w->numbers[r->number - 1] = datum + (double)r->place[axis];
        output_text(
            &w->output,
            put_numbers(w, NAMES[axis], NC_FLOAT, dimension, "place of the release on the grid"),
            "units", "m");
    }
}

static void define_variable(const file_writer *w, const parcel_variable *v, const int *dimensions) {
    const netcdf_output *output = &w->output;
    const int id = output_variable(output, v->name, NC_FLOAT, 2, dimensions);
    output_must(output, nc_def_var_chunking(output->nc, id, NC_CHUNKED, w->chunk));
    output_must(output, nc_def_var_fill(output->nc, id, NC_FILL, &(float){NAN}));
    if (v->standard_name)
        output_text(output, id, "standard_name", v->standard_name);
    output_text(output, id, "long_name", v->description);
    output_text(output, id, "units", v->units);
    if (v >= w->variable + AXES)
        output_text(output, id, "coordinates", "time z y x");
    if (v == w->variable + AXIS_Z)
        output_text(output, id, "positive", "up");
}

static pileus_status write_header(file_writer *w, pileus_error *error) {
    netcdf_output *output = &w->output;
    output_create_alone(output);
    output_text(output, NC_GLOBAL, "Conventions", "CF-1.8");
    output_text(output, NC_GLOBAL, "featureType", "trajectory");
    output_text(output, NC_GLOBAL, "title", "Parcels of air in a storm");
    output_text(output, NC_GLOBAL, "source", "Pileus");
    output_text(output, NC_GLOBAL, "PILEUS_VERSION", pileus_version());
    output_text(output, NC_GLOBAL, "PILEUS_CASE", w->storm->identity);
    output_number(output, NC_GLOBAL, "PILEUS_PARCELS_VERSION", NC_INT,
                  case_has_terrain(w->storm) ? TERRAIN_VERSION : FLAT_VERSION);
    const int trajectory = output_dimension(output, "trajectory", (size_t)w->storm->parcels.count),
              time = output_dimension(output, "time", (size_t)w->records);
    put_releases(w, trajectory);
    for (int64_t r = 0; r < w->records; r++)
        w->numbers[r] = w->stamps[r].seconds;
    const int id = put_numbers(w, "time", NC_DOUBLE, time, "time");
    output_text(output, id, "standard_name", "time");
    output_text(output, id, "axis", "T");
    mark_as_time(w, id);
    for (int v = 0; v < w->count; v++)
        define_variable(w, &w->variable[v], (int[]){trajectory, time});
    output_must(output, netcdf_seal(output->nc));
    output_must(output, nc_close(output->nc));
    return output_write_out(output, error);
}

static void read_row(const file_writer *w, const parcel_variable *v, int64_t record, size_t first,
                     float *row) {
    const size_t count =
        record < w->records ? LESSER(w->chunk[0], (size_t)w->storm->parcels.count - first) : 0;
    output_must(&w->output, read_whole(w->journal, row, count * sizeof *row,
                                       records_offset(w->storm, w->columns, record, v->column) +
                                           (int64_t)(first * sizeof *row)));
    for (size_t p = 0; p < count && v->corner != ON_THE_GRID; p++)
        row[p] =
            isnan(row[p]) ? NAN : (float)((double)row[p] + w->stamps[record].corner[v->corner]);
    for (size_t p = count; p < w->chunk[0]; p++)
        row[p] = NAN;
}

/* A few rows at a time, so that those and the chunk's lines stay in the cache. */
static void transpose(const float *from, size_t rows, size_t length, float *to) {
    enum { ROWS_A_TURN = 8 };
    for (size_t first = 0; first < rows; first += ROWS_A_TURN)
        for (size_t p = 0; p < length; p++)
            for (size_t r = first; r < LESSER(first + ROWS_A_TURN, rows); r++)
                to[p * rows + r] = from[r * length + p];
}

static void write_variable(const file_writer *w, file_layout *layout, const parcel_variable *v) {
    history_variable named = {.name = ""};
    snprintf(named.name, sizeof named.name, "%s", v->name);
    layout_select(layout, &named, w->storm->parcels.count);
    for (size_t first = 0; first < (size_t)w->storm->parcels.count; first += w->chunk[0])
        for (int64_t time = 0; time < w->records && *w->output.first_failure == NC_NOERR;
             time += (int64_t)w->chunk[1]) {
            for (size_t t = 0; t < w->chunk[1]; t++)
                read_row(w, v, time + (int64_t)t, first, w->by_time + t * w->chunk[0]);
            transpose(w->by_time, w->chunk[1], w->chunk[0], w->by_parcel);
            layout_write(layout, (chunk_corner){{first, (hsize_t)time}}, w->by_parcel,
                         (int64_t)(w->chunk[0] * w->chunk[1] * sizeof(float)));
        }
    sync_file_range(layout->disk, 0, 0, SYNC_FILE_RANGE_WRITE);
}

/* The length of each of the fewest equal parts that are no longer than `most`. */
static size_t even_part(size_t length, size_t most) {
    return CEIL_DIV(length, CEIL_DIV(length, most));
}

static pileus_status write_contents(file_writer *w, const char *journal, pileus_error *error) {
    w->chunk[1] = even_part((size_t)w->records, MOST_CHUNK_TIMES);
    w->chunk[0] = even_part((size_t)w->storm->parcels.count, CHUNK_FLOATS / w->chunk[1]);
    TRY(ALLOCATE_UNSET_IN(&w->pool, w->stamps, w->records, error));
    TRY(ALLOCATE_UNSET_IN(&w->pool, w->numbers, GREATER(w->records, w->storm->parcels.count),
                          error));
    TRY(ALLOCATE_UNSET_IN(&w->pool, w->by_time, CHUNK_FLOATS, error));
    TRY(ALLOCATE_UNSET_IN(&w->pool, w->by_parcel, CHUNK_FLOATS, error));
    AUTO(close_descriptor) const int descriptor = w->journal = open(journal, O_RDONLY | O_CLOEXEC);
    int cause = descriptor < 0 ? errno : 0;
    for (int64_t r = 0; r < w->records && cause == 0; r++)
        cause = read_whole(descriptor, &w->stamps[r], sizeof *w->stamps,
                           records_offset(w->storm, w->columns, r, -1));
    if (cause != 0)
        return FAIL(error, PILEUS_ERROR_WRITE, "cannot read %s: %s", journal, strerror(cause));
    TRY(write_header(w, error));
    file_layout layout = layout_open(&w->output);
    for (int v = 0; v < w->count; v++)
        write_variable(w, &layout, &w->variable[v]);
    return layout_close(&layout, error);
}

pileus_status parcel_file_update(parcel_output *output, const storm_state *state, bool must_write,
                                 pileus_error *error) {
    const int64_t records = output->records.count;
    const double bytes = OVERHEAD_BYTES + 0.5 * (double)records * records_disk_bytes(output->storm);
    if (records == output->filed || records == 0 ||
        (!must_write && timer_now() < output->filed_at + bytes / SPARE_BYTES_A_SECOND))
        return PILEUS_OK;
    file_writer w = {.output.first_failure = &(int){NC_NOERR},
                     .storm = output->storm,
                     .records = records,
                     .began = state->parcels_began};
    list_variables(&w, state->fields.table);
    TRY(folder_check_file(output->folder, PARCELS_NAME, error));
    TRY(pending_begin(&w.output.file, folder_path(output->folder, PARCELS_NAME).text, error));
    const pileus_status status =
        write_contents(&w, folder_path(output->folder, SAVED_PARCELS_NAME).text, error);
    pool_free(&w.pool);
    TRY(pending_finish(&w.output.file, status, error));
    output->filed = records;
    output->filed_at = timer_now();
    return PILEUS_OK;
}
