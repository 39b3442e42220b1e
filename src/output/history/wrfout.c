/* The NetCDF side of a history file: WRF's dimensions, attributes and times. */
#include "base/common.h"
#include "src/io/netcdf_file.h"
#include "src/output/history/parts.h"
#include "src/output/schedule.h"
#include "src/wrf/read.h"
#include "src/wrf/scheme.h"
#include "src/wrf/write.h"

/* A reader of flat files alone would take the levels' coordinates for heights. */
enum { FLAT_VERSION = 3, TERRAIN_VERSION = 4, CARTESIAN_MAP = 0 };

/* For x, y and z: the cells, and the faces. */
static const wrf_axis DIMENSIONS[3][2] = {
    {DIM_X, DIM_X_FACE}, {DIM_Y, DIM_Y_FACE}, {DIM_LEVEL, DIM_FACE}};

typedef struct wrfout_maker {
    const netcdf_output *output;
    const storm_case *storm;
    int nc, dimension[WRF_DIMS], date_dimension;
} wrfout_maker;

static void define_dimensions(wrfout_maker *m) {
    m->dimension[DIM_TIME] = output_dimension(m->output, wrf_axis_name(DIM_TIME), NC_UNLIMITED);
    m->date_dimension = output_dimension(m->output, "DateStrLen", DATE_LENGTH);
    for (int face = 0; face < 2; face++)
        for (int axis = 0; axis < 3; axis++) {
            const wrf_axis which = DIMENSIONS[axis][face];
            const int length = history_cells(m->storm, axis) + face;
            m->dimension[which] = output_dimension(m->output, wrf_axis_name(which), (size_t)length);
        }
}

static void put_global_numbers(const wrfout_maker *m, const frame_stamp *first) {
    const storm_case *storm = m->storm;
    const int version = case_has_terrain(storm) ? TERRAIN_VERSION : FLAT_VERSION;
    const struct {
        const char *name;
        nc_type type;
        double value;
    } numbers[] = {{"WEST-EAST_GRID_DIMENSION", NC_INT, history_cells(storm, 0) + 1},
                   {"SOUTH-NORTH_GRID_DIMENSION", NC_INT, history_cells(storm, 1) + 1},
                   {"BOTTOM-TOP_GRID_DIMENSION", NC_INT, history_cells(storm, 2) + 1},
                   {"DX", NC_FLOAT, storm->x.step},
                   {"DY", NC_FLOAT, storm->y.step},
                   {"DT", NC_FLOAT, case_dt(storm)},
                   {"KM_OPT", NC_INT, storm->dynamics.mixing.scheme},
                   {"USE_THETA_M", NC_INT, 0},
                   {"GRID_ID", NC_INT, 1},
                   {"MAP_PROJ", NC_INT, CARTESIAN_MAP},
                   {"CEN_LAT", NC_FLOAT, storm->latitude},
                   {"CEN_LON", NC_FLOAT, storm->longitude},
                   {"TRUELAT1", NC_FLOAT, storm->latitude},
                   {"TRUELAT2", NC_FLOAT, storm->latitude},
                   {"MOAD_CEN_LAT", NC_FLOAT, storm->latitude},
                   {"STAND_LON", NC_FLOAT, storm->longitude},
                   {"POLE_LAT", NC_FLOAT, 90.0},
                   {"POLE_LON", NC_FLOAT, 0.0},
                   {"PILEUS_HISTORY_VERSION", NC_INT, version},
                   {"PILEUS_FRAME_U", NC_FLOAT, first->motion[0]},
                   {"PILEUS_FRAME_V", NC_FLOAT, first->motion[1]}};
    for (int n = 0; n < COUNT_OF(numbers); n++)
        output_number(m->output, NC_GLOBAL, numbers[n].name, numbers[n].type, numbers[n].value);
}

static void put_global_texts(const wrfout_maker *m) {
    const text_value start = schedule_date(&m->storm->clock, 0);
    output_text(m->output, NC_GLOBAL, "TITLE",
                " OUTPUT FROM PILEUS, IN THE FORM OF THE WRF V4 MODEL");
    output_text(m->output, NC_GLOBAL, "START_DATE", start.text);
    output_text(m->output, NC_GLOBAL, "SIMULATION_START_DATE", start.text);
    output_text(m->output, NC_GLOBAL, "SIMULATION_INITIALIZATION_TYPE", "IDEALIZED DATA");
    output_text(m->output, NC_GLOBAL, "GRIDTYPE", "C");
    output_text(m->output, NC_GLOBAL, "MAP_PROJ_CHAR", "Cartesian");
    output_text(m->output, NC_GLOBAL, "PILEUS_VERSION", pileus_version());
    output_text(m->output, NC_GLOBAL, "PILEUS_CASE", m->storm->identity);
}

static void define_variable(const wrfout_maker *m, const history_variable *variable) {
    static const char *const STAGGERS[] = {"", "X", "Y", "Z"};
    static const char *const COORDINATES[] = {"XLONG XLAT XTIME", "XLONG_U XLAT_U XTIME",
                                              "XLONG_V XLAT_V XTIME", "XLONG XLAT XTIME"};
    const chunk_grid grid = chunk_grid_of(m->storm, variable);
    const int axes = variable->place < AT_COLUMNS ? 3 : 2, stagger = variable->place % AT_COLUMNS;
    int dimensions[4] = {m->dimension[DIM_TIME]};
    size_t chunk[4] = {1};
    for (int axis = 0; axis < axes; axis++) {
        const wrf_axis which = DIMENSIONS[axis][variable_is_staggered(variable, axis)];
        dimensions[axes - axis] = m->dimension[which];
        chunk[axes - axis] = (size_t)grid.side[axis];
    }
    const int id = output_variable(m->output, variable->name, NC_FLOAT, axes + 1, dimensions);
    output_must(m->output, nc_def_var_chunking(m->nc, id, NC_CHUNKED, chunk));
    output_must(m->output, nc_def_var_deflate(m->nc, id, true, true, 1));
    wrf_describe(m->output, id,
                 (wrf_attributes){WRF_FLOATS, axes == 3 ? "XYZ" : "XY ", variable->description,
                                  variable->units, STAGGERS[stagger]});
    output_text(m->output, id, "coordinates", COORDINATES[stagger]);
    const scheme_rate *rate = variable_rate(m->storm, variable);
    if (rate)
        wrf_describe_rate(m->output, id, m->storm->microphysics, rate);
}

static void put_times(const wrfout_maker *m, frame_range frames) {
    const case_clock *clock = &m->storm->clock;
    const int dimensions[] = {m->dimension[DIM_TIME], m->date_dimension};
    const text_value since = schedule_time_units(clock, "minutes");
    const int dates = output_variable(m->output, "Times", NC_CHAR, 2, dimensions);
    const int minutes = output_variable(m->output, "XTIME", NC_DOUBLE, 1, dimensions);
    const int steps = output_variable(m->output, "ITIMESTEP", NC_INT64, 1, dimensions);
    wrf_describe(m->output, minutes,
                 (wrf_attributes){WRF_DOUBLES, "0  ", since.text, since.text, ""});
    wrf_describe(m->output, steps, (wrf_attributes){WRF_INTEGERS, "0  ", "steps done", "", ""});
    for (int64_t f = 0; f < frames.count; f++) {
        const int64_t step = frames.stamps[f].step;
        const size_t at[] = {(size_t)f, 0}, count[] = {1, DATE_LENGTH};
        const double time = frames.stamps[f].minutes;
        const text_value date = schedule_date(clock, clock_ticks(clock, time));
        output_must(m->output, nc_put_vara_text(m->nc, dates, at, count, date.text));
        output_must(m->output, nc_put_var1(m->nc, minutes, at, &time));
        output_must(m->output, nc_put_var1(m->nc, steps, at, &step));
    }
}

const char *const MOTION_NAMES[] = {"FRAME_U", "FRAME_V", "FRAME_X", "FRAME_Y"};

static void put_motion(const wrfout_maker *m, frame_range frames) {
    static const char *const WORDS[MOTION_VALUES] = {
        "x velocity of the grid", "y velocity of the grid", "distance that the grid has moved east",
        "distance that the grid has moved north"};
    for (int v = 0; v < MOTION_VALUES; v++) {
        const int id =
            output_variable(m->output, MOTION_NAMES[v], NC_DOUBLE, 1, &m->dimension[DIM_TIME]);
        wrf_describe(m->output, id,
                     (wrf_attributes){WRF_DOUBLES, "0  ", WORDS[v], v < 2 ? "m s-1" : "m", ""});
        for (size_t f = 0; f < (size_t)frames.count; f++)
            output_must(m->output, nc_put_var1(m->nc, id, &f, &frames.stamps[f].motion[v]));
    }
}

static void put_base_theta(const wrfout_maker *m, frame_range frames) {
    const int dimensions[] = {m->dimension[DIM_TIME], m->dimension[DIM_LEVEL]};
    float theta[MOST_LEVELS];
    const history_variable *base = &BASE_THETA_VARIABLE;
    const int id = output_variable(m->output, base->name, NC_FLOAT, 2, dimensions);
    wrf_describe(m->output, id,
                 (wrf_attributes){WRF_FLOATS, "Z  ", base->description, base->units, ""});
    for (int z = 0; z < m->storm->z.cells; z++)
        theta[z] = (float)m->storm->level[z].theta - WRF_BASE_THETA;
    for (size_t f = 0; f < (size_t)frames.count; f++)
        output_must(m->output, nc_put_vara_float(m->nc, id, (size_t[]){f, 0},
                                                 (size_t[]){1, (size_t)m->storm->z.cells}, theta));
}

pileus_status wrfout_create(netcdf_output *output, const run_output *history, frame_range frames,
                            pileus_error *error) {
    const variable_list *variables = &history->variables;
    output_create_alone(output);
    wrfout_maker m = {.output = output, .storm = history->storm, .nc = output->nc};
    output_must(output, nc_set_fill(m.nc, NC_NOFILL, NULL));
    define_dimensions(&m);
    coordinates_define(output, m.storm);
    put_global_texts(&m);
    if (m.storm->microphysics)
        wrf_record_scheme(output, m.storm->microphysics, &m.storm->scheme_settings);
    else
        output_number(output, NC_GLOBAL, "MP_PHYSICS", NC_INT, 0);
    put_global_numbers(&m, frames.stamps);
    if (history->moved_until > 0.0)
        output_number(m.output, NC_GLOBAL, "PILEUS_MOVED_UNTIL", NC_DOUBLE, history->moved_until);
    put_times(&m, frames);
    coordinates_put(output, m.storm, frames);
    put_motion(&m, frames);
    if (!case_has_terrain(m.storm))
        put_base_theta(&m, frames);
    for (int v = 0; v < variables->count; v++)
        define_variable(&m, &variables->variable[v]);
    output_must(output, netcdf_seal(m.nc));
    output_must(output, nc_close(m.nc));
    return output_write_out(output, error);
}

double wrfout_overhead(const run_output *history, double chunks) {
    return 65536.0 + coordinates_bytes(history->storm) + 8192.0 * history->variables.count +
           256.0 * chunks;
}
